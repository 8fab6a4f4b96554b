package funcs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"go.yaml.in/yaml/v3"

	"tfknown-ls/internal/analysis/dialect"
)

// DocumentFormat names the format that a function decodes, or is empty.
func DocumentFormat(function string) string {
	switch function {
	case "jsondecode":
		return "JSON"
	case "yamldecode":
		return "YAML"
	case "csvdecode":
		return "CSV"
	}
	return ""
}

var lineInError = regexp.MustCompile(`\bon line (\d+)`)

// ErrorLine returns the line at which a function failed to decode a text, or zero.
func ErrorLine(function, text string, err error) int {
	if function == "jsondecode" {
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(any))); ok {
			return 1 + strings.Count(strings.TrimRight(text[:syntax.Offset], "\n"), "\n")
		}
	} else if match := lineInError.FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1])
		return line
	}
	return 0
}

func jsonEncode(engine dialect.Engine) function.Function {
	return withoutRefinements(engine, stdlib.JSONEncodeFunc)
}

func jsonDecode(engine dialect.Engine) function.Function {
	if strictJSONKeys.in(engine) {
		return stdlib.JSONDecodeFunc
	}
	return rewriting(stdlib.JSONDecodeFunc, 0, func(text string) (string, error) {
		// Decoding and encoding again keeps only the last of a repeated key.
		var document any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if !json.Valid([]byte(text)) || decoder.Decode(&document) != nil {
			return text, nil //nolint:nilerr // The function itself reports what is wrong.
		}
		encoded, err := json.Marshal(document)
		return string(encoded), err
	})
}

// yamlDecode is the newest YAML library, with two habits of older ones: 1_000 is a number, and
// <<: [*a, *b] is refused.
func yamlDecode(engine dialect.Engine) function.Function {
	groupedDigits := regexp.MustCompile(`^[-+]?[0-9]+(_[0-9]+)+$`)
	mayGroupDigits := regexp.MustCompile(`[0-9]_[0-9]`)
	lenient := !strictYAMLIntegers.in(engine)
	return rewriting(ctyyaml.YAMLDecodeFunc, 0, func(text string) (string, error) {
		var document yaml.Node
		affected := strings.Contains(text, "<<") || lenient && mayGroupDigits.MatchString(text)
		if !affected || yaml.Unmarshal([]byte(text), &document) != nil {
			return text, nil //nolint:nilerr // The function itself reports what is wrong.
		}
		var lines [][]rune
		for line := range strings.Lines(text) {
			lines = append(lines, []rune(line))
		}
		for pending := []*yaml.Node{&document}; len(pending) > 0; pending = append(pending[1:], pending[0].Content...) {
			node := pending[0]
			if mergesSequence(node) && !yamlMergesLists.in(engine) {
				return "", errors.New("only a mapping can be merged into a mapping")
			}
			if lenient && node.Style == 0 && groupedDigits.MatchString(node.Value) && node.Line <= len(lines) {
				ungroup(lines[node.Line-1], node)
			}
		}
		return string(slices.Concat(lines...)), nil
	})
}

// ungroup rewrites a node such as 1_000 in its line as 1000. Padding keeps the columns of the nodes that follow.
func ungroup(line []rune, node *yaml.Node) {
	rest := line[min(node.Column-1, len(line)):]
	if strings.HasPrefix(string(rest[:min(len(rest), len(node.Value))]), node.Value) {
		copy(rest, []rune(fmt.Sprintf("%-*s", len(node.Value), strings.ReplaceAll(node.Value, "_", ""))))
	}
}

func mergesSequence(node *yaml.Node) bool {
	if node.Kind != yaml.MappingNode {
		return false
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if value := cmp.Or(pair[1].Alias, pair[1]); pair[0].Tag == "!!merge" && value.Kind == yaml.SequenceNode {
			return true
		}
	}
	return false
}
