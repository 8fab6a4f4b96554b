package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tfknown-ls/internal/analysis/diag"
)

// The most that a story lists in a line each, and in one line, unless the report is verbose.
const (
	maxListedLines  = 10
	maxListedInLine = 3
)

// affected describes all that a story covers beyond its lead, a line for each item.
func (f *Files) affected(told story, verbose bool) []string {
	switch {
	case verbose:
		return f.everyOther(told[0])
	case !told[0][0].FailsPlan():
		return slices.Concat(f.otherSites(told[:1]), f.otherPlaces(told))
	}
	lines := f.otherSites(told)
	// Each of these stops a plan now, so the reader needs the place to edit.
	if told.lead().Severity == diag.Error && len(told) > 1 && len(told) <= 1+maxListedLines {
		for _, place := range told[1:] {
			lines = append(lines, fmt.Sprintf("%s, when planning %s", f.place(place[0].Range), f.Name(place[0].Root)))
		}
		return append(lines, f.otherRoots(told, len(told))...)
	}
	return append(lines, f.otherRoots(told, 1)...)
}

// otherSites names each further block that fails. None is left out, since each may need a fix.
func (f *Files) otherSites(told story) []string {
	type site struct {
		file   string
		offset int
	}
	siteOf := func(finding diag.Finding) site {
		// Each root's installed copy of a module has the same sites.
		name := f.Name(finding.Sink.Filename)
		return site{name[max(0, strings.LastIndex(name, ".terraform/")):], finding.Sink.Start.Byte}
	}
	seen := map[site]bool{siteOf(told.lead()): true}
	var lines, files []string
	numbers := map[string][]string{}
	for _, finding := range slices.Concat(told...) {
		if seen[siteOf(finding)] {
			continue
		}
		seen[siteOf(finding)] = true
		if len(lines) < maxListedLines {
			lines = append(lines, f.block(finding)+severityBeside(finding, told.lead()))
			continue
		}
		file := f.shortName(finding.Sink.Filename)
		if numbers[file] == nil {
			files = append(files, file)
		}
		numbers[file] = append(numbers[file], strconv.Itoa(finding.Sink.Start.Line))
	}
	for i, file := range files {
		files[i] = file + ":" + strings.Join(numbers[file], ", ")
	}
	if len(files) > 0 {
		lines = append(lines, "the blocks at "+strings.Join(files, "; "))
	}
	return lines
}

// otherRoots lists in a line the roots that a story affects, but for those of its first places.
func (f *Files) otherRoots(told story, named int) []string {
	seen := map[string]bool{}
	for _, place := range told[:named] {
		seen[place[0].Root] = true
	}
	var roots []string
	for _, finding := range slices.Concat(told...) {
		if !seen[finding.Root] {
			seen[finding.Root], roots = true, append(roots, f.Name(finding.Root))
		}
	}
	return listInLine(roots, "more root")
}

// otherPlaces lists in a line where else a story's message applies.
func (f *Files) otherPlaces(told story) []string {
	if len(told) == 1 && !isNote(told.lead()) {
		return f.otherRoots(told, 1)
	}
	var places []string
	for _, place := range told[1:] {
		places = append(places, f.place(place[0].Range))
	}
	return listInLine(places, "more place")
}

func listInLine(names []string, noun string) []string {
	if len(names) == 0 {
		return nil
	}
	line := Count(len(names), noun) + ": " + strings.Join(names[:min(len(names), maxListedInLine)], ", ")
	if len(names) > maxListedInLine {
		line += fmt.Sprintf(" and %d more", len(names)-maxListedInLine)
	}
	return []string{line}
}

// everyOther describes each finding of a place after the first.
func (f *Files) everyOther(place []diag.Finding) []string {
	var lines []string
	for _, other := range place[1:] {
		line := f.block(other)
		if other.Root != place[0].Root {
			line += ", when planning " + f.Name(other.Root)
		} else if other.Sink == place[0].Sink && other.Address == place[0].Address {
			line = other.Message // the same block, in another environment or under another condition
		}
		lines = append(lines, line+severityBeside(other, place[0]))
	}
	return lines
}

func (f *Files) block(finding diag.Finding) string {
	if finding.Address == "" {
		return f.place(finding.Sink)
	}
	return finding.Address + " at " + f.place(finding.Sink)
}

func severityBeside(finding, lead diag.Finding) string {
	if finding.Severity == lead.Severity {
		return ""
	}
	return " (" + finding.Severity.String() + ")"
}
