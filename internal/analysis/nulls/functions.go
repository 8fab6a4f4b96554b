package nulls

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// behaviour is what a function does with nulls. The zero value breaks on any, and returns none.
type behaviour struct {
	takes  tolerance
	result func(first, all Holds) Holds
}

// tolerance says where in its arguments a function takes a null.
type tolerance uint8

const (
	inside tolerance = iota + 1
	all
)

func same(_, all Holds) Holds     { return all }
func present(_, all Holds) Holds  { return all.notNull() }
func picked(first, _ Holds) Holds { return first.element() }

// somewhere is for functions that move elements to other levels.
func somewhere(_, h Holds) Holds {
	if h.nulls.hasInside() {
		return h.plain().with(anywhereInside)
	}
	return h.plain()
}

// flattened keeps the attributes of the objects in nested lists apart.
func flattened(first, _ Holds) Holds {
	var leaves *tree
	for t := first.nulls; t != nil && t.rest != nil; t = t.rest {
		if t.rest == anywhere {
			return somewhere(first, first)
		}
		leaves = leaves.or(newTree(t.rest.null, t.rest.named, nil))
	}
	return first.plain().with(leaves).collection()
}

func listed(first, _ Holds) Holds { return first.element().collection() }

// decoded is a document. One that is out of sight merely could hold a null.
func decoded(_, h Holds) Holds {
	if h.open {
		return h.plain()
	}
	return h.plain().with(anywhere)
}

var behaviours = map[string]behaviour{
	"tobool": {all, same}, "tonumber": {all, same}, "tostring": {all, same}, "tolist": {all, same}, "toset": {all, same}, "tomap": {all, same},
	"nonsensitive": {all, same}, "convert": {all, same}, "issensitive": {takes: all}, "jsonencode": {takes: all}, "yamlencode": {takes: all},
	"merge": {all, present}, "coalesce": {all, present}, "coalescelist": {all, present},
	"sensitive":       {all, func(_, h Holds) Holds { return h.or(Holds{marked: true}) }},
	"ephemeralasnull": {all, decoded},

	"length": {takes: inside}, "keys": {takes: inside}, "contains": {takes: inside}, "compact": {takes: inside},
	"alltrue": {takes: inside}, "anytrue": {takes: inside}, "index": {takes: inside},
	"concat": {inside, present}, "distinct": {inside, present}, "reverse": {inside, present}, "slice": {inside, present}, "values": {inside, listed},
	"setunion": {inside, present}, "setintersection": {inside, present}, "setsubtract": {inside, present},
	"element": {inside, picked}, "lookup": {takes: inside},
	"one": {inside, func(first, _ Holds) Holds { return first.element().with(null) }},

	"flatten": {result: flattened}, "zipmap": {result: somewhere}, "setproduct": {result: somewhere},
	"chunklist": {result: somewhere}, "matchkeys": {result: somewhere},
	"jsondecode": {result: decoded}, "yamldecode": {result: decoded},
	// A group that takes no part in a match is null.
	"regex": {result: func(_, h Holds) Holds { return h.plain().with(null).collection() }},
}

func (s *scope) call(e *hclsyntax.FunctionCallExpr) Holds {
	name := strings.TrimPrefix(e.Name, "core::")
	if name == "try" || name == "can" {
		return s.attempt(name, e.Args)
	}
	b := behaviours[name]
	var first, args, fallback Holds
	allNull := true
	for i, arg := range e.Args {
		h := s.holds(arg)
		if e.ExpandFinal && i == len(e.Args)-1 {
			h = s.needed(h).element()
		}
		if name == "lookup" && i == 2 {
			fallback = h
			continue
		}
		if args = args.or(h); i == 0 {
			first = h
		}
		allNull = allNull && (h.Null() || !isText(arg))
	}
	s.breaks = s.breaks || args.Null() && b.takes < all || meetsInside(name, args.nulls) && b.takes < inside ||
		name == "coalesce" && args.Null() && allNull
	if name == "lookup" && len(e.Args) > 1 {
		return first.attribute(writtenName(e.Args[1])).or(fallback).or(args.plain())
	}
	if b.result == nil {
		return args.plain()
	}
	return b.result(first, args)
}

// meetsInside reports whether a function may meet a null inside an argument. Most go through the
// elements of lists and maps, and leave the attributes of objects alone.
func meetsInside(function string, t *tree) bool {
	if strings.HasPrefix(function, "template") || function == "transpose" {
		return t.hasInside()
	}
	for ; t != nil && t.rest != nil; t = t.rest {
		if t.rest.null {
			return true
		}
	}
	return false
}

// isText reports whether an expression is written out, and is not an empty string.
func isText(expr hclsyntax.Expression) bool {
	switch e := expr.(type) {
	case *hclsyntax.TemplateExpr:
		return !e.IsStringLiteral() || !e.Parts[0].Range().Empty()
	case *hclsyntax.LiteralValueExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
		return true
	}
	return false
}

// attempt follows try and can, which catch the errors of all but the last argument of try.
func (s *scope) attempt(name string, args []hclsyntax.Expression) (h Holds) {
	before := s.breaks
	for _, arg := range args {
		s.breaks = before
		h = h.or(s.holds(arg))
	}
	if name == "can" {
		s.breaks = before
		return h.scalar()
	}
	return h
}
