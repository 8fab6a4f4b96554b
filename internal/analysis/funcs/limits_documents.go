package funcs

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"
)

// The limits in this file size up a document before cty decodes it, which it does recursively and with no bound.

func limitCSV(args []cty.Value) error {
	text, _ := knownString(args[0])
	return size{strings.Count(text, ",") + strings.Count(text, "\n"), len(text)}.check()
}

func limitJSON(args []cty.Value) error {
	text, _ := knownString(args[0])
	total, depth := size{bytes: len(text)}, 0
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for total.check() == nil {
		token, err := decoder.Token()
		if err != nil {
			break
		}
		switch token {
		case json.Delim('}'), json.Delim(']'):
			depth--
			continue
		case json.Delim('{'), json.Delim('['):
			if depth++; depth > maxDepth {
				return tooLarge(maxDepth, "levels of nesting")
			}
			// cty reads the text again for each level.
			if depth*len(text) > 4*maxBytes {
				return tooLarge(4*maxBytes, "bytes times levels of nesting")
			}
		}
		if number, ok := token.(json.Number); ok {
			if err := limitNumeral(string(number)); err != nil {
				return err
			}
		}
		total.elements++
	}
	return total.check()
}

func limitYAML(args []cty.Value) error {
	text, _ := knownString(args[0])
	// Nearly every node follows one of these, so they bound the tree before it is built.
	separators := 0
	for _, separator := range []string{",", "\n", "[", "{", "- ", "? "} {
		separators += strings.Count(text, separator)
	}
	if err := (size{separators / 2, len(text)}).check(); err != nil {
		return err
	}
	if !strings.Contains(text, "&") && isShallow(text) && !longNumber().MatchString(text) {
		return nil // without an anchor nothing expands, so the cost of a second parse is spared
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		// cty would build all that comes before the fault, so only a text that cannot expand is left to it.
		if strings.Contains(err.Error(), "exceeded max depth") {
			return tooLarge(maxDepth, "levels of nesting")
		}
		const maxAliases = 8
		if strings.Contains(text, "&") && strings.Count(text, "*") > maxAliases {
			return tooLarge(maxAliases, "aliases in a malformed document")
		}
		return nil
	}
	return new(size).addYAML(&document, 0)
}

// longNumber matches whatever could be a number that is over the limit.
var longNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[eEpP][-+]?[0-9_]{3}|[0-9_]{64}`) })

// isShallow tells without parsing that a YAML text is nested less than maxDepth. Each level needs a
// bracket, or one more column of spaces and dashes at the start of a line.
func isShallow(text string) bool {
	columns := 0
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		columns = max(columns, len(line)-len(strings.TrimLeft(line, " -?:\t")))
	}
	return columns+2*(strings.Count(text, "[")+strings.Count(text, "{")) < maxDepth-2
}

// addYAML counts a node with its aliases expanded.
func (s *size) addYAML(node *yaml.Node, depth int) error {
	if node.Alias != nil {
		node = node.Alias
	}
	if depth > maxDepth {
		return tooLarge(maxDepth, "levels of nesting")
	}
	s.elements++
	s.bytes += len(node.Value)
	if node.Style == 0 || node.ShortTag() != "!!str" {
		if err := limitNumeral(node.Value); err != nil {
			return err
		}
	}
	for _, child := range node.Content {
		if err := s.addYAML(child, depth+1); err != nil {
			return err
		}
	}
	return s.check()
}

// limitTfvars keeps out what would overflow the parser's stack or take long to evaluate.
func limitTfvars(source []byte) error {
	const maxSource, maxOperators, maxLoops, maxLoopTokens = 1 << 20, 1000, 2, 500
	if len(source) > maxSource {
		return tooLarge(maxSource, "bytes")
	}
	tokens, _ := hclsyntax.LexConfig(source, "", hcl.InitialPos)
	var depth, operators, loops int
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			depth = max(0, depth-1)
		case hclsyntax.TokenTemplateControl:
			depth++
			operators++
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenStar, hclsyntax.TokenSlash:
			operators++
		case hclsyntax.TokenNumberLit:
			if err := limitNumeral(string(token.Bytes)); err != nil {
				return err
			}
		case hclsyntax.TokenIdent:
			if string(token.Bytes) == "for" && tokens[i+1].Type != hclsyntax.TokenEqual {
				loops++
			}
		}
		if depth > maxDepth {
			return tooLarge(maxDepth, "levels of nesting")
		}
	}
	switch {
	case operators > maxOperators:
		return tooLarge(maxOperators, "operators")
	case loops > maxLoops || loops > 0 && len(tokens) > maxLoopTokens:
		return tooLarge(maxLoops, "for expressions, in a short text")
	}
	return size{elements: len(tokens) / 2}.check()
}
