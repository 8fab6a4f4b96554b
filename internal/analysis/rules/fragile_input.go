package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/explain"
	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/search"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// FragileInput is an input that must not be computed, and FragileDependsOn a count or for_each that a
// depends_on of the module's call breaks.
const (
	FragileInput     diag.Code = "fragile-input"
	FragileDependsOn diag.Code = "fragile-depends-on"
)

var _ = register(Rule{
	Titles: map[diag.Code]string{
		FragileInput:     "A module fails if a caller passes this input a computed value",
		FragileDependsOn: "A module fails if its call has a depends_on",
	},
	Input: fragileInput,
})

// fragileInput hints at a variable that callers are likely to compute and must not, and at each count
// or for_each that needs it.
func fragileInput(p *search.Prober, variable *config.Variable) []diag.Finding {
	var findings []diag.Finding
	marked := map[*plan.Site]bool{}
	for _, r := range p.KnownTexts(variable) {
		if marked[r.Site] || !IsTrap(p, variable, r) {
			continue
		}
		if len(marked) == 0 {
			findings = append(findings, explain.Hint(p.Plan, FragileInput, variable, r))
		}
		marked[r.Site] = true
		findings = append(findings, explain.HintAtSite(p.Plan, FragileInput, r))
	}
	return findings
}

// FragileReads hints at each count or for_each that a data source decides.
func FragileReads(p *search.Prober) []diag.Finding {
	var findings []diag.Finding
	for _, r := range p.NoDependsOn().Requirements {
		findings = append(findings, explain.HintAtSite(p.Plan, FragileDependsOn, r))
	}
	return findings
}

// computedName matches what callers take from a resource whatever the module does with it.
var computedName = regexp.MustCompile(
	`(?i)(^|_)(id|arn|policy|policie|json|document|email|member|principal|identifier|self_link|security_group|subnet)s?$`)

// IsTrap reports whether a requirement is on a text that callers can be expected to compute: the module
// passes it on as data, as it would an ARN, and yet needs it at plan time.
func IsTrap(p *search.Prober, variable *config.Variable, r plan.Requirement) bool {
	return r.Problem == value.UnknownValue && isLikelyComputed(p, variable, r) && !p.HasWayOut(r)
}

func isLikelyComputed(p *search.Prober, variable *config.Variable, r plan.Requirement) bool {
	ty := search.LikelyType(r.Input)
	if ty.IsCollectionType() && (r.Need == diag.KnownValue || strings.HasSuffix(r.Path, "[*]")) {
		ty = ty.ElementType()
	}
	isText := ty == cty.String || ty == cty.DynamicPseudoType
	isPath := slices.ContainsFunc(r.Steps, func(s value.Step) bool { return s.Kind == value.Function && funcs.ReadsFile(s.Name) })
	if !isText || isPath || r.Need == diag.KnownKeys || r.Need == diag.KnownLength {
		return false
	}
	// In roles_by_principal, the last word names the keys, not the values.
	name, _, _ := strings.Cut(lastName(r.Path), "_by_")
	switch {
	case computedName.MatchString(name):
		return true
	case r.SelectsByKeyword(), isLabel(r):
		return false
	case ty == cty.DynamicPseudoType && (r.Need == diag.KnownNullness || r.Step(value.Try) != nil):
		return false // it may well be an object
	}
	if p.PassesOn == nil {
		p.PassesOn = new(PassesOn(p.World.Root, variable.Name))
	}
	return *p.PassesOn
}

// lastName returns the name of rules[*].name and of rules[*]["name"].
func lastName(path string) string {
	names := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(`.[]*"`, r) })
	return names[len(names)-1]
}

// isLabel reports whether a text is what instances are meant to be told apart by: an attribute that
// the elements of a collection are keyed by, or a part of a composed key.
func isLabel(r plan.Requirement) bool {
	if r.Need != diag.KnownValue || r.Step(value.Try, value.ForFilter, value.Deferred, value.Condition) != nil {
		return false
	}
	isAttribute := strings.Contains(r.Path, "[*]") && !strings.HasSuffix(r.Path, "[*]")
	isComposed := r.Step(value.Template) != nil && search.LikelyType(r.Input) == cty.String
	return isAttribute || isComposed
}
