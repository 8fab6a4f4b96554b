package report

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
)

// fingerprint stands for the code at a finding's range and sink, however it is laid out.
func (f *Files) fingerprint(finding diag.Finding) string {
	return digest(withoutLayout(f.slice(finding.Anchor())), withoutLayout(f.slice(finding.Sink)))
}

// textFingerprint stands for the same text with only its white space removed. Stored baselines and
// SARIF results hold it. For most code on one line the two fingerprints are equal.
func (f *Files) textFingerprint(finding diag.Finding) string {
	return digest(withoutSpace(f.slice(finding.Anchor())), withoutSpace(f.slice(finding.Sink)))
}

func (f *Files) slice(where hcl.Range) []byte { return f.text(where.Filename).Slice(where) }

func withoutSpace(text []byte) string { return strings.Join(strings.Fields(string(text)), "") }

// withoutLayout drops what comes and goes when code is spread over lines: white space, comments,
// the commas of objects, trailing commas, and parentheses other than those of calls.
func withoutLayout(code []byte) string {
	tokens, _ := hclsyntax.LexExpression(code, "", hcl.InitialPos) // broken code has tokens too
	tokens = slices.DeleteFunc(tokens, func(token hclsyntax.Token) bool {
		return token.Type == hclsyntax.TokenComment || token.Type == hclsyntax.TokenNewline
	})
	type bracket struct{ isObject, isDropped bool }
	open := []bracket{{}}
	var kept []byte
	for i, token := range tokens {
		inner, isDropped := open[len(open)-1], false
		switch token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrace, hclsyntax.TokenOBrack:
			isDropped = token.Type == hclsyntax.TokenOParen && (i == 0 || !isFunctionName(tokens[i-1], token))
			open = append(open, bracket{token.Type == hclsyntax.TokenOBrace, isDropped})
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrace, hclsyntax.TokenCBrack:
			isDropped, open = inner.isDropped, open[:max(1, len(open)-1)]
		case hclsyntax.TokenComma:
			next := tokens[i+1].Type // the last token is the end of the file
			isDropped = inner.isObject || next == hclsyntax.TokenCParen || next == hclsyntax.TokenCBrack
		}
		if !isDropped {
			kept = append(kept, token.Bytes...)
		}
	}
	return withoutSpace(kept)
}

func isFunctionName(name, parenthesis hclsyntax.Token) bool {
	return name.Type == hclsyntax.TokenIdent && name.Range.End.Line == parenthesis.Range.Start.Line &&
		!slices.Contains([]string{"if", "in"}, string(name.Bytes))
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
