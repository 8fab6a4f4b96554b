package plan

import (
	"path/filepath"
	"regexp"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

func hasBlankDefault(variable *config.Variable) bool {
	return variable.Default != nil && isBlank(variable.Default)
}

func isBlank(expr hclsyntax.Expression) bool {
	v, diagnostics := expr.Value(nil)
	return !diagnostics.HasErrors() && (v.IsNull() || v.RawEquals(cty.StringVal("")) || v.CanIterateElements() && v.LengthInt() == 0)
}

// placeholder matches the text that a reader or a pipeline is meant to replace: <name>, __NAME__,
// #{name}#, {{ name }}, $(name), your_name, and ${name} written with a doubled dollar sign.
var placeholder = regexp.MustCompile(`(?i)<[\w .-]+>|__[\w.-]+__|#\{.+\}|\{\{.+\}\}|\$[({].+[)}]|\byour[ _-]|change.?me|replace.?me`)

// IsPlaceholder reports whether some of a text is meant to be replaced.
func IsPlaceholder(text string) bool { return placeholder.MatchString(text) }

// fileToCopy matches the name of a var file that is meant to be copied and filled in, such as terraform.sample.tfvars.
var fileToCopy = regexp.MustCompile(`(?i)(^|[._-])(sample|example|template)[._-]`)

// holdsPlaceholder looks at the strings in a value of a var file, which may be nil. In a file to copy, a blank is one too.
func holdsPlaceholder(expr hclsyntax.Expression) (found bool) {
	if expr != nil && fileToCopy.MatchString(filepath.Base(expr.Range().Filename)) && isBlank(expr) {
		return true
	}
	if literal, ok := expr.(*hclsyntax.LiteralValueExpr); ok {
		return IsPlaceholder(value.Of(literal.Val).Text())
	}
	config.EachOperand(expr, func(operand hclsyntax.Expression) { found = found || holdsPlaceholder(operand) })
	return found
}
