package planlog

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/workspace"
)

// fit says how well something in one root answers to an error. A greater one is better.
type fit uint8

const (
	noFit fit = iota
	// nearFit is the same block with other text, or a finding of the right kind about something else.
	nearFit
	exactFit
)

// candidate is what one root has to say about one error.
type candidate struct {
	fit      fit
	findings []diag.Finding
	sites    []diag.Site
}

// match finds what an analysis knows about the errors, by their positions in the log.
func (l *Log) match(view *openFiles, result *workspace.Analysis) map[int]*candidate {
	found := map[int]*candidate{}
	consider := func(n int, other fit) bool {
		if other != noFit && (found[n] == nil || other > found[n].fit) {
			found[n] = &candidate{fit: other} // only what fits best is kept
		}
		return other != noFit && other == found[n].fit
	}
	for _, finding := range result.Findings {
		near := [][]int{l.index.withoutPlace(), l.index.inBlock(finding.Site.Filename, finding.Address)}
		if isOtherError(finding) {
			near = append(near, l.index[indexKey{block: finding.Block}])
			for _, place := range placesOf(finding) {
				near = append(near, l.index.atLines(view, place))
			}
		} else if !finding.Site.Overlaps(finding.Sink) {
			near = append(near, l.index.atLines(view, finding.Sink))
		}
		for _, n := range distinct(near...) {
			if consider(n, l.Errors[n].fitsFinding(view, finding)) {
				found[n].findings = append(found[n].findings, finding)
			}
		}
	}
	for _, site := range result.Sites {
		for _, n := range distinct(l.index.inBlock(site.Range.Filename, site.Address)) {
			if consider(n, l.Errors[n].fitsSite(view, site.Root, site.Address, site.Range)) {
				found[n].sites = append(found[n].sites, site)
			}
		}
	}
	return found
}

var (
	lockSummaries = []string{
		"Inconsistent dependency lock file", "Provider dependency changes detected",
		"Failed to query available provider packages", "Failed to resolve provider packages",
	}
	providerNames = regexp.MustCompile(`provider ([\w.-]+/([\w-]+/[\w-]+))`)
	expanded      = regexp.MustCompile(`When expanding the plan for (.+?) to include`)
)

func (e Error) isInconsistentPlan() bool {
	return e.Summary == "Provider produced inconsistent final plan"
}

func (e Error) isAboutLockFile() bool {
	return slices.Contains(lockSummaries, e.Summary) && strings.Contains(e.Summary+e.detail, "lock")
}

func (e Error) fitsFinding(view *openFiles, finding diag.Finding) fit {
	if isOtherError(finding) {
		return e.fitsOtherError(view, finding)
	}
	switch finding.Code {
	case rules.UnstablePlanValue:
		if e.isInconsistentPlan() {
			return e.fitsResource(finding)
		}
	case diag.LockMismatch, diag.LockMissingProvider:
		if e.isAboutLockFile() {
			return e.fitsProvider(finding)
		}
	case diag.NotAnalysed, diag.LockNotShared:
	default:
		fits := e.fitsSite(view, finding.Root, finding.Address, finding.Site)
		// A null may break an expression far from the argument, such as a local value.
		isElsewhere := !finding.Site.Overlaps(finding.Sink)
		if isElsewhere && e.isInFile(finding.Root, finding.Address, finding.Sink.Filename) && e.isAt(view, finding.Sink) {
			fits = exactFit
		}
		return fits
	}
	return noFit
}

func (e Error) fitsResource(finding diag.Finding) fit {
	for _, match := range expanded.FindAllStringSubmatch(e.detail, -1) {
		if workspace.WithoutKeys(match[1]) == workspace.WithoutKeys(finding.Address) {
			return exactFit
		}
	}
	return nearFit // such as a provider's default tags, which reach every resource
}

func (e Error) fitsProvider(finding diag.Finding) fit {
	named := providerNames.FindAllStringSubmatch(e.detail, -1)
	if len(named) == 0 {
		return nearFit
	}
	for _, match := range named {
		if slices.Contains(finding.Providers, match[1]) || slices.Contains(finding.Providers, match[2]) {
			return exactFit
		}
	}
	return noFit
}

// siteArguments matches the headings that name the argument, and so tell it from others in its block.
var siteArguments = regexp.MustCompile(`^Invalid (count|for_each|enabled)\b`)

func (e Error) fitsSite(view *openFiles, root, address string, argument hcl.Range) fit {
	switch {
	case !e.isInFile(root, address, argument.Filename) || e.block != "" && !e.isInBlock(address):
		return noFit
	case e.isAt(view, argument):
		return exactFit
	case e.block != "" && siteArguments.MatchString(e.Summary):
		return nearFit
	}
	return noFit
}

// isInFile reports whether the log's file may be one that a root uses for the block at an address.
func (e Error) isInFile(root, address, file string) bool {
	if e.File == "" || path.Base(e.File) != filepath.Base(file) {
		return false
	}
	if files.Resolve(root, e.File) == file {
		return true
	}
	rest := path.Clean(e.File)
	// The engine keeps a remote module under the names of its calls, and we may have it anywhere.
	if _, installed, found := strings.Cut(rest, ".terraform/modules/"); found {
		key, inModule, _ := strings.Cut(installed, "/")
		call := "module." + strings.ReplaceAll(key, ".", ".module.") + "."
		return strings.HasPrefix(workspace.WithoutKeys(address), call) && strings.HasSuffix(filepath.ToSlash(file), "/"+inModule)
	}
	// Terragrunt runs the engine in a copy of a unit's source, wherever that lies.
	for strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
	}
	return strings.HasSuffix(filepath.ToSlash(file), "/"+rest)
}

// isInBlock compares the error's block with the end of an address.
func (e Error) isInBlock(address string) bool {
	return strings.HasSuffix("."+workspace.WithoutKeys(address), "."+e.block)
}

// isAt goes by the text of the line where the log has it, since lines move between commits.
func (e Error) isAt(view *openFiles, where hcl.Range) bool {
	if e.code == "" {
		return where.Start.Line <= e.Line && e.Line <= where.End.Line
	}
	return slices.Contains(linesOf(view, where), e.code)
}
