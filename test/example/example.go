// Package example runs the annotated examples of the documentation and of the behaviour tests.
//
// An example is HCL in which some comments have a meaning. On a line of their own:
//
//	# tfknown-ls check --first-apply    the flags to check it with
//	# modules/role/main.tf              starts a file; the first is main.tf unless it is named
//
// At the end of a line, or of the line that starts a file:
//
//	# warning: unknown-count (words)    a finding is reported here, with the words in its message
//	# known, # opaque, # unsure         the verdict of explain on this line
//	# hover on var.id: words            a hover on that text has the words
//
// A finding that is not stated fails the example, as a missing one does.
package example

import (
	"fmt"
	"regexp"
	"strings"

	"tfknown-ls/internal/testing/casefile"
)

// Example is some files, and what is said of them.
type Example struct {
	Files    casefile.Files
	Flags    []string
	Findings []Finding

	verdicts []verdict
	hovers   []hover
}

// Finding is a finding that an example states. Its Place is FILE:LINE.
type Finding struct{ Place, Severity, Code, Words string }

type verdict struct{ place, name string }

type hover struct {
	file   string
	offset int
	words  string
}

var (
	commandLine = regexp.MustCompile(`^# tfknown-ls check (.*)$`)
	fileLine    = regexp.MustCompile(`^# ([\w/-]*\.[\w./-]*\w)$`)
	findingNote = regexp.MustCompile(` +# (error|warning|info|hint): ([a-z-]+)(?: \((.*)\))?$`)
	verdictNote = regexp.MustCompile(` +# (known|opaque|unsure)$`)
	hoverNote   = regexp.MustCompile(` +# hover on (\S+): (.*)$`)
)

// Parse reads an example. The comments that have a meaning are left out of its files.
func Parse(text string) *Example {
	e := &Example{Files: casefile.Files{}}
	file, number := "main.tf", 1
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if command := commandLine.FindStringSubmatch(line); command != nil {
			e.Flags = strings.Fields(command[1])
			continue
		}
		line, onHover := cutNote(line, hoverNote)
		line, onVerdict := cutNote(line, verdictNote)
		line, onFinding := cutNote(line, findingNote)
		header := fileLine.FindStringSubmatch(line)
		if header != nil {
			file, number = header[1], 1
		}

		place := fmt.Sprintf("%s:%d", file, number)
		if onFinding != nil {
			e.Findings = append(e.Findings, Finding{place, onFinding[0], onFinding[1], onFinding[2]})
		}
		if onVerdict != nil {
			e.verdicts = append(e.verdicts, verdict{place, onVerdict[0]})
		}
		if onHover != nil {
			e.hovers = append(e.hovers, hover{file, len(e.Files[file]) + strings.Index(line, onHover[0]), onHover[1]})
		}
		if header == nil {
			e.Files[file] += line + "\n"
			number++
		}
	}
	return e
}

// cutNote returns a line without its closing note, and the note's parts or nil.
func cutNote(line string, note *regexp.Regexp) (string, []string) {
	match := note.FindStringSubmatch(line)
	if match == nil {
		return line, nil
	}
	return strings.TrimSuffix(line, match[0]), match[1:]
}
