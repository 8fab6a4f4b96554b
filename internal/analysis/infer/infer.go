// Package infer finds the values that a root's code names for terraform.workspace or for a required
// variable. Each is an inferred environment. Here the workspaces are app-dev and app-prod:
//
//	locals {
//	  stage    = trimprefix(terraform.workspace, "app-")
//	  settings = { dev = { size = 1 }, prod = { size = 3 } }[local.stage]
//	}
package infer

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/graph"
	"tfknown-ls/internal/analysis/plan"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// Workspace stands for terraform.workspace where the name of a variable is expected.
const Workspace = value.Workspace

// Names is what the code of one root says about its workspace and its required variables.
type Names struct {
	target *plan.Target
	// plan evaluates constants, with the workspace out of sight.
	plan *plan.Plan
	// subjects is keyed by the name of the variable, or Workspace.
	subjects map[string]*subject
	// locals has what each local is cut from, or nil, once that is known.
	locals map[placedLocal]*cut
	splits []*split
	// paths has the argument of each function that reads a file.
	paths []placedExpr
}

type placedLocal struct {
	node *graph.Node
	name string
}

type placedExpr struct {
	node *graph.Node
	expr hclsyntax.Expression
}

// Of reads the code of a root. It looks for values of the workspace and of the given variables.
func Of(target *plan.Target, variables []string) *Names {
	n := &Names{target: target, subjects: map[string]*subject{}, locals: map[placedLocal]*cut{}}
	n.plan = n.planWith(func(*plan.Target) {})
	for _, name := range append(slices.Clip(variables), Workspace) {
		n.subjects[name] = newSubject(name)
	}
	n.scanModule(n.plan.World.Root)
	n.pickFiles()
	for _, split := range slices.Backward(n.splits) {
		split.join()
	}
	return n
}

// Values lists, by name, the values that the code names for a variable or the Workspace.
func (n *Names) Values(subject string) []Value { return n.subjects[subject].values() }

// planWith prepares a plan in which nothing exists and the workspace is out of sight, unless an edit says otherwise.
func (n *Names) planWith(edit func(*plan.Target)) *plan.Plan {
	target := *n.target
	target.Workspace, target.State, target.Base = "", nil, nil
	edit(&target)
	return plan.New(context.Background(), &target)
}

// evaluate works out an expression in the first instance of a module. It returns nil if there is none.
func evaluate(p *plan.Plan, node *graph.Node, expr hclsyntax.Expression) *value.Value {
	if instances := p.Next.Instances(node); len(instances) > 0 {
		return instances[0].Evaluate(expr)
	}
	return nil
}

// constant returns the value of an expression if it is known and may be shown, or else cty.NilVal.
func (n *Names) constant(node *graph.Node, expr hclsyntax.Expression) cty.Value {
	return shown(evaluate(n.plan, node, expr))
}

func shown(v *value.Value) cty.Value {
	if v == nil || v.Kind != value.Known || v.IsNull() || v.Marks != 0 {
		return cty.NilVal
	}
	return v.Unmarked()
}

func (n *Names) text(node *graph.Node, expr hclsyntax.Expression) (string, bool) {
	if v := n.constant(node, expr); v.Type() == cty.String {
		return v.AsString(), true
	}
	return "", false
}

func (n *Names) number(node *graph.Node, expr hclsyntax.Expression) (int, bool) {
	if v := n.constant(node, expr); v.Type() == cty.Number {
		number, _ := v.AsBigFloat().Int64()
		return int(number), true
	}
	return 0, false
}

// collection returns a map or a list whose keys are known and may be shown, or else nil.
func (n *Names) collection(node *graph.Node, expr hclsyntax.Expression) *value.Value {
	v := evaluate(n.plan, node, expr)
	if v == nil || v.Marks != 0 {
		return nil
	}
	if v = v.Expand(); v.Kind != value.Composite {
		return nil
	}
	return v
}

// scanModule looks for names in a module and in the user's own modules that it calls. Only the workspace
// is followed into those: what a shared module accepts for a variable says nothing of what one root passes.
func (n *Names) scanModule(node *graph.Node) {
	for _, found := range expressionsOf(node.Module) {
		_ = hclsyntax.VisitAll(found.expr, func(syntax hclsyntax.Node) hcl.Diagnostics {
			n.scanExpression(node, syntax, found.isValidation)
			return nil
		})
	}
	for _, block := range node.Module.Blocks {
		if block.Kind == config.Call && config.IsLocalSource(block.Source) {
			if child := node.Child(block); child.Module != nil && n.getsWorkspace(child) {
				n.scanModule(child)
			}
		}
	}
}

// getsWorkspace reports whether a called module is passed the workspace or reads it, or may call one that does.
func (n *Names) getsWorkspace(child *graph.Node) bool {
	for _, argument := range child.Call.Body.Attributes {
		if passed := n.cutOf(child.Parent, argument.Expr); passed != nil && passed.subject.name == Workspace {
			return true
		}
	}
	for _, file := range child.Module.Files {
		if MentionsWorkspace(file.Text) {
			return true
		}
	}
	return slices.ContainsFunc(child.Module.Blocks, func(block *config.Block) bool {
		grandchild := block.Kind == config.Call && config.IsLocalSource(block.Source)
		return grandchild && child.Child(block).Module != nil && n.getsWorkspace(child.Child(block))
	})
}

// scanExpression notes the values that one expression names.
func (n *Names) scanExpression(node *graph.Node, syntax hclsyntax.Node, isValidation bool) {
	// Code compares a variable with all kinds of text. Only its validation lists what it may be.
	tested := func(expr hclsyntax.Expression) *cut {
		if found := n.cutOf(node, expr); found != nil && (isValidation || found.subject.name == Workspace) {
			return found
		}
		return nil
	}
	switch e := syntax.(type) {
	case *hclsyntax.IndexExpr:
		n.nameKeys(n.cutOf(node, e.Key), node, e.Collection)
	case *hclsyntax.BinaryOpExpr:
		if e.Op == hclsyntax.OpEqual || e.Op == hclsyntax.OpNotEqual {
			n.nameText(tested(e.LHS), node, e.RHS, "%")
			n.nameText(tested(e.RHS), node, e.LHS, "%")
		}
	case *hclsyntax.FunctionCallExpr:
		switch name, args := e.Name, e.Args; {
		case picksFile(e):
			n.paths = append(n.paths, placedExpr{node, args[0]})
		case len(args) < 2:
		case name == "trimprefix":
			n.cutOf(node, e) // this notes the prefix, whatever becomes of the rest
		case name == "lookup":
			n.nameKeys(n.cutOf(node, args[1]), node, args[0])
		case name == "contains":
			n.nameElements(tested(args[1]), node, args[0])
		case name == "regex" || name == "regexall":
			n.nameAlternatives(tested(args[1]), node, args[0])
		case name == "startswith" && !isValidation:
			n.nameText(tested(args[0]), node, args[1], "%"+anyText)
		case name == "endswith" && !isValidation:
			n.nameText(tested(args[0]), node, args[1], anyText+"%")
		}
	}
}

func picksFile(call *hclsyntax.FunctionCallExpr) bool {
	return len(call.Args) > 0 && slices.Contains([]string{"file", "templatefile", "fileexists"}, call.Name)
}

// nameText names a text, which takes the place of the % in a pattern. Like those below, it takes nil for a cut.
func (n *Names) nameText(of *cut, node *graph.Node, expr hclsyntax.Expression, pattern string) {
	if of == nil {
		return
	}
	if text, isKnown := n.text(node, expr); isKnown && text != "" {
		of.name(strings.Replace(pattern, "%", text, 1))
	}
}

func (n *Names) nameKeys(of *cut, node *graph.Node, expr hclsyntax.Expression) {
	if of == nil {
		return
	}
	if indexed := n.collection(node, expr); indexed != nil && indexed.Shape().Keyed() {
		for _, key := range indexed.Keys() {
			of.name(key)
		}
	}
}

func (n *Names) nameElements(of *cut, node *graph.Node, expr hclsyntax.Expression) {
	if of == nil {
		return
	}
	if list := n.collection(node, expr); list != nil {
		for i := range list.Len() {
			if element := shown(list.Element(i)); element.Type() == cty.String {
				of.name(element.AsString())
			}
		}
	}
}

// wordList matches a regular expression that only lists words, such as ^(dev|prod)$.
var wordList = regexp.MustCompile(`^\^?\(?(?:\?:)?(\^?[\w-]+\$?(?:\|\^?[\w-]+\$?)+)\)?\$?$`)

func (n *Names) nameAlternatives(of *cut, node *graph.Node, expr hclsyntax.Expression) {
	if of == nil {
		return
	}
	pattern, _ := n.text(node, expr)
	if match := wordList.FindStringSubmatch(pattern); match != nil && strings.HasPrefix(pattern, "^") {
		for word := range strings.SplitSeq(match[1], "|") {
			of.name(strings.Trim(word, "^$"))
		}
	}
}

// pickFiles names the files that a path such as "config/${var.stage}.yml" can pick. It leaves out
// those that the code also reads by a fixed path, such as config/defaults.yml.
func (n *Names) pickFiles() {
	var picks []*cut
	var others []placedExpr
	for _, read := range n.paths {
		if found := n.cutOf(read.node, read.expr); found != nil && found.prefix+found.suffix != "" {
			picks = append(picks, found)
		} else {
			others = append(others, read)
		}
	}
	if len(picks) == 0 {
		return
	}
	isFixed := map[string]bool{}
	for _, read := range others {
		if written, isKnown := n.text(read.node, read.expr); isKnown {
			isFixed[n.plan.World.Absolute(written)] = true
		}
	}
	for _, pick := range picks {
		dir, start := path.Split(pick.prefix)
		// What cannot be listed names nothing.
		matches, _ := n.target.Sources.Glob(n.plan.World.Absolute(dir), start+"*"+pick.suffix)
		for _, match := range matches {
			if !isFixed[n.plan.World.Absolute(dir+match)] {
				pick.name(dir + match)
			}
		}
	}
}

// expression is one that a plan evaluates.
type expression struct {
	expr hclsyntax.Expression
	// block is the one whose instances each evaluate it, or nil.
	block *config.Block
	// isOptional means that a plan may pass it by though the block has instances, as in a dynamic block.
	isOptional   bool
	isValidation bool
}

func expressionsOf(module *config.Module) []expression {
	var all []expression
	var addBody func(block *config.Block, body *hclsyntax.Body, isOptional bool)
	addBody = func(block *config.Block, body *hclsyntax.Body, isOptional bool) {
		for _, attribute := range body.Attributes {
			all = append(all, expression{expr: attribute.Expr, block: block, isOptional: isOptional})
		}
		for _, nested := range body.Blocks {
			addBody(block, nested.Body, isOptional || nested.Type == "content")
		}
	}
	for _, block := range slices.Concat(module.Blocks, module.Standalone) {
		for _, repetition := range graph.RepetitionSyntax(block) {
			all = append(all, expression{expr: repetition.(hclsyntax.Expression)})
		}
		for _, condition := range block.Conditions {
			all = append(all, expression{expr: condition.Test, isOptional: true})
		}
		if block.Body != nil {
			addBody(block, block.Body, block.Kind == config.Check)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(module.Locals)) {
		all = append(all, expression{expr: module.Locals[name].Expr})
	}
	for _, output := range module.Outputs {
		all = append(all, expression{expr: output.Expr})
	}
	for _, variable := range module.Variables {
		for _, validation := range variable.Validations {
			all = append(all, expression{expr: validation.Test, isValidation: true, isOptional: true})
		}
	}
	return slices.DeleteFunc(all, func(found expression) bool { return found.expr == nil })
}
