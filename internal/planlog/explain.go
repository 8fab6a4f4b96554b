package planlog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/source"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// Proving a fix takes an analysis of its own, so only the first causes of an error and of the log get theirs.
const (
	maxProvenOfError = 3
	maxProvenOfLog   = 9
)

// Answer is what the code says about one error of a log.
type Answer struct {
	Error
	// Findings are the causes, of one severity. The first few of the log have their fixes.
	Findings []diag.Finding
	// Sites has the verdicts on the argument, where no finding explains the error.
	Sites []diag.Site
	// IsApproximate means that the log's line has changed since, or that a finding is only of the right kind.
	IsApproximate bool
	// OnFirstApply means that the findings arise only if nothing exists, unlike what is in sight.
	OnFirstApply bool
}

// IsExplained reports whether the error was traced to the code.
func (a Answer) IsExplained() bool { return len(a.Findings)+len(a.Sites) > 0 }

// Explain looks for the causes of each error among the roots. It fails only when ctx ends.
func (l *Log) Explain(ctx context.Context, snapshot *workspace.Snapshot, roots []unit.Root) ([]Answer, error) {
	options := snapshot.Options()
	if options.Engine == (dialect.Engine{}) {
		options.Engine = l.Engine
	}
	answers, err := l.answer(ctx, snapshot.WithOptions(options), roots)
	if err != nil {
		return nil, err
	}
	// The failure did happen. If it does not with what seems to exist, then something did not exist.
	doubted := map[unit.Root]bool{}
	for _, answer := range answers {
		for _, root := range answer.roots {
			doubted[root] = doubted[root] || len(answer.Findings) == 0
		}
	}
	options.FirstApply = true
	roots = slices.DeleteFunc(slices.Clone(roots), func(root unit.Root) bool { return !doubted[root] })
	again, err := l.answer(ctx, snapshot.WithOptions(options), roots)
	if err != nil {
		return nil, err
	}
	for i, answer := range again {
		if len(answers[i].Findings) == 0 && len(answer.Findings) > 0 {
			answer.OnFirstApply = true
			answers[i] = answer
		}
	}
	return withFixes(ctx, answers), ctx.Err()
}

// draft is an answer whose findings are still those of each environment, and have no fixes.
type draft struct {
	Answer
	snapshot *workspace.Snapshot
	// roots are those that the answer is taken from, and rootOf has the one of each finding.
	roots, rootOf []unit.Root
}

// withFixes finishes the drafts.
func withFixes(ctx context.Context, drafts []draft) []Answer {
	answers := make([]Answer, len(drafts))
	proven := map[diag.Cause]bool{}
	for n, d := range drafts {
		for i, finding := range d.Findings[:min(len(d.Findings), maxProvenOfError)] {
			if proven[finding.Cause()] || len(proven) == maxProvenOfLog {
				continue
			}
			proven[finding.Cause()] = true
			// The cause stands without its fixes.
			parallel.Recovering(func() { d.Findings[i] = d.snapshot.WithFixes(ctx, d.rootOf[i], finding) })
		}
		d.Findings = workspace.MergeEnvironments(d.Findings)
		answers[n] = d.Answer
	}
	return answers
}

// suspect is a root that may have written the log.
type suspect struct {
	root unit.Root
	// candidates has what the root says about each error that it has anything to say about.
	candidates map[int]*candidate
	// isNamed means that the log names the root's folder.
	isNamed bool
}

// answer returns a draft for each error.
func (l *Log) answer(ctx context.Context, snapshot *workspace.Snapshot, roots []unit.Root) ([]draft, error) {
	suspects := make([]suspect, len(roots))
	parallel.For(len(roots), func(i int) { suspects[i] = l.question(ctx, snapshot, roots[i]) })
	suspectsOf := make([][]suspect, len(l.Errors))
	for _, one := range suspects {
		for n := range one.candidates {
			suspectsOf[n] = append(suspectsOf[n], one)
		}
	}
	drafts := make([]draft, len(l.Errors))
	for n, logged := range l.Errors {
		d := draft{Answer: Answer{Error: logged}, snapshot: snapshot}
		for _, chosen := range likeliest(suspectsOf[n], n) {
			found := chosen.candidates[n]
			for _, finding := range logged.likeliestFindings(found.findings) {
				d.Findings, d.rootOf = append(d.Findings, finding), append(d.rootOf, chosen.root)
			}
			d.Sites = append(d.Sites, found.sites...)
			d.IsApproximate = found.fit < exactFit
			d.roots = append(d.roots, chosen.root)
		}
		if len(d.Findings) > 0 {
			d.Sites = nil
		}
		slices.SortStableFunc(d.Sites, func(a, b diag.Site) int { return cmp.Compare(b.Verdict, a.Verdict) })
		drafts[n] = d
	}
	return drafts, ctx.Err()
}

func (l *Log) question(ctx context.Context, snapshot *workspace.Snapshot, root unit.Root) suspect {
	asked := suspect{root: root}
	result, err := snapshot.Analyze(ctx, root)
	if err != nil {
		return asked // ctx has ended, which the caller reports
	}
	asked.candidates = l.match(&openFiles{snapshot.Files(), map[string]*source.File{}}, result)
	asked.isNamed = len(asked.candidates) > 0 && slices.ContainsFunc(snapshot.Options().Folders, func(folder string) bool {
		return files.Within(folder, root.Dir) && l.mentions(files.Relative(folder, root.Dir))
	})
	return asked
}

// likeliest returns the roots that answer best to the nth error. A log seldom says where the engine
// ran, so all that tie are kept.
func likeliest(suspects []suspect, n int) []suspect {
	var best []suspect
	var bestRank []int
	for _, one := range suspects {
		found := one.candidates[n]
		rank := []int{int(found.fit), 0, int(gravest(found.findings)), len(one.candidates)}
		if one.isNamed {
			// A log of many roots names them all, and each has errors of its own.
			rank[1], rank[3] = 1, 0
		}
		switch order := slices.Compare(rank, bestRank); {
		case order > 0:
			best, bestRank = []suspect{one}, rank
		case order == 0:
			best = append(best, one)
		}
	}
	return best
}

// likeliestFindings picks among those of one root, which may call the failing module many times.
func (e Error) likeliestFindings(findings []diag.Finding) []diag.Finding {
	// OpenTofu names the instance, quoted for a shell.
	detail := workspace.WithoutKeys(strings.ReplaceAll(e.detail, `\`, ""))
	isNamed := func(finding diag.Finding) bool {
		return strings.Contains(detail, "-exclude="+workspace.WithoutKeys(finding.Address)+" ")
	}
	if slices.ContainsFunc(findings, isNamed) {
		findings = slices.DeleteFunc(slices.Clone(findings), func(finding diag.Finding) bool { return !isNamed(finding) })
	}
	severity := gravest(findings)
	return slices.DeleteFunc(slices.Clone(findings), func(finding diag.Finding) bool { return finding.Severity < severity })
}

func gravest(findings []diag.Finding) (severity diag.Severity) {
	for _, finding := range findings {
		severity = max(severity, finding.Severity)
	}
	return severity
}
