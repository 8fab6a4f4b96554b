package eval

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/funcs"
	"tfknown-ls/internal/analysis/value"
)

func (s *Scope) call(e *hclsyntax.FunctionCallExpr) *value.Value {
	if host := s.ev.World.host; host != nil && host.Has(e.Name) {
		return distribute(s.evalAll(e.Args), func(args []*value.Value) *value.Value {
			return host.Call(e.Name, args).WithMarks(value.Examine(args...).Marks & value.Private)
		})
	}
	name, builtin := funcs.Resolve(s.ev.Engine, e.Name)
	switch {
	case !builtin && !strings.HasPrefix(e.Name, "provider::"):
		return value.UnsureAt(e, value.UnknownFunction, fmt.Sprintf("%s %s has no function %s.", s.ev.Engine.Product.Title(), s.ev.Engine.Version(), e.Name))
	case !builtin:
		name = e.Name
	case (name == "try" || name == "can") && e.ExpandFinal:
		return value.UnsureAt(e, value.UnknownFunction, fmt.Sprintf("%s is called with an expanded argument.", name))
	case name == "try":
		return s.try(e, e.Args)
	case name == "can":
		return s.can(e)
	case name == "convert" && len(e.Args) == 2:
		ty, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(e.Args[1])
		if diagnostics.HasErrors() {
			return failure(e, value.FailedFunction, badArgument, "convert needs a type")
		}
		return s.Value(e.Args[0]).Each(func(v *value.Value) *value.Value {
			if v.Kind == value.Unknown {
				return v.WithView(cty.UnknownVal(ty.WithoutOptionalAttributesDeep()))
			}
			return s.in.convert(v, conversion{to: ty, defaults: defaults, step: s.in.Step(value.Function, e, name)}).WithMarks(value.Examine(v).Marks)
		})
	}

	return distribute(s.evalAll(e.Args), func(args []*value.Value) *value.Value {
		if e.ExpandFinal && len(args) > 0 {
			return s.callExpanded(e, name, args)
		}
		return s.callWith(e, name, args)
	})
}

// callExpanded handles f(a, list...).
func (s *Scope) callExpanded(e *hclsyntax.FunctionCallExpr, name string, args []*value.Value) *value.Value {
	last := args[len(args)-1].Expand()
	args = slices.Clone(args[:len(args)-1])
	switch {
	case last.IsNull():
		return nullFailure(last, e.Args[len(args)], "Invalid expanding argument value", "null cannot be expanded into arguments")
	case !last.Shape().Sequence() && last.Type() != cty.DynamicPseudoType:
		return failure(e, value.WrongType, "Invalid expanding argument value", "only a list can be expanded into arguments")
	case last.Kind == value.Unknown:
		return value.NewUnknown(cty.DynamicVal, last.Trail.Then(s.in.Step(value.Function, e, name)))
	case last.Kind == value.Unsure:
		return last.WithView(cty.DynamicVal)
	case last.Kind == value.Composite:
		for i := range last.Len() {
			args = append(args, last.Element(i))
		}
		return distribute(args, func(args []*value.Value) *value.Value { return s.callWith(e, name, args) }).WithInputs(last.Inputs)
	}
	// The arguments cannot be counted, so there may be none, or many like this one.
	s.ev.mayFail++
	_, element := last.AnyElement()
	one := distribute(append(args, element), func(args []*value.Value) *value.Value { return s.callWith(e, name, args) })
	return value.Join(last.Inputs, value.NewOpaque(cty.DynamicPseudoType, last.Inputs), one)
}

func (s *Scope) callWith(e *hclsyntax.FunctionCallExpr, name string, args []*value.Value) *value.Value {
	if funcs.NeedsFolder(name) || name == "templatestring" {
		s.ev.depends |= onRoot
	}
	if name == "templatefile" || name == "templatestring" {
		return s.render(e, name, args)
	}
	f, ok := s.ev.functions.Lookup(name)
	if !ok {
		return s.unmodelled(e, name, args)
	}
	c := &call{scope: s, expr: e, name: name, args: args, function: f}
	if v := c.keepingStructure(); v != nil {
		return v
	}
	return c.throughCty()
}

// call is a call of a built-in function with one form of each argument.
type call struct {
	scope    *Scope
	expr     *hclsyntax.FunctionCallExpr
	name     string
	args     []*value.Value
	function *funcs.Function
}

func (c *call) here() value.Step { return c.scope.in.Step(value.Function, c.expr, c.name) }

func (c *call) throughCty() *value.Value {
	op := &operation{step: c.here(), operands: c.expr.Args, run: c.function.Call, strict: c.strict, isInexact: c.isInexact}
	switch c.name {
	case "timestamp", "uuid", "bcrypt":
		origin := value.NewUnknown(cty.DynamicVal, value.Begin(c.scope.in.Step(value.Impure, c.expr, c.name)))
		return c.scope.ev.refined(origin, cty.UnknownVal(cty.String).RefineNotNull())
	case "compact", "distinct":
		if len(c.args) == 1 {
			c.args = []*value.Value{unknownIfAnyElementIs(c.args[0])}
		}
	case "yamldecode", "jsondecode", "file", "fileset":
		op.run, op.plain = c.cached(op.run), true
	}
	switch {
	case c.name == "coalesce":
		c.args = hinted(append(slices.Clip(c.args), value.UntypedNull)...)[:len(c.args)]
	case len(c.args) == 1 && (c.name == "yamldecode" || c.name == "jsondecode"):
		c.args = []*value.Value{c.args[0].Hinted(SampleDocument)}
	}
	v := c.scope.decide(op, c.args)
	if v.Kind == value.Opaque && !slices.Contains([]string{"nonsensitive", "issensitive", "ephemeralasnull", "lookup"}, c.name) {
		for _, arg := range c.args {
			if arg.IsOpen() {
				v = v.SelectedBy(arg) // the plan has the argument, so it takes none of the shortcuts that lose marks
			}
		}
	}
	switch {
	case v.Kind == value.Unknown && c.name == "regexall":
		// An opaque pattern hides the type of the matches, but never how many there are.
		return value.NewUnknown(v.Unmarked(), v.Trail).WithMarks(v.Marks).WithInputs(v.Inputs)
	case v.Kind == value.Opaque && strings.HasPrefix(c.name, "set"):
		return after(v, c.args...) // cty drops marks when it cannot tell an argument's type
	case v.Kind == value.Failed && funcs.ReadsFile(c.name) && len(c.args) == 1 && c.args[0].IsKnown(cty.String):
		fault := *v.Fault()
		if path := c.scope.ev.World.Absolute(c.args[0].Text()); c.scope.ev.World.isMissing(path) {
			fault = *missingFile(c.expr, c.name, path, c.args[0])
		}
		fault.Unread = c.scope.contentOf(c.expr, c.args[0]).Inputs.Only(value.FileContent)
		return value.NewFailed(&fault, c.args[0].Trail).WithMarks(v.Marks).WithInputs(v.Inputs)
	case v.Kind != value.Known && v.Kind != value.Opaque || len(c.args) == 0:
	case funcs.ReadsFile(c.name):
		if v.Kind == value.Opaque {
			v = v.WithInputs(c.unread(c.expr))
		}
		path := c.args[0]
		if len(c.args) == 2 && path.Text() != "" {
			path = path.WithView(cty.StringVal(path.Text() + "/" + c.args[1].Text())).SelectedBy(c.args[1])
		}
		if v.Kind == value.Known && v.Type() == cty.String && c.scope.holdsSecrets(path.Text()) {
			v = v.WithMarks(value.Private)
		}
		return v.Without(value.WorkingDir).SelectedBy(c.scope.contentOf(c.expr, path))
	case c.name == "basename" && v.Kind == value.Known && v.Text() != filepath.Base(c.scope.ev.World.dir):
		// Only the root's own folder can have another name in another checkout.
		return v.Without(value.WorkingDir)
	case slices.Contains([]string{"coalesce", "replace", "trimprefix"}, c.name) && v.IsKnown(cty.String) && c.cutsOffWorkingDir(v):
		return v.Without(value.WorkingDir)
	case c.name == "abspath" && !strings.HasPrefix(c.args[0].Text(), "/"),
		c.name == "pathexpand" && strings.HasPrefix(c.args[0].Text(), "~"):
		if c.args[0].Kind == value.Known {
			return v.WithInputs(c.scope.workingDir(c.name+"()", c.expr))
		}
	}
	return v
}

// cutsOffWorkingDir reports whether a call removes the root's folder from a path, as basename(abspath("a.zip"))
// does.
func (c *call) cutsOffWorkingDir(result *value.Value) bool {
	root := filepath.ToSlash(c.scope.ev.World.dir)
	return slices.ContainsFunc(c.args, func(arg *value.Value) bool { return strings.HasPrefix(arg.Text(), root) }) &&
		!strings.Contains(result.Text(), filepath.Base(root))
}

// isInexact reports whether the engine may get a better result than we do, because it knows an unknown argument's
// type or length. Few functions look into an unknown string, but any may use those of a collection.
func (c *call) isInexact(args []*value.Value, survey *value.Survey) bool {
	switch c.name {
	case "format", "formatlist":
		return len(args) > 0 && args[0].Kind != value.Known || survey.InexactByInput && c.name == "formatlist"
	case "length", "startswith", "contains", "index", "coalesce", "jsonencode", "lookup", "element", "one":
		// The start of an encoded collection does not depend on what is in it.
		return anyInexact(args, survey) && (c.name != "jsonencode" || args[0].Kind == value.Unknown)
	}
	return slices.ContainsFunc(args, func(v *value.Value) bool { return v.InexactType && v.Kind == value.Unknown && v.Type() != cty.String })
}

// strict reports whether an unknown argument makes the result unknown, whatever the opaque arguments are.
func (c *call) strict(args []*value.Value, result cty.Type) bool {
	switch c.name {
	case "coalesce":
		first := slices.IndexFunc(args, func(v *value.Value) bool { return !v.IsNull() && !v.IsEmptyString() })
		return first >= 0 && args[first].Kind == value.Unknown
	case "lookup", "element", "keys", "values", "zipmap", "slice", "one", "reverse", "sort", "toset", "tolist", "tomap":
		return args[0].Kind == value.Unknown
	case "merge", "concat":
		return slices.ContainsFunc(args, func(v *value.Value) bool { return v.Kind == value.Unknown })
	case "compact", "distinct", "split", "range", "regex", "regexall", "cidrsubnets", "transpose",
		"jsondecode", "yamldecode", "csvdecode", "fileset", "fileexists", "strcontains", "endswith":
		return true
	case "index":
		return false
	}
	return result == cty.String || result == cty.Number
}

// unmodelled calls a function that we cannot run, such as a provider's. The plan can, and gets a
// known result unless it passes something unknown.
func (s *Scope) unmodelled(e *hclsyntax.FunctionCallExpr, name string, args []*value.Value) *value.Value {
	s.ev.mayFail++
	survey := value.Examine(args...)
	opaque := s.ev.builtIn(value.Fixed, name+"()", e, cty.DynamicPseudoType).WithInputs(survey.Inputs)
	v := value.OrUnknown(survey, opaque, s.in.Step(value.Function, e, name))
	if v.Kind == value.Unknown {
		v = v.WithInexactType()
	} else if survey.Marked != nil && strings.HasPrefix(name, "provider::") {
		v = v.SelectedBy(survey.Marked.Via(s.in.Step(value.Function, e, name)))
	}
	return v.WithMarks(survey.Marks & value.Private)
}
