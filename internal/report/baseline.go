package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

const baselineFormatVersion = 1

// anyEnvironment files an entry once more, for the plans that name no environment.
const anyEnvironment = "\x00"

// Baseline holds the findings that a repository has accepted for now. It knows a finding by its
// code, block and source text, so that it survives lines moving, reformatting and new wording.
type Baseline struct {
	// dir is the folder of the baseline file, to which its paths are relative.
	dir      string
	accepted map[baselineEntry][]diag.Severity
}

type baselineFile struct {
	FormatVersion int             `json:"format_version"`
	Findings      []baselineEntry `json:"findings"`
}

type baselineEntry struct {
	Root        string    `json:"root"`
	Environment string    `json:"environment,omitempty"`
	Code        diag.Code `json:"code"`
	Severity    string    `json:"severity"`
	Address     string    `json:"address,omitempty"`
	File        string    `json:"file"`
	Fingerprint string    `json:"fingerprint"`
}

// key leaves out what may change while the finding stays the same: a block may move to another
// file of its module, another of its instances may come first, and a finding may become less grave.
func (e baselineEntry) key() baselineEntry {
	e.File, e.Address, e.Severity = path.Dir(e.File), workspace.WithoutKeys(e.Address), ""
	return e
}

// baselineOpening is how EncodeBaseline begins.
var baselineOpening = regexp.MustCompile(`^\s*\{\s*"format_version":\s*1,\s*"findings":`)

// IsBaseline reports whether text is a baseline, or what a merge conflict has left of one.
func IsBaseline(text []byte) bool {
	_, err := ParseBaseline("", text)
	return err == nil || baselineOpening.Match(text)
}

// EncodeBaseline returns the content of a baseline file in dir that accepts all the findings.
func EncodeBaseline(dir string, analyses []*workspace.Analysis, files *Files) ([]byte, error) {
	file := baselineFile{baselineFormatVersion, []baselineEntry{}}
	dir = files.Physical(dir)
	for _, result := range analyses {
		root := files.physicalRoot(result.Root)
		for _, finding := range result.Findings {
			file.Findings = append(file.Findings, newBaselineEntry(dir, root, finding, files))
		}
	}
	slices.SortFunc(file.Findings, func(a, b baselineEntry) int {
		return cmp.Or(cmp.Compare(a.Root, b.Root), cmp.Compare(a.Environment, b.Environment), cmp.Compare(a.File, b.File),
			cmp.Compare(a.Address, b.Address), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Fingerprint, b.Fingerprint),
			cmp.Compare(a.Severity, b.Severity))
	})
	encoded, err := json.MarshalIndent(file, "", "  ")
	return append(encoded, '\n'), err
}

// ParseBaseline reads a baseline file that lies in dir.
func ParseBaseline(dir string, text []byte) (*Baseline, error) {
	var file baselineFile
	err := json.Unmarshal(text, &file)
	switch {
	case file.FormatVersion > baselineFormatVersion:
		return nil, fmt.Errorf("it has format_version %d, and this release reads only %d: upgrade tfknown-ls",
			file.FormatVersion, baselineFormatVersion)
	case err != nil && baselineOpening.Match(text):
		return nil, fmt.Errorf("it is damaged (%w): write it again with --write-baseline", err)
	case err != nil || file.FormatVersion != baselineFormatVersion || file.Findings == nil:
		return nil, errors.New("it is not a baseline: write one with --write-baseline")
	}
	baseline := &Baseline{dir, map[baselineEntry][]diag.Severity{}}
	for _, entry := range file.Findings {
		severity, known := settings.ParseSeverity(entry.Severity)
		if !known {
			return nil, fmt.Errorf("%q is not a severity", entry.Severity)
		}
		baseline.accepted[entry.key()] = append(baseline.accepted[entry.key()], severity)
		if key := entry.key(); key.Environment != "" {
			key.Environment = anyEnvironment
			baseline.accepted[key] = append(baseline.accepted[key], severity)
		}
	}
	for _, severities := range baseline.accepted {
		slices.Sort(severities)
	}
	return baseline, nil
}

// NewFindings returns the findings of one analysis that are not in the baseline, or have become
// graver. Each entry accepts one finding.
func (b *Baseline) NewFindings(result *workspace.Analysis, files *Files) []diag.Finding {
	unused := map[baselineEntry][]diag.Severity{}
	var fresh []diag.Finding
	dir, root := files.Physical(b.dir), files.physicalRoot(result.Root)
	source := relativeName(dir, files.Physical(cmp.Or(result.Setup.ModuleDir, root.Dir)))
	useEntry := func(key baselineEntry, severity diag.Severity) bool {
		if _, seen := unused[key]; !seen {
			unused[key] = slices.Clone(b.accepted[key])
		}
		i, _ := slices.BinarySearch(unused[key], severity)
		found := i < len(unused[key])
		if found {
			unused[key] = slices.Delete(unused[key], i, i+1)
		}
		return found
	}
	for _, finding := range result.Findings {
		keys := acceptingKeys(newBaselineEntry(dir, root, finding, files).key(), source, files.textFingerprint(finding))
		if !slices.ContainsFunc(keys, func(key baselineEntry) bool { return useEntry(key, finding.Severity) }) {
			fresh = append(fresh, finding)
		}
	}
	return fresh
}

// acceptingKeys lists the entries that accept a finding, closest first. An entry for the source of
// Terragrunt units holds in each of them. Where the entry or the finding names no environment, any
// will do. The fingerprint may be of either kind.
func acceptingKeys(key baselineEntry, source, textFingerprint string) []baselineEntry {
	var keys []baselineEntry
	for _, root := range []string{key.Root, source} {
		for _, environment := range []string{key.Environment, "", cmp.Or(key.Environment, anyEnvironment)} {
			for _, fingerprint := range []string{key.Fingerprint, textFingerprint} {
				variant := key
				variant.Root, variant.Environment, variant.Fingerprint = root, environment, fingerprint
				keys = append(keys, variant)
			}
		}
	}
	return keys
}

func (f *Files) physicalRoot(root unit.Root) unit.Root {
	root.Dir = f.Physical(root.Dir)
	return root
}

// newBaselineEntry takes folders whose links are resolved: the same checkout may be reached through
// a link one day and without it the next.
func newBaselineEntry(dir string, root unit.Root, finding diag.Finding, files *Files) baselineEntry {
	folder, file := filepath.Split(finding.Range.Filename)
	return baselineEntry{
		Root: relativeName(dir, root.Dir), Environment: root.Environment,
		Code: finding.Code, Severity: finding.Severity.String(), Address: finding.Address,
		File: relativeName(dir, filepath.Join(files.Physical(folder), file)), Fingerprint: files.fingerprint(finding),
	}
}
