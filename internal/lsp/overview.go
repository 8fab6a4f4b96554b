package lsp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/settings"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/workspace"
)

// editors/vscode/src/protocol.ts describes the fields of these results.

type overviewResult struct {
	Plans     []planSummary `json:"plans"`
	IsIndexed bool          `json:"isIndexed"`
	Excluded  []unseen      `json:"excluded"`
}

type planSummary struct {
	Root        uri.URI `json:"root"`
	Name        string  `json:"name"`
	Environment string  `json:"environment"`
	Kind        string  `json:"kind"`
	Verdict     string  `json:"verdict"`
	IsStale     bool    `json:"isStale"`
	IsChanged   bool    `json:"isChanged"`
}

type planDetailsParams struct {
	Root        uri.URI `json:"root"`
	Environment string  `json:"environment"`
}

type planDetails struct {
	Findings []findingSummary `json:"findings"`
	Unseen   []unseen         `json:"unseen"`
}

type findingSummary struct {
	Message  string            `json:"message"`
	Severity string            `json:"severity"`
	Location protocol.Location `json:"location"`
}

// unseen is something that a plan will see and the analysis could not.
type unseen struct {
	// Kind is module, input, workspace, state, excluded or other. It tells the client which cure to offer.
	Kind     string             `json:"kind"`
	Message  string             `json:"message"`
	Location *protocol.Location `json:"location,omitempty"`
	// The cure for an input or a workspace is to add Template to File, which may not exist, and replace VALUE.
	File     uri.URI `json:"file,omitempty"`
	Template string  `json:"template,omitempty"`
}

// overview lists every plan with its verdict so far. It waits for nothing.
func (a *answers) overview(*noParams) (any, error) {
	current, index := a.texts.view(), a.roots.index
	roots := make([]root, 0, len(a.roots.all))
	var outcomes []*outcome
	for _, known := range a.roots.all {
		outcomes = append(outcomes, known.outcome)
		roots = append(roots, root{Root: known.Root, outcome: known.outcome, stale: known.stale})
	}
	return continuation(func(context.Context) (any, error) {
		result := overviewResult{IsIndexed: index != nil}
		slices.SortFunc(roots, func(a, b root) int { return compareRoots(a.Root, b.Root) })
		changed := a.changes.reaches(current, outcomes)
		for _, known := range roots {
			result.Plans = append(result.Plans, planSummary{
				Root: hostPlatform.uri(known.Dir), Name: current.shortName(known.Dir), Environment: known.Environment,
				Kind: known.outcome.kind(), Verdict: known.outcome.verdict().String(), IsStale: known.stale, IsChanged: changed[known.outcome],
			})
		}
		for _, file := range orZero(index).Settings {
			for _, pattern := range file.Patterns {
				result.Excluded = append(result.Excluded, unseen{
					Kind: "excluded", Message: fmt.Sprintf("%s is excluded by %s", pattern, current.shortName(file.Path)),
					Location: new(current.location(source.StartOf(file.Path))),
				})
			}
		}
		return result, nil
	}), nil
}

func (o *outcome) kind() string {
	switch {
	case o != nil && o.isUnit:
		return "unit"
	case o != nil && o.Setup.Reusable:
		return "module"
	}
	return "root"
}

// planDetails lists the findings of one plan, a cause once, and what its analysis could not see.
func (a *answers) planDetails(params *planDetailsParams) (any, error) {
	dir, err := requiredPath(params.Root)
	if err != nil {
		return nil, err
	}
	var last *outcome
	for _, known := range a.roots.at(dir) {
		if known.Environment == params.Environment {
			last = known.outcome.shifted(a.texts)
		}
	}
	current := a.texts.view()
	return continuation(func(context.Context) (any, error) {
		var details planDetails
		if last == nil {
			return details, nil
		}
		for _, group := range workspace.GroupByCause(last.shown) {
			lead := group[0]
			location := protocol.Location{URI: hostPlatform.uri(lead.Range.Filename), Range: last.ranges[lead.Range]}
			switch {
			case lead.Code != diag.NotAnalysed:
				details.Findings = append(details.Findings, findingSummary{lead.Message, lead.Severity.String(), location})
			case lead.Fetchable:
				details.Unseen = append(details.Unseen, unseen{Kind: "module", Message: lead.Message, Location: &location})
			default:
				details.Unseen = append(details.Unseen, unseen{Kind: "other", Message: lead.Message, Location: &location})
			}
		}
		details.Unseen = append(details.Unseen, current.unseenInputs(last)...)
		return details, nil
	}), nil
}

// unseenInputs lists the variables, workspace and state that a root's plan will have, and its files do not give.
func (v *view) unseenInputs(last *outcome) (all []unseen) {
	target, err := v.snapshotFor(last.Root.Dir).Target(last.Root)
	if err != nil || target.Reusable {
		return nil
	}
	unset := maps.Clone(target.Module.Variables)
	for _, assignment := range target.Values {
		delete(unset, assignment.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(unset)) {
		if variable := unset[name]; variable.Default == nil {
			all = append(all, v.unsetInput(last, name, variable.Header, variable.Sensitive))
		}
	}
	if last.needsWorkspace {
		file := cmp.Or(v.snapshot.Settings(last.Root.Dir).Path, filepath.Join(last.Root.Dir, settings.FileName))
		all = append(all, unseen{
			Kind: "workspace", Message: "terraform.workspace is not known, and decides whether the plan fails",
			File:     hostPlatform.uri(file),
			Template: fmt.Sprintf("root %q {\n  workspace = \"VALUE\"\n}\n", files.Relative(filepath.Dir(file), last.Root.Dir)),
		})
	}
	if target.RemoteState && target.State == nil && !target.FirstApply {
		message := "The remote state is not loaded"
		if target.BaseIsApplied() {
			message += ", so " + target.Base.Name() + " is taken as applied"
		}
		all = append(all, unseen{Kind: "state", Message: message})
	}
	return all
}

// unsetInput offers no var file for a secret, nor for a unit, whose inputs come from Terragrunt.
func (v *view) unsetInput(last *outcome, name string, header hcl.Range, isSensitive bool) unseen {
	input := unseen{Kind: "input", Message: "var." + name + " is not set", Location: new(v.location(header))}
	if isSensitive || last.isUnit {
		return input
	}
	file := filepath.Join(last.Root.Dir, "local.tfvars")
	if own := last.Setup.VarFiles; last.Root.Environment != "" && len(own) > 0 && strings.HasSuffix(own[len(own)-1], ".tfvars") {
		file = own[len(own)-1]
	}
	input.File, input.Template = hostPlatform.uri(file), name+" = VALUE\n"
	return input
}
