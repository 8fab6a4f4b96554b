package planlog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/parallel"
	"tfknown-ls/internal/unit"
	"tfknown-ls/internal/workspace"
)

// maxProvenFindings is how many of an error's findings get their fixes.
const maxProvenFindings = 3

// Answer is what the code says about one error of a log.
type Answer struct {
	Error
	// Findings are the causes, of one severity. The first few have their fixes.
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
	answers, rootsOf, err := l.answer(ctx, snapshot.WithOptions(options), roots)
	if err != nil {
		return nil, err
	}
	// The failure did happen. If it does not with what seems to exist, then something did not exist.
	var doubted []unit.Root
	for i, answer := range answers {
		if len(answer.Findings) == 0 {
			doubted = append(doubted, rootsOf[i]...)
		}
	}
	options.FirstApply = true
	roots = slices.DeleteFunc(slices.Clone(roots), func(root unit.Root) bool { return !slices.Contains(doubted, root) })
	again, _, err := l.answer(ctx, snapshot.WithOptions(options), roots)
	for i, answer := range again {
		if len(answers[i].Findings) == 0 && len(answer.Findings) > 0 {
			answer.OnFirstApply = true
			answers[i] = answer
		}
	}
	return answers, err
}

// suspect is a root that may have written the log.
type suspect struct {
	root unit.Root
	// candidates has an entry for each error.
	candidates []candidate
	// matched counts the errors that the root has anything to say about.
	matched int
	isNamed bool
}

// answer returns an answer for each error, and the roots that each is taken from.
func (l *Log) answer(ctx context.Context, snapshot *workspace.Snapshot, roots []unit.Root) ([]Answer, [][]unit.Root, error) {
	suspects := make([]suspect, len(roots))
	parallel.For(len(roots), func(i int) { suspects[i] = l.question(ctx, snapshot, roots[i]) })
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	answers, rootsOf := make([]Answer, len(l.Errors)), make([][]unit.Root, len(l.Errors))
	for n, logged := range l.Errors {
		answer := Answer{Error: logged}
		proven := 0
		for _, chosen := range likeliest(suspects, n) {
			found := chosen.candidates[n]
			for _, finding := range logged.likeliestFindings(found.findings) {
				if proven++; proven <= maxProvenFindings {
					parallel.Recovering(func() { finding.Fixes = snapshot.Fixes(ctx, chosen.root, finding) }) // the cause stands without them
					finding.Advice = explain.AdviceFor(finding)
				}
				answer.Findings = append(answer.Findings, finding)
			}
			answer.Sites = append(answer.Sites, found.sites...)
			answer.IsApproximate = found.fit < exactFit
			rootsOf[n] = append(rootsOf[n], chosen.root)
		}
		if answer.Findings = workspace.MergeEnvironments(answer.Findings); len(answer.Findings) > 0 {
			answer.Sites = nil
		}
		slices.SortStableFunc(answer.Sites, func(a, b diag.Site) int { return cmp.Compare(b.Verdict, a.Verdict) })
		answers[n] = answer
	}
	return answers, rootsOf, ctx.Err()
}

func (l *Log) question(ctx context.Context, snapshot *workspace.Snapshot, root unit.Root) suspect {
	asked := suspect{root: root, candidates: make([]candidate, len(l.Errors))}
	result, err := snapshot.Analyze(ctx, root)
	if err != nil {
		return asked // ctx has ended, which the caller reports
	}
	for n, logged := range l.Errors {
		if asked.candidates[n] = logged.match(snapshot.Files(), result); asked.candidates[n].fit != noFit {
			asked.matched++
		}
	}
	asked.isNamed = asked.matched > 0 && slices.ContainsFunc(snapshot.Options().Folders, func(folder string) bool {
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
		if found.fit == noFit {
			continue
		}
		rank := []int{int(found.fit), 0, int(gravest(found.findings)), one.matched}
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
