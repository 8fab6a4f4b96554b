package recipes

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix/problem"
	"tfknown-ls/internal/analysis/fix/syntax"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// route collects the edits that change a collection on its way to the site, such as dropping a toset()
// or making a set(string) variable a list(string). Whatever else reads the collection must see no change.
type route struct {
	*problem.Problem
	edits []source.Edit
	// changes has the hops after which the collection is of another kind or order, or has other keys.
	changes []hcl.Range
	// listed has those of them after which a set is a list.
	listed []hcl.Range
	// retyped has the variables whose other readers have been given back their set.
	retyped []*config.Variable
	// rekeyed means that the keys of a map change.
	rekeyed bool
	// actions and effects are phrases for a title.
	actions, effects []string
}

func (r *route) note(action, effect string) {
	if !slices.Contains(r.actions, action) {
		r.actions = append(r.actions, action)
	}
	if effect != "" && !slices.Contains(r.effects, effect) {
		r.effects = append(r.effects, effect)
	}
}

const duplicatesStay = "duplicates are no longer merged"

// keepLists undoes each step at which a list of unknown elements loses its length, but for the calls
// that the recipe deals with itself.
func (r *route) keepLists(except []hclsyntax.Expression) {
	for i, hop := range r.Hops {
		if hop.Kind == value.Function && hop.Name == "length" {
			return // what follows is made of a number, and no longer of the list
		}
		if hop.Kind == value.Argument {
			r.retype(r.ModuleIn(hop.Dir), hop.Name, hop.Range)
		}
		if hop.Kind == value.Assumed && r.IsHint() {
			r.retype(r.ModuleIn(r.Target.Module.Dir), strings.TrimPrefix(r.Address, "var."), hop.Range)
		}
		if hop.Kind != value.Function || !r.Editable(hop.Range) || slices.Contains(r.changes, hop.Range) {
			continue
		}
		call, ok := r.ExprAt(hop.Range).(*hclsyntax.FunctionCallExpr)
		if !ok || slices.Contains(except, hclsyntax.Expression(call)) || len(call.Args) != 1 || call.ExpandFinal {
			continue
		}
		switch call.Name {
		case "compact":
			r.narrow(call)
		case "toset", "distinct":
			r.strip(call, duplicatesStay)
		case "sort":
			if r.isOnlyCounted(call, r.Hops[i+1:]) {
				r.strip(call, "")
			}
		}
	}
}

func (r *route) strip(call *hclsyntax.FunctionCallExpr, effect string) {
	r.edits, r.changes = append(r.edits, r.Unwrap(call, false)...), append(r.changes, call.Range())
	if call.Name == "toset" {
		r.listed = append(r.listed, call.Range())
	}
	r.note("leaving out "+call.Name, effect)
}

// isOnlyCounted reports whether the hops lead the whole of a list to length, within the module.
func (r *route) isOnlyCounted(list hclsyntax.Expression, hops []diag.Hop) bool {
	next := slices.IndexFunc(hops, func(hop diag.Hop) bool { return hop.Kind != value.Reference })
	if next < 0 {
		return false
	}
	length := syntax.CallOf(r.ExprAt(hops[next].Range), "length")
	return length != nil && r.Resolve(length.Args[0]) == list
}

// retype makes a list of a variable, or an attribute of one, that is a set. Its other readers still
// get a set.
func (r *route) retype(module *problem.Module, name string, at hcl.Range) {
	if module == nil {
		return
	}
	variable := module.Variables[name]
	if variable == nil || variable.TypeExpr == nil || !r.Editable(variable.TypeExpr.Range()) ||
		slices.Contains(r.retyped, variable) {
		return
	}
	uses, complete := r.Uses(module, "var", name)
	carrier := slices.IndexFunc(uses, func(use *hclsyntax.ScopeTraversalExpr) bool { return r.Carries(use) })
	if !complete || carrier < 0 {
		return
	}
	path := syntax.NamesOf(uses[carrier])
	ty := r.setIn(r.TypeSyntax(variable), path[2:])
	if ty == nil {
		return
	}
	edits := syntax.One(syntax.Replace(ty.NameRange, "list"))
	for _, use := range uses {
		names := syntax.NamesOf(use)
		shared := min(len(names), len(path))
		parent, _ := r.Outer(use)
		switch call, _ := parent.(*hclsyntax.FunctionCallExpr); {
		case !slices.Equal(names[:shared], path[:shared]) || r.Carries(use) || r.TestOn(use) != nil ||
			call != nil && call.Name == "toset":
		case len(names) < len(path):
			// The object is read whole, and there is no place to make the set again.
			return
		default:
			edits = append(edits, syntax.Surround(use, "toset(", ")")...)
		}
	}
	r.edits, r.changes, r.retyped = append(r.edits, edits...), append(r.changes, at), append(r.retyped, variable)
	r.listed = append(r.listed, at)
	action := "making " + strings.Join(path[1:], ".") + " a list"
	r.note(action, duplicatesStay)
	r.note(action, "the module's interface changes")
}

// setIn returns the set(...) that a type gives to a path of attributes, or nil.
func (r *route) setIn(ty hclsyntax.Expression, path []string) *hclsyntax.FunctionCallExpr {
	if optional := syntax.CallOf(ty, "optional"); optional != nil {
		ty = optional.Args[0]
	}
	if len(path) == 0 {
		return syntax.CallOf(ty, "set")
	}
	if object := syntax.CallOf(ty, "object"); object != nil {
		return r.setIn(r.Member(object.Args[0], path[:1]), path[1:])
	}
	return nil
}

// confined returns the edits, so that only the site sees them. A local that others read too stays as it is,
// and its edited text replaces the reference. It reports false if something else would still see a change.
func (r *route) confined() ([]source.Edit, bool) {
	if !r.keepLoopKeys() {
		return nil, false
	}
	var passed []hcl.Range
	for _, hop := range r.Hops {
		within := func(outer hcl.Range) bool { return syntax.Covers(outer, hop.Range) }
		switch {
		case slices.Contains(r.changes, hop.Range):
			passed = append(passed, hop.Range)
		case len(passed) == 0:
		case hop.Kind == value.Function && hop.Name == "length":
			return r.edits, true
		case hop.Kind == value.Output:
			if !r.HasOneCall(r.ModuleIn(hop.Dir)) {
				return nil, false
			}
		case hop.Kind == value.Reference && !slices.ContainsFunc(passed, within):
			reference, ok := r.ExprAt(hop.Range).(*hclsyntax.ScopeTraversalExpr)
			if !ok || !r.isShared(reference) {
				continue
			}
			if !r.copyLocal(reference, passed) {
				return nil, false
			}
			passed = []hcl.Range{hop.Range}
		}
	}
	return r.edits, true
}

// isShared reports whether the change to what a reference names would be seen elsewhere.
func (r *route) isShared(reference *hclsyntax.ScopeTraversalExpr) bool {
	names, module := syntax.NamesOf(reference), r.ModuleOf(reference)
	if len(names) < 2 || names[0] != "var" && names[0] != "local" && names[0] != "module" {
		return false
	}
	// A variable with a type converts a list as it did a set.
	variable := module.Variables[names[1]]
	if names[0] == "var" && variable != nil && variable.Type != cty.DynamicPseudoType && !r.rekeyed {
		return false
	}
	uses, complete := r.Uses(module, names[:2]...)
	return !complete || slices.ContainsFunc(uses, func(use *hclsyntax.ScopeTraversalExpr) bool {
		other := syntax.NamesOf(use)
		apart := len(other) > 2 && len(names) > 2 && other[2] != names[2]
		return !apart && !r.Carries(use) && r.TestOn(use) == nil && !r.IsInDependsOn(use)
	})
}

// copyLocal moves the edits of a local, which must hold all the changes so far, to a reference to it.
func (r *route) copyLocal(reference hclsyntax.Expression, passed []hcl.Range) bool {
	definition := r.Definition(reference)
	if definition == nil || slices.ContainsFunc(passed, func(at hcl.Range) bool {
		return !syntax.Covers(definition.Range(), at)
	}) {
		return false
	}
	// The block would index the old list by the new length, and a twin with the same keys would still fail.
	uses, _ := r.Uses(r.ModuleOf(reference), "local", syntax.LastName(reference))
	if slices.ContainsFunc(uses, func(use *hclsyntax.ScopeTraversalExpr) bool {
		argument, _ := r.StatementAround(use.Range()).(*hclsyntax.Attribute)
		isIndexed := slices.Contains(r.effects, duplicatesStay) && r.TopBlock(use) == r.TopBlock(reference) &&
			r.TopBlock(use).Type != "locals"
		return !r.Carries(use) && r.TestOn(use) == nil &&
			(isIndexed || argument != nil && argument.Name == "for_each" && r.rekeyed)
	}) {
		return false
	}
	var inside, outside []source.Edit
	for _, edit := range r.edits {
		if syntax.Covers(definition.Range(), edit.Range) {
			inside = append(inside, edit)
		} else {
			outside = append(outside, edit)
		}
	}
	edit := syntax.Replace(reference.Range(), r.Rewritten(definition, inside))
	if syntax.IsOperation(definition) {
		edit = r.Substitute(reference, edit.Text)
	}
	r.edits = slices.Concat(outside, syntax.One(edit))
	return true
}
