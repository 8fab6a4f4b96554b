package fix

import (
	"regexp"
	"slices"
	"strings"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/analysis/diag"
)

// maxCandidates bounds the ways in which one recipe is tried for one finding.
const maxCandidates = 4

// stepsPerSite stands for the work of describing a site and its finding, which takes no evaluation step.
const stepsPerSite = 20

// proof tries candidates for one finding.
type proof struct {
	original *problem
	// before is the analysis without edits, made when a candidate first needs it.
	before *analysis.Result
	// work is the cost of the analyses with edits.
	work int
}

// first returns the first of a recipe's candidates that removes the finding and harms nothing.
func (pr *proof) first(r recipe) (diag.Fix, bool) {
	candidates := r.propose(pr.original)
	for _, c := range candidates[:min(len(candidates), maxCandidates)] {
		if fix, proven := pr.attempt(r, c); proven {
			return fix, true
		}
	}
	return diag.Fix{}, false
}

// attempt applies a candidate, and goes on with each further cause that comes to light.
func (pr *proof) attempt(first recipe, c candidate) (diag.Fix, bool) {
	fix := diag.Fix{ID: first.id, Safe: true}
	changes, rounds := drafts{}, map[string]int{}
	var titles []string
	for p, r := pr.original, first; ; {
		rounds[r.id]++
		if fix.Safe = fix.Safe && c.safe; !slices.Contains(titles, c.title) {
			titles = append(titles, c.title)
		}
		if r.id == addFlagVariable.id {
			fix.ID = r.id
		}
		project, after := pr.apply(p, changes, c)
		if after == nil {
			return fix, false
		}
		remaining := pr.remaining(after)
		// The warning about a new environment was true before as well, and no moved block can cure it.
		if remaining == nil || r.id == addMovedBlock.id && remaining.NewEnvironment {
			fix.Title, fix.Edits = joinTitles(titles), changes.edits()
			return fix, (remaining != nil || pr.settled(after)) && !Harms(pr.before, after) && !pr.original.project.HarmsOthers(p.ctx, fix.Edits)
		}
		if remaining.Code != p.Code || c.alone {
			return fix, false
		}
		if p = newProblem(p.ctx, project, p.forest, *remaining); p == nil {
			return fix, false
		}
		var found bool
		if r, c, found = p.nextStep(append([]recipe{first}, sequels[first.id]...), rounds, c); !found {
			return fix, false
		}
	}
}

// nextStep returns the best candidate of the first recipe that has rounds left and does not repeat
// the last step.
func (p *problem) nextStep(recipes []recipe, rounds map[string]int, last candidate) (recipe, candidate, bool) {
	for _, r := range recipes {
		if rounds[r.id] >= r.rounds {
			continue
		}
		for _, c := range r.propose(p) {
			if len(c.edits) > 0 && !c.alone && (c.title != last.title || c.edits[0].Range.Filename != last.edits[0].Range.Filename) {
				return r, c, true
			}
		}
	}
	return recipe{}, candidate{}, false
}

// joinTitles tells the steps of one fix. What they all say after their colon is said once.
func joinTitles(titles []string) string {
	var actions, effects []string
	for i, title := range titles {
		action, said, _ := strings.Cut(title, ": ")
		if i > 0 {
			action = strings.ToLower(action[:1]) + action[1:]
		}
		actions = append(actions, action)
		for effect := range strings.SplitSeq(said, "; ") {
			if effect != "" && !slices.Contains(effects, effect) {
				effects = append(effects, effect)
			}
		}
	}
	if len(effects) == 0 {
		return strings.Join(actions, "; ")
	}
	return strings.Join(actions, "; ") + ": " + strings.Join(effects, "; ")
}

// apply adds a candidate to the changes so far and analyses the outcome, which is nil on any failure.
func (pr *proof) apply(p *problem, changes drafts, c candidate) (Project, *analysis.Result) {
	if !changes.add(p, c.edits) {
		return nil, nil
	}
	if pr.before == nil {
		before, err := pr.original.project.Analyze(p.ctx)
		if err != nil {
			return nil, nil
		}
		pr.before = before
	}
	project, err := pr.original.project.WithEdits(changes.edits())
	if err != nil {
		return nil, nil
	}
	after, err := project.Analyze(p.ctx)
	if err != nil {
		return nil, nil
	}
	pr.work += after.Steps + stepsPerSite*len(after.Sites)
	return project, after
}

// remaining returns what is still said about the finding's block or variable. That an older engine
// would refuse the mended block does not count, unless that was the finding.
func (pr *proof) remaining(after *analysis.Result) *diag.Finding {
	finding := &pr.original.Finding
	for i, other := range after.Findings {
		if subjectOf(other) == subjectOf(*finding) && (!onOlderEngine(after, other) || onOlderEngine(pr.before, *finding)) {
			return &after.Findings[i]
		}
	}
	return nil
}

// settled reports whether the plan can now work out the site, as against its having dropped from sight.
func (pr *proof) settled(after *analysis.Result) bool {
	if pr.original.isHint() {
		return true
	}
	verdict := verdicts(after)[withoutKeys(pr.original.Address)]
	return verdict == diag.Known || verdict == diag.Opaque
}

// Harms reports whether an edit has made anything worse in a root. A failure that another one used
// to hide is not new.
func Harms(before, after *analysis.Result) bool {
	was := verdicts(before)
	hidden := func(address string) bool {
		for ; was[address] < diag.Unsure; address = address[:strings.LastIndexByte(address, '.')] {
			if was[address] != diag.Unreached || !strings.Contains(address, ".") {
				return false
			}
		}
		return true
	}
	for address, verdict := range verdicts(after) {
		if verdict >= diag.Unsure && !hidden(address) {
			return true
		}
	}
	told := map[subject]int{}
	for _, finding := range before.Findings {
		told[subjectOf(finding)]++
	}
	for _, finding := range after.Findings {
		// The verdicts have spoken for the findings about sites.
		if key := subjectOf(finding); key.code != "" {
			if told[key]--; told[key] < 0 {
				return true
			}
		}
	}
	return false
}

// subject identifies a finding across edits. The code is empty for every failure of a site.
type subject struct {
	code    diag.Code
	address string
}

func subjectOf(finding diag.Finding) subject {
	if finding.Site.Filename != "" && finding.Code != diag.FragileInput && finding.Code != diag.NullableInput {
		return subject{address: withoutKeys(finding.Address)}
	}
	return subject{finding.Code, withoutKeys(finding.Address)}
}

func onOlderEngine(result *analysis.Result, finding diag.Finding) bool {
	key := subjectOf(finding)
	return key.code == "" && verdicts(result)[key.address] != diag.Failing
}

func verdicts(result *analysis.Result) map[string]diag.Verdict {
	byAddress := make(map[string]diag.Verdict, len(result.Sites))
	for _, site := range result.Sites {
		address := withoutKeys(site.Address)
		byAddress[address] = max(byAddress[address], site.Verdict)
	}
	return byAddress
}

var instanceKey = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\]`)

func withoutKeys(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	return instanceKey.ReplaceAllString(address, "")
}
