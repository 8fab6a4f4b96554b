// Package lock compares the providers that a root's call tree requires with its dependency lock file.
package lock

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/plan"
)

// Input is a root and what is known of its lock file.
type Input struct {
	Target *plan.Target
	plan.LockFile
}

// Check returns the lock-mismatch, lock-missing-provider and lock-not-shared findings of a root,
// with their fixes.
func Check(input Input) []diag.Finding {
	wantsSharing := input.LockIgnored && !input.IsExampleOfModule
	if input.Target.Reusable || input.Lock == nil && !wantsSharing {
		return nil
	}
	c := checker{Input: input, tree: walk(input.Target)}
	if input.Lock != nil {
		for _, required := range c.tree.providers {
			c.checkLocked(required)
		}
		c.reportMismatches()
	}
	if wantsSharing {
		c.checkShared()
	}
	return c.findings
}

type checker struct {
	Input
	tree       *tree
	mismatches []mismatch
	findings   []diag.Finding
}

func (c *checker) checkLocked(required *requirement) {
	if locked, ok := c.Lock.Providers[required.address.String()]; ok {
		c.checkVersion(required, locked, "")
		return
	}
	// The other engine wrote the lock file, so it is likely the one that runs here too.
	other := otherProduct(c.Target.Engine.Product)
	elsewhere := required.address
	elsewhere.Hostname = registryHost(other)
	if locked, ok := c.Lock.Providers[elsewhere.String()]; ok && required.usesDefaultHost {
		c.checkVersion(required, locked, other)
		return
	}
	// Not an error: the plain init that comes before most plans adds the entry.
	finding := c.newFinding(diag.LockMissingProvider, diag.Warning, required.place, "provider "+required.name()+" is required here")
	finding.Say("Plan can fail", []string{"the lock file has no entry for provider " + required.name()},
		`It fails with "Inconsistent dependency lock file" until init adds one, and init -lockfile=readonly fails too.`)
	finding.Providers, finding.Occurrence = []string{required.name()}, required.name()
	finding.Advice = "Run init, then commit .terraform.lock.hcl."
	c.findings = append(c.findings, finding)
}

// checkShared reports once for a root, as one change cures all its providers.
func (c *checker) checkShared() {
	if c.tree.isBroken {
		return
	}
	var names []string
	var at place
	atConstraint := false
	for _, required := range c.tree.providers {
		if isPinned(required.constraints) {
			continue
		}
		if !atConstraint && len(required.constraints) > 0 {
			at, atConstraint = required.constraints[0].place, true
		} else if names == nil {
			at = required.place
		}
		names = append(names, required.name())
	}
	if names == nil {
		return
	}
	finding := c.newFinding(diag.LockNotShared, diag.Info, at, "this allows more than one version")
	finding.Say("Provider versions can differ", []string{"git ignores the lock file"},
		"No constraint pins "+strings.Join(names, ", ")+", so a pipeline can select another version than this machine does.")
	finding.Advice = "Stop ignoring .terraform.lock.hcl (ignore .terraform/ rather than .terraform*), and commit it."
	c.findings = append(c.findings, finding)
}

// newFinding starts a finding about a place. In a downloaded module, the user acts at their own call.
func (c *checker) newFinding(code diag.Code, severity diag.Severity, at place, lastStep string) diag.Finding {
	finding := diag.Finding{Code: code, Severity: severity, Root: c.Target.Module.Dir, Address: at.moduleAddress()}
	for _, call := range at.calls {
		finding.Calls = append(finding.Calls, call.Header)
		finding.Trace = append(finding.Trace, diag.Step{Range: call.Header, Message: call.Address + " is called here"})
	}
	finding.Trace = append(finding.Trace, diag.Step{Range: at.span, Message: lastStep})
	for _, span := range slices.Concat(finding.Calls, []hcl.Range{at.span}) {
		if finding.Range.Filename == "" || c.Target.Sources.Editable(span.Filename) {
			finding.Range, finding.Sink = span, span
		}
	}
	return finding
}
