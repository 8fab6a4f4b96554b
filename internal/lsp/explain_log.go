package lsp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/planlog"
	"tfknown-ls/internal/report"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

type explainLogParams struct {
	Log string `json:"log"`
}

// logExplanation has the page, and in Text what `explain --log` would print.
type logExplanation struct {
	explanation
	Text string `json:"text"`
}

// explainLog explains the errors of a failed plan, with unsaved buffers in place of their files.
func (a *answers) explainLog(params *explainLogParams) (any, error) {
	return continuation(func(ctx context.Context) (any, error) {
		log, err := planlog.Parse([]byte(params.Log))
		if err != nil {
			return nil, err
		}
		if len(log.Errors) == 0 {
			return nil, errors.New("this text has no error of Terraform or OpenTofu")
		}
		current, roots, err := a.roots.awaitAll(ctx)
		if err != nil {
			return nil, err
		}
		snapshot, roots := inAllEnvironments(current.snapshot, roots)
		found, err := log.Explain(ctx, snapshot, roots)
		if err != nil {
			return nil, err
		}

		e := newExplainer(current, a.client, "")
		e.writeAnswers(ctx, found)
		names := &report.Files{Read: snapshot.File}
		if folders := snapshot.Options().Folders; len(folders) > 0 {
			names.Dir = folders[0]
		}
		var text strings.Builder
		err = report.WriteAnswers(&text, found, names, false)
		return logExplanation{e.result(), text.String()}, err
	}), nil
}

// inAllEnvironments sets aside each picked environment or var file, since the log may come from any.
// It keeps a combination of var files, which no environment stands for.
func inAllEnvironments(snapshot *workspace.Snapshot, roots []unit.Root) (*workspace.Snapshot, []unit.Root) {
	for _, dir := range slices.Sorted(maps.Keys(snapshot.Options().RootInputs)) {
		inputs := snapshot.Options().RootInputs[dir]
		if len(inputs.Values) > 1 {
			continue
		}
		if len(inputs.Values) == 1 {
			inputs.States = nil // it was loaded for the plan with that file
		}
		inputs.Environment, inputs.Values = "", nil
		snapshot = withInputs(snapshot, dir, &inputs)
		roots = append(slices.DeleteFunc(roots, func(root unit.Root) bool { return root.Dir == dir }), snapshot.RootsAt(dir)...)
	}
	return snapshot, roots
}

// writeAnswers tells each cause once, under the first error that it explains.
func (e *explainer) writeAnswers(ctx context.Context, answers []planlog.Answer) {
	var repeats, unexplained []listItem
	told := map[diag.Cause]bool{}
	for _, answer := range answers {
		heading := report.LogHeading(answer.Error)
		groups := slices.DeleteFunc(workspace.GroupByCause(answer.Findings), func(group []diag.Finding) bool {
			return told[group[0].Cause()]
		})
		switch {
		case len(groups) > 0:
			e.page.separate()
			e.page.paragraph("In the log", heading)
			e.page.paragraph("", report.LogEvidence(answer, len(groups)))
			for _, group := range groups {
				told[group[0].Cause()] = true
				e.writeCause(ctx, unit.Root{Dir: group[0].Root}, group)
			}
		case len(answer.Findings) > 0:
			repeats = append(repeats, listItem{text: heading})
		case len(answer.Sites) > 0:
			e.page.separate()
			e.page.paragraph("In the log", heading)
			e.writeNoFailure(ctx, answer)
		default:
			unexplained = append(unexplained, listItem{text: heading})
		}
	}
	if len(repeats) > 0 {
		e.page.heading(2, "The causes above also explain")
		e.page.list(repeats)
	}
	if len(unexplained) > 0 {
		e.page.heading(2, "Not explained")
		e.page.list(unexplained)
		e.page.paragraph("", "Errors that come from a provider or a cloud cannot be traced to the code. "+
			"For any other, check out the commit that was planned, and fetch the remote modules.")
	}
}

// writeNoFailure says what is known of an argument that the log names, and that has no finding.
func (e *explainer) writeNoFailure(ctx context.Context, answer planlog.Answer) {
	site := answer.Sites[0]
	root := unit.Root{Dir: site.Root}
	e.page.heading(2, "No failure was found in "+site.Argument+" of "+site.Address)
	e.page.paragraph("", site.Detail)
	e.writeChain(ctx, root, append(slices.Clip(site.Trace), diag.Step{Range: site.Range, Message: "the log names this " + site.Argument}))
	switch {
	case site.Verdict >= diag.Unsure:
	case answer.IsApproximate:
		e.page.paragraph("", "That line has changed since the log was written, and no longer fails.")
	default:
		e.page.paragraph("", "It fails in no environment here, so the plan had other values, code or provider versions. "+
			"If you have its values, save them as a var file beside the root.")
	}
}
