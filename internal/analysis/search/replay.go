package search

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
)

// replay looks for input values with which a suspected site really fails. It gives one input a
// value at a time and evaluates again, so whatever it reports has been seen to happen.
type replay struct {
	from   *eval.Evaluator
	site   *plan.Site
	accept func(*plan.Failure) bool
	// met has the inputs of all evaluations so far, with the constants that they were compared with.
	met    value.Inputs
	budget *budget
	// inconclusive means that the search gave up before it had tried all that it knows.
	inconclusive bool
}

func (s *Searcher) replay(e *eval.Evaluator, site *plan.Site, accept func(*plan.Failure) bool, steps int) *replay {
	return &replay{from: e, site: site, accept: accept, budget: s.newBudget(steps)}
}

// reproduce returns an accepted failure of the suspected site, with its conditions, or nil.
func (r *replay) reproduce(suspicion *plan.Assessment) *plan.Failure {
	if f, bindings := r.search(nil, suspicion); f != nil {
		return r.generalise(f, bindings)
	}
	return nil
}

func (r *replay) run(bindings []eval.Binding) (*plan.Assessment, *plan.Failure) {
	e := r.from
	for _, binding := range bindings {
		e = e.Narrow(binding)
	}
	result := plan.Observe(e, r.site)
	if i := slices.IndexFunc(result.Failures, r.accept); i >= 0 {
		return result, result.Failures[i]
	}
	return result, nil
}

func (r *replay) search(bindings []eval.Binding, suspicion *plan.Assessment) (*plan.Failure, []eval.Binding) {
	input := nextFree(suspicion.Suspects, r.from.Bindings, bindings)
	if input == nil {
		r.inconclusive = true
		return nil, nil
	}
	isElement := slices.ContainsFunc(r.from.Bindings, sizes(input.Parent)) || slices.ContainsFunc(bindings, sizes(input.Parent))
	r.met = suspicion.Suspects.Union(suspicion.Inputs).Union(r.met)
	hints := append(r.met.HintsFor(input), r.from.Allowed(input)...)
	if isElement {
		for _, hint := range r.met.HintsFor(input.Parent) {
			if hint.Type() == cty.String { // such as what contains() looks for
				hints = append(hints, hint)
			}
		}
	}
	// Most lists with no type hold strings. toset(var.names) would refuse an object only once it was complete.
	isList := func(b eval.Binding) bool { return sizes(input.Parent)(b) && b.Shape == value.Tuple }
	if input.Type == cty.DynamicPseudoType && slices.ContainsFunc(bindings, isList) {
		hints = append(hints, cty.StringVal(plan.SampleText))
	}
	for _, candidate := range candidates(input, hints) {
		if candidate.Form == eval.Absent && isElement {
			continue
		}
		if r.budget.spent() {
			r.inconclusive = true
			break
		}
		tried := slices.Concat(bindings, []eval.Binding{candidate})
		result, f := r.run(tried)
		if f == nil && result.Suspected {
			f, tried = r.search(tried, result)
		}
		if f != nil {
			return f, tried
		}
	}
	return nil, nil
}

// nextFree returns the first of the inputs that a replay may give a value and has not yet, or nil.
func nextFree(inputs value.Inputs, earlier, own []eval.Binding) *value.Input {
	for _, input := range inputs {
		binds := func(b eval.Binding) bool { return b.Input == input }
		if input.Kind <= value.Reading && !isTooDeep(input) && !slices.ContainsFunc(earlier, binds) && !slices.ContainsFunc(own, binds) && !makesPath(input, inputs) {
			return input
		}
	}
	return nil
}

// isTooDeep ends a search that only digs deeper, as into var.x.a.a.a. Its values get slower to build, though not in steps.
func isTooDeep(input *value.Input) bool {
	const maxDepth = 16
	for range maxDepth {
		if input = input.Parent; input == nil {
			return false
		}
	}
	return true
}

// makesPath reports whether an input is part of the path of a file that we cannot read. No value that a
// replay made up would name a file that exists.
func makesPath(input *value.Input, suspects value.Inputs) bool {
	return slices.ContainsFunc(suspects, func(file *value.Input) bool {
		return file.Unread && slices.Contains(file.Arguments, input)
	})
}

// sizes picks out the binding that gives a collection its elements.
func sizes(collection *value.Input) func(eval.Binding) bool {
	return func(b eval.Binding) bool { return b.Form == eval.Sized && b.Input == collection }
}

// generalise turns bindings into the failure's conditions. It drops those that are not needed, and weakens
// var.name = "example" to "var.name is not null" if that fails too.
func (r *replay) generalise(f *plan.Failure, bindings []eval.Binding) *plan.Failure {
	holds := func(trial []eval.Binding) bool {
		_, again := r.run(trial)
		if again != nil {
			f, bindings = again, trial
		}
		return again != nil
	}
	with := func(i int, b eval.Binding) []eval.Binding { return slices.Replace(slices.Clone(bindings), i, i+1, b) }
	for i := len(bindings) - 1; i >= 0; i-- {
		b := bindings[i]
		needless := holds(slices.Delete(slices.Clone(bindings), i, i+1))
		if !needless && b.Form == eval.Equals && !b.Constant.IsNull() && b.Constant.Type() != cty.Bool {
			holds(with(i, eval.Binding{Input: b.Input, Form: eval.Present}))
		}
	}
	for i, b := range bindings {
		c := plan.Condition{Binding: b}
		failsWith := func(text string) bool {
			_, again := r.run(with(i, eval.Binding{Input: b.Input, Constant: cty.StringVal(text)}))
			return again != nil
		}
		if b.Form == eval.Equals && b.Constant.Type() == cty.String && !b.Constant.IsNull() && b.Constant.AsString() != "" {
			c.AnyText = failsWith(plan.SampleText) && failsWith("another "+plan.SampleText)
			if c.AnyText && slices.ContainsFunc(bindings, sizes(b.Input.Parent)) && failsWith("") {
				continue // that the collection has the element says it all
			}
		}
		if b.Form == eval.Sized && b.Len > 0 {
			b.Len++
			result, longer := r.run(with(i, b))
			if longer == nil && result.Suspected {
				longer, _ = r.search(with(i, b), result) // the further element needs a value too
			}
			c.OrMore = longer != nil
		}
		f.Conditions = append(f.Conditions, c)
	}
	return f
}
