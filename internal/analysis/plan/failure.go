package plan

import (
	"slices"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
)

// Failure is a site that a plan refuses, with the circumstances in which it does.
type Failure struct {
	Site *Site
	*eval.Outcome
	// In is the failing module instance, and Module its address.
	In     *eval.Instance
	Module string
	Steps  []value.Step

	// Conditions are the values of the inputs with which it fails.
	Conditions []Condition
	// AnyValueOf has the inputs that it was reproduced with, where every value of them fails.
	AnyValueOf value.Inputs
	// NewEnvironment means that the next plan passes, and it fails only where nothing exists yet.
	NewEnvironment bool
	// UnsureToday means that the next plan could not be analysed here, so that it may fail too.
	UnsureToday bool
	// Defaults means that it fails only if some variables are left at their defaults.
	Defaults bool
	// Engines is set if only these older releases refuse it.
	Engines []dialect.Engine
	// Early means that validation refuses it, before any failure of the plan can hide it.
	Early bool
	// HiddenBy is the failure that the plan stops at first, if any.
	HiddenBy string
	// New means that there is a base revision, whose plan does not fail so.
	New bool
}

// NewFailure is the failure that an outcome is in one module instance.
func NewFailure(site *Site, in *eval.Instance, outcome *eval.Outcome) *Failure {
	return &Failure{Site: site, Outcome: outcome, In: in, Module: in.Address(), Steps: outcome.Trail.Steps(), Early: outcome.Static}
}

// Step returns the first step of one of the kinds, or nil.
func (f *Failure) Step(kinds ...value.StepKind) *value.Step {
	if i := slices.IndexFunc(f.Steps, func(s value.Step) bool { return slices.Contains(kinds, s.Kind) }); i >= 0 {
		return &f.Steps[i]
	}
	return nil
}

// Address names the failing block in its module instance.
func (f *Failure) Address() string { return addrs.Qualify(f.Module, f.Site.Block.Address+f.Key) }

// Condition is a value of an input that a failure needs. With OrMore, a longer collection fails too, and with
// AnyText, so do strings that nothing in the configuration singles out.
type Condition struct {
	eval.Binding
	OrMore, AnyText bool
}

// SampleText stands for any string that no test singles out.
const SampleText = "example"

// Severity is the promise that a failure allows.
func (p *Plan) Severity(f *Failure) diag.Severity {
	if p.FailsAtBase(f) {
		return min(p.Certainty(f), diag.Warning)
	}
	return p.Certainty(f)
}

// Certainty is the severity of a failure, whether or not the change is to blame for it.
func (p *Plan) Certainty(f *Failure) diag.Severity {
	switch {
	case f.Engines != nil:
		return diag.Info
	case len(f.Conditions) > 0 || f.Defaults || f.HiddenBy != "" || f.Trail.Doubtful():
		return diag.Warning
	case (f.NewEnvironment || p.MayExistRemotely(f) != nil) && !p.FirstApply:
		return diag.Warning
	}
	return diag.Error
}

// FailsAtBase reports whether a failure rests on what the base has applied, and the base's own plan
// would fail so too. The change is not to blame, and the objects may be otherwise than the base says.
func (p *Plan) FailsAtBase(f *Failure) bool {
	return p.BaseIsApplied() && !f.New && f.Step(value.Created, value.Readdressed, value.Changed, value.Unset) != nil
}

// MayExistRemotely returns the step at which a failure assumes that a resource is new, if a remote
// state that we cannot read may have it.
func (p *Plan) MayExistRemotely(f *Failure) *value.Step {
	if !p.RemoteState || p.State != nil || p.BaseIsApplied() {
		return nil
	}
	return f.Step(value.Created, value.Unset)
}
