package terragrunt

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxCandidates bounds the values of a source that are followed, and maxSourceDepth the nesting.
const maxCandidates, maxSourceDepth = 8, 8

// Source is the argument that names the unit's module.
type Source struct {
	// Range is unset if the unit has none, and so runs in its own folder.
	Range hcl.Range
	// Candidates has the values that are in sight, the likeliest first. Ending is the text that it
	// ends with, as far as that is in sight.
	Candidates []string
	Ending     string
}

// Source finds terraform.source.
func (u *Unit) Source() Source {
	for _, block := range slices.Backward(u.top.blocks("terraform")) {
		if attribute := block.Attributes["source"]; attribute != nil {
			return block.file.source(attribute)
		}
	}
	return Source{}
}

func (f *file) source(attribute *hclsyntax.Attribute) Source {
	if _, inSight := text(f.evaluate(attribute.Expr)); !inSight {
		f = f.withDefaults()
	}
	source := Source{Range: attribute.Range(), Candidates: f.candidates(attribute.Expr, maxSourceDepth)}
	if len(source.Candidates) > 0 {
		source.Ending = source.Candidates[0]
	} else if template, ok := attribute.Expr.(*hclsyntax.TemplateExpr); ok && len(template.Parts) > 0 {
		source.Ending, _ = text(f.evaluate(template.Parts[len(template.Parts)-1]))
	}
	return source
}

// withDefaults returns the file as it is where get_env and feature flags keep their defaults.
func (f *file) withDefaults() *file {
	if f.Exact {
		return f
	}
	reader := *f.Reader
	reader.Exact = true
	twin := (&Unit{Reader: &reader, Location: f.Location, opened: map[string]*configuration{}}).open(f.own.path, f.dir)
	for _, included := range twin.includes {
		if included.path == f.path {
			return included.file
		}
	}
	return twin.own
}

// candidates lists the strings that an expression can be, with both branches of a condition that is out of sight.
func (f *file) candidates(expr hclsyntax.Expression, depth int) []string {
	if certain, inSight := text(f.evaluate(expr)); inSight {
		return []string{certain}
	} else if depth == 0 {
		return nil
	}
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return f.candidates(e.Expression, depth-1)
	case *hclsyntax.TemplateWrapExpr:
		return f.candidates(e.Wrapped, depth-1)
	case *hclsyntax.ConditionalExpr:
		switch condition := f.evaluate(e.Condition); {
		case is(condition, cty.True):
			return f.candidates(e.TrueResult, depth-1)
		case is(condition, cty.False):
			return f.candidates(e.FalseResult, depth-1)
		}
		return slices.Concat(f.candidates(e.TrueResult, depth-1), f.candidates(e.FalseResult, depth-1))
	case *hclsyntax.TemplateExpr:
		joined := []string{""}
		for _, part := range e.Parts {
			var longer []string
			for _, next := range f.candidates(part, depth-1) {
				for _, start := range joined {
					longer = append(longer, start+next)
				}
			}
			if joined = longer[:min(len(longer), maxCandidates)]; len(joined) == 0 {
				break
			}
		}
		return joined
	}
	if local := f.localOf(expr); local != nil {
		return f.candidates(local.Expr, depth-1)
	}
	return nil
}
