package report

import (
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/docs/rules"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/source"
)

// object is a JSON object. SARIF nests deeply and each level is used once, so types would not help.
type object = map[string]any

// WriteSARIF writes the report as SARIF 2.1.0, with each trace as a code flow.
func (r *Report) WriteSARIF(w io.Writer) error {
	descriptors := make([]object, len(diag.Codes))
	for i, code := range diag.Codes {
		descriptors[i] = object{"id": code, "shortDescription": object{"text": Titles[code]}}
		if page, found := rules.Page(string(code)); found {
			descriptors[i]["help"] = object{"text": page, "markdown": page}
		}
	}
	results := make([]json.RawMessage, len(r.Findings))
	for i, finding := range r.Findings {
		var err error
		if results[i], err = json.Marshal(r.sarifResult(finding)); err != nil {
			return err
		}
	}
	return json.NewEncoder(w).Encode(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":       object{"driver": object{"name": "tfknown-ls", "version": r.Version, "rules": descriptors}},
			"columnKind": "utf16CodeUnits",
			"results":    results,
			"properties": object{"summary": r.Summary},
		}},
	})
}

// Titles has one line about each code.
var Titles = map[diag.Code]string{
	diag.UnknownCount:        "count is not known until apply",
	diag.UnknownForEach:      "for_each is not known until apply",
	diag.UnknownEnabled:      "enabled is not known until apply",
	diag.NullCount:           "count is null, or a null breaks it",
	diag.NullForEach:         "for_each is null, or a null breaks it",
	diag.NullEnabled:         "enabled is null, or a null breaks it",
	diag.SensitiveForEach:    "for_each is sensitive",
	diag.InvalidCount:        "count has a value that the engine refuses",
	diag.InvalidForEach:      "for_each has a value that the engine refuses",
	diag.InvalidEnabled:      "enabled has a value that the engine refuses",
	diag.FragileInput:        "A module fails if a caller passes this input a computed value",
	diag.NullableInput:       "A module fails if a caller passes this input null",
	diag.LockMismatch:        "A version constraint excludes the locked provider version",
	diag.LockMissingProvider: "A provider is missing from the lock file",
	diag.LockNotShared:       "Git ignores the lock file, so a pipeline may select other versions",
	diag.UnstablePlanValue:   "A value may differ between plan and apply",
	diag.NotAnalysed:         "Something was skipped",
}

func (r *Report) sarifResult(finding diag.Finding) object {
	level := "note"
	if finding.Severity >= diag.Warning {
		level = finding.Severity.String()
	}
	location := r.sarifLocation(finding.Range, "")
	if finding.Address != "" {
		location["logicalLocations"] = []object{{"fullyQualifiedName": finding.Address, "kind": "resource"}}
	}
	result := object{
		"ruleId":              finding.Code,
		"ruleIndex":           slices.Index(diag.Codes, finding.Code),
		"level":               level,
		"message":             sarifMessage(joinSentences(finding.Message, finding.Advice)),
		"locations":           []object{location},
		"partialFingerprints": object{"tfknown/v1": digest(r.Files.Name(finding.Root), finding.Address, r.Files.fingerprint(finding))},
		"properties":          object{"severity": finding.Severity.String(), "root": r.Files.Name(finding.Root)},
	}
	if finding.Sink != finding.Range {
		result["relatedLocations"] = []object{r.sarifLocation(finding.Sink, "The plan fails here.")}
	}
	if len(finding.Trace) > 0 {
		steps := make([]object, len(finding.Trace))
		for i, step := range finding.Trace {
			steps[i] = object{"location": r.sarifLocation(step.Range, step.Message)}
		}
		result["codeFlows"] = []object{{"threadFlows": []object{{"locations": steps}}}}
	}
	if len(finding.Fixes) > 0 {
		fixes := make([]object, len(finding.Fixes))
		for i, fix := range finding.Fixes {
			fixes[i] = r.sarifFix(fix)
		}
		result["fixes"] = fixes
	}
	return result
}

func (r *Report) sarifFix(fix diag.Fix) object {
	var paths []string
	replacements := map[string][]object{}
	for _, edit := range fix.Edits {
		path := edit.Range.Filename
		if replacements[path] == nil {
			paths = append(paths, path)
		}
		replacements[path] = append(replacements[path], object{
			"deletedRegion":   r.sarifRegion(edit.Range),
			"insertedContent": object{"text": edit.Text},
		})
	}
	changes := make([]object, len(paths))
	for i, path := range paths {
		changes[i] = object{"artifactLocation": r.sarifArtifact(path), "replacements": replacements[path]}
	}
	return object{
		"description":     sarifMessage(fix.Title),
		"artifactChanges": changes,
		"properties":      object{"id": fix.ID, "safe": fix.Safe},
	}
}

func (r *Report) sarifLocation(where hcl.Range, message string) object {
	location := object{"physicalLocation": object{"artifactLocation": r.sarifArtifact(where.Filename), "region": r.sarifRegion(where)}}
	if message != "" {
		location["message"] = sarifMessage(message)
	}
	return location
}

func (r *Report) sarifArtifact(path string) object {
	return object{"uri": (&url.URL{Path: r.Files.Name(path)}).String(), "uriBaseId": "%SRCROOT%"}
}

func (r *Report) sarifRegion(where hcl.Range) object {
	file := r.Files.text(where.Filename)
	start, end := file.Position(where.Start.Byte, source.UTF16), file.Position(where.End.Byte, source.UTF16)
	return object{"startLine": start.Line + 1, "startColumn": start.Character + 1, "endLine": end.Line + 1, "endColumn": end.Character + 1}
}

var (
	sarifPlaceholders = strings.NewReplacer("{", "{{", "}", "}}")
	sarifLinks        = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// sarifMessage escapes what SARIF reads as markup even in plain text: {0} and [text](target).
func sarifMessage(text string) object {
	if text = Printable(text); strings.Contains(text, "](") {
		text = sarifLinks.Replace(text)
	}
	return object{"text": sarifPlaceholders.Replace(text)}
}
