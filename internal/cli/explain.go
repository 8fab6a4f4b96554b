package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/pflag"

	pages "tfknown-ls/docs/rules"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/report"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

const explainUsage = `Usage: tfknown-ls explain [flags] FILE:LINE
       tfknown-ls explain [flags] --log FILE [PATH...]
       tfknown-ls explain [CODE]

Says what a plan knows about the count, for_each or enabled at a line, and why,
for each root that uses it. At a variable it says what callers may pass. With
--log it reads the output of a failed plan, and gives the cause and the fix of
each error. With a code it prints that code's page, and with nothing it lists
the codes.

Examples:
  tfknown-ls explain main.tf:12
  tfknown-ls explain on .terraform/modules/role/main.tf line 165
  terraform plan 2>&1 | tfknown-ls explain --log -
  tfknown-ls explain unknown-count

Flags:
`

// locationForms match FILE:LINE[:COLUMN], and the line of an engine's error that gives the place.
var locationForms = []*regexp.Regexp{
	regexp.MustCompile(`^(.+?):(\d{1,9})(?:[:,][\d,-]*)?$`),
	regexp.MustCompile(`(?m)^[\s│|]*on (.+?) line (\d{1,9})\b`),
	regexp.MustCompile(`^(.+?) line (\d{1,9})\b`),
}

func (p *Process) explain(ctx context.Context, arguments []string) error {
	var plan planFlags
	flags := pflag.NewFlagSet("explain", pflag.ContinueOnError)
	log := flags.String("log", "",
		"explain the errors in the log `FILE` (- for stdin): plain, coloured, -json or Terragrunt's")
	plan.register(flags)
	color := addColorFlag(flags)
	if err := p.parseFlags(flags, explainUsage, arguments); err != nil {
		return err
	}
	if flags.Changed("log") {
		return p.explainLog(ctx, &plan, *log, flags.Args(), p.useColor(*color))
	}
	subject := strings.TrimSpace(strings.Join(flags.Args(), " "))
	for _, form := range locationForms {
		if match := form.FindStringSubmatch(subject); match != nil {
			line, _ := strconv.Atoi(match[2]) // the pattern admits only numbers that fit
			return p.explainLine(ctx, &plan, match[1], line, p.useColor(*color))
		}
	}
	page, found := pages.Page(subject)
	switch {
	case subject == "":
		page = "The codes, for tfknown-ls explain CODE:\n\n"
		for _, code := range rules.Codes() {
			page += fmt.Sprintf("  %-22s %s\n", code, rules.Title(code))
		}
	case !found || !slices.Contains(rules.Codes(), diag.Code(subject)):
		return fmt.Errorf("%q is neither FILE:LINE nor a code; run tfknown-ls explain to list the codes", subject)
	}
	_, err := io.WriteString(p.Stdout, page)
	return err
}

func (p *Process) explainLine(ctx context.Context, plan *planFlags, name string, line int, color bool) error {
	// The engine prints paths from the root, which need not be the working directory.
	if _, _, err := p.stat(name); err != nil && plan.root != "" && !filepath.IsAbs(name) {
		name = filepath.Join(plan.root, name)
	}
	path, err := p.regularFile(name)
	if err != nil {
		return err
	}
	// findScope reports a mistake in the environment.
	if options, _ := unit.OptionsFromEnviron(p.Environ); plan.root == "" {
		plan.root = options.InstalledFor(path, p.Dir)
	}
	paths := []string{path}
	if plan.root != "" {
		paths = nil
	}
	found, err := p.findScope(ctx, plan, paths)
	if err != nil {
		return err
	}
	files := &report.Files{Dir: p.Dir, Read: found.snapshot.File, Secrets: found.snapshot.Secrets}
	if err := found.settingsError(files.Name); err != nil {
		return err
	}
	if len(found.roots) == 0 {
		found.roots = found.snapshot.RootsAt(filepath.Dir(path))
	}

	first, last := linesToExplain(found.snapshot, path, line)
	target := physicalPath(path)
	isAskedFor := func(where hcl.Range) bool {
		return where.Start.Line <= last && first <= where.End.Line &&
			(where.Filename == path || physicalPath(where.Filename) == target)
	}
	var explanations []report.Explanation
	var crashed error
	reason := errors.New("it has no count, for_each or enabled that a plan would reach")
	for _, root := range found.roots {
		result, err := found.snapshot.AnalyzeOnce(ctx, root)
		if err != nil {
			return err
		}
		if err := firstProblem(result.Unusable, files.Name); err != nil {
			return err
		}
		explained, crashes := explainSites(ctx, found.snapshot, result, isAskedFor)
		explanations = append(explanations, explained...)
		for _, crash := range append(crashes, result.Crash) {
			if crash != "" {
				p.noteCrash(root, crash)
				crashed = errCrashed
			}
		}
		for _, finding := range result.Findings {
			isNoteOnFile := finding.Code == diag.NotAnalysed && finding.Range.Filename == path
			if isNoteOnFile && (result.IsSyntaxError(finding) || isAskedFor(finding.Range)) {
				reason = fmt.Errorf("line %d: %s", finding.Range.Start.Line, finding.Message)
			}
		}
	}
	if variable := variableAt(found.snapshot, path, line); len(explanations) == 0 && variable != nil && crashed == nil {
		return p.explainVariable(ctx, found, variable, files)
	}
	if len(explanations) == 0 {
		return fmt.Errorf("cannot explain %s:%d: %w", files.Name(path), line, cmp.Or(crashed, reason))
	}
	return cmp.Or(report.WriteExplanations(p.Stdout, explanations, files, color), crashed)
}

// linesToExplain widens a line to the block that it is in.
func linesToExplain(snapshot *workspace.Snapshot, path string, line int) (first, last int) {
	for _, product := range []dialect.Product{dialect.Terraform, dialect.OpenTofu} {
		module, err := snapshot.Module(filepath.Dir(path), product)
		if err != nil {
			continue
		}
		for _, block := range module.Blocks {
			if block.Syntax == nil {
				continue
			}
			if where := block.Syntax.Range(); spansLine(where, path, line) {
				return where.Start.Line, where.End.Line
			}
		}
	}
	return line, line
}

func variableAt(snapshot *workspace.Snapshot, path string, line int) *config.Variable {
	module, err := snapshot.Module(filepath.Dir(path), dialect.OpenTofu)
	if err != nil {
		return nil
	}
	for _, variable := range module.Variables {
		if variable.Syntax != nil && spansLine(variable.Syntax.Range(), path, line) {
			return variable
		}
	}
	return nil
}

func spansLine(where hcl.Range, path string, line int) bool {
	return where.Filename == path && where.Start.Line <= line && line <= where.End.Line
}

// explainVariable prints what hover says of a variable: what it needs from callers, and what each root gives it.
func (p *Process) explainVariable(ctx context.Context, found *scope, variable *config.Variable, files *report.Files) error {
	var insights []diag.Insight
	for _, root := range found.roots {
		more, err := found.snapshot.Inspect(ctx, root, variable.Header.Filename, variable.Header.Start.Byte)
		if err != nil {
			return fmt.Errorf("cannot explain var.%s for %s: %w", variable.Name, files.Name(root.Dir), err)
		}
		insights = append(insights, more...)
	}
	if len(insights) == 0 {
		return fmt.Errorf("cannot explain var.%s: no plan reaches it", variable.Name)
	}
	return report.WriteInsights(p.Stdout, insights, files)
}

// explainSites describes the sites that were asked for, or whose failure shows at the place asked for.
func explainSites(
	ctx context.Context, snapshot *workspace.Snapshot, result *workspace.Analysis, isAskedFor func(hcl.Range) bool,
) (explanations []report.Explanation, crashes []string) {
	showsThere := func(f diag.Finding) bool { return isAskedFor(f.Sink) || isAskedFor(f.Range) }
	var direct, indirect []report.Explanation
	for _, site := range result.Sites {
		explanation := report.Explanation{Site: site, Root: result.Root, Setup: result.Setup}
		for _, finding := range result.Findings {
			if isFailureOf(site, finding) {
				explanation.Findings = append(explanation.Findings, finding)
			}
		}
		if isAskedFor(site.Range) {
			direct = append(direct, explanation)
		} else if slices.ContainsFunc(explanation.Findings, showsThere) {
			indirect = append(indirect, explanation)
		}
	}
	explanations = slices.Concat(direct, indirect)
	for i := range explanations {
		findings, panics := withFixes(ctx, snapshot, result.Root, explanations[i].Findings, diag.Hint)
		explanations[i].Findings, crashes = findings, append(crashes, panics...)
	}
	return explanations, crashes
}

func isFailureOf(site diag.Site, finding diag.Finding) bool {
	return finding.Site == site.Range && finding.FailsPlan() && finding.Block == site.Address
}
