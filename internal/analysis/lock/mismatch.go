package lock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// mismatch is a locked version that some constraints exclude.
type mismatch struct {
	required *requirement
	locked   config.LockedProvider
	version  *version.Version
	blamed   []constraint
	// writer is the other engine, if that one wrote the entry.
	writer dialect.Product
}

func (c *checker) checkVersion(required *requirement, locked config.LockedProvider, writer dialect.Product) {
	if selected, err := version.NewSemver(locked.Version); err == nil {
		if blamed := excluding(required.constraints, selected); len(blamed) > 0 {
			c.mismatches = append(c.mismatches, mismatch{required, locked, selected, blamed, writer})
		}
	}
}

// reportMismatches reports once for a lock file, as one init -upgrade cures all its entries.
func (c *checker) reportMismatches() {
	if len(c.mismatches) == 0 {
		return
	}
	// An entry of the engine in use is the surer failure, so it leads.
	slices.SortStableFunc(c.mismatches, func(a, b mismatch) int { return strings.Compare(string(a.writer), string(b.writer)) })
	first := c.mismatches[0]
	verdict, severity, engine := "Plan fails", diag.Error, ""
	if first.writer != "" {
		verdict, severity, engine = "Plan can fail", diag.Warning, " with "+first.writer.Title()+", which wrote that entry"
	}
	finding := c.newFinding(diag.LockMismatch, severity, first.blamed[0].place, "")
	finding.Say(verdict, []string{"the lock file selects " + first.selection() + ", which is not allowed"},
		fmt.Sprintf("The constraint %q%s excludes it, so init and plan both fail%s.%s",
			first.blamed[0].text, first.blamed[0].inModule(), engine, c.otherMismatches()),
		`The error is "Inconsistent dependency lock file".`)
	finding.Trace = c.mismatchTrace(finding.Trace[:len(finding.Trace)-1])
	finding.Advice = "Run init -upgrade and commit the lock file, or change the constraint to allow the locked version."
	if i := slices.IndexFunc(c.mismatches, func(m mismatch) bool { return !canAllBeMet(m.required.constraints) }); i >= 0 {
		finding.Advice = fmt.Sprintf("No version meets all the constraints on %s: make them agree, then run init -upgrade and commit the lock file.",
			c.mismatches[i].required.name())
	}
	for _, m := range c.mismatches {
		finding.Providers = append(finding.Providers, m.required.name())
	}
	finding.Fixes = c.matchLockedVersions()
	c.findings = append(c.findings, finding)
}

func (m mismatch) selection() string { return m.required.name() + " " + m.version.String() }

func (c *checker) otherMismatches() string {
	var text string
	switch more := len(c.mismatches[0].blamed) - 1; {
	case more == 1:
		text = " One more constraint excludes it too."
	case more > 1:
		text = fmt.Sprintf(" %d more constraints exclude it too.", more)
	}
	var others []string
	for _, m := range c.mismatches[1:] {
		others = append(others, m.selection())
	}
	if len(others) > 0 {
		text += " The constraints also exclude the locked " + strings.Join(others, ", ") + "."
	}
	return text
}

// mismatchTrace goes from each locked version to the constraints that exclude it. The calls lead to the first of those.
func (c *checker) mismatchTrace(calls []diag.Step) []diag.Step {
	var trace []diag.Step
	for _, m := range c.mismatches {
		trace = append(trace, diag.Step{Range: m.locked.Range, Message: "the lock file selects " + m.selection()})
		trace, calls = append(trace, calls...), nil
		for _, blamed := range m.blamed {
			trace = append(trace, diag.Step{Range: blamed.span, Message: fmt.Sprintf("the constraint %q excludes %s", blamed.text, m.version)})
		}
	}
	return trace
}

// matchLockedVersions rewrites the constraints to allow the locked versions, if all are the root's
// own: those of a module that others call protect its callers. It is not safe, as the root may need them too.
func (c *checker) matchLockedVersions() []diag.Fix {
	fix := diag.Fix{ID: "match-locked-version", Title: "Change the constraints to allow the locked versions"}
	for _, m := range c.mismatches {
		for _, blamed := range m.blamed {
			text := allowing(blamed, m.required.constraints, m.version)
			if isLibrary(c.Target.Module) || len(blamed.calls) > 0 || text == "" || !c.Target.Sources.Editable(blamed.span.Filename) {
				return nil
			}
			fix.Edits = append(fix.Edits, source.Edit{Range: blamed.span, Text: fmt.Sprintf("%q", text)})
		}
	}
	if len(fix.Edits) == 1 {
		fix.Title = "Change the constraint to " + fix.Edits[0].Text + ", which allows the locked version"
	}
	return []diag.Fix{fix}
}

// isLibrary reports whether a folder is made to be called, and is a root only because it has a lock file.
func isLibrary(module *config.Module) bool {
	return module.Backend == nil && len(module.ProviderConfigs) == 0 && len(module.Variables) > 0
}
