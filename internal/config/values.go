package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/source"
)

// ParseValues reads a variables file, in JSON syntax if its name ends in .json. An entry that
// cannot be read has neither Expr nor Raw. With any problem, the file may set other variables too.
func ParseValues(file *source.File) ([]Assignment, []Problem) {
	if len(file.Text) > MaxFileSize {
		return nil, []Problem{{Range: fileStart(file.Path), Message: overFileSize}}
	}
	read := nativeValues
	if IsJSON(file.Path) {
		read = jsonValues
	}
	entries, problems := read(file)
	var assignments []Assignment
	indexes := make(map[string]int, len(entries))
	for _, entry := range entries {
		first, isSet := indexes[entry.Name]
		if !isSet {
			indexes[entry.Name] = len(assignments)
			assignments = append(assignments, entry)
			continue
		}
		assignments[first].Expr = nil
		if entry.Expr != nil {
			problems = append(problems, Problem{Range: entry.NameRange, Message: entry.Name + " is set twice in this file: remove one"})
		}
	}
	return assignments, problems
}

func nativeValues(file *source.File) (assignments []Assignment, problems []Problem) {
	splitter := splitter{file: file, startsPiece: attributeStart.Match}
	splitter.parse = func(start hcl.Pos, end int) (*hclsyntax.Body, *fault) {
		body, failure := parseBody(file, start, end)
		if failure == nil && len(body.Blocks) > 0 {
			return nil, &fault{start.Byte, body.Blocks[0].TypeRange.End.Byte, "syntax error: a variables file takes only NAME = VALUE, not blocks"}
		}
		return body, failure
	}
	for _, piece := range splitter.split() {
		if piece.fault != nil {
			problems = append(problems, piece.fault.problem(file))
			start := piece.start.Byte
			if name := wordAt(file.Text, start); len(name) > 0 {
				assignments = append(assignments, Assignment{Name: string(name), NameRange: file.Range(start, start+len(name))})
			}
			continue
		}
		for _, attribute := range inSourceOrder(piece.body.Attributes) {
			assignment := Assignment{Name: attribute.Name, NameRange: attribute.NameRange, Expr: attribute.Expr}
			if !isLiteral(attribute.Expr) {
				assignment.Expr = nil
				problems = append(problems, Problem{Range: attribute.Expr.Range(), Message: notLiteral})
			}
			assignments = append(assignments, assignment)
		}
	}
	return assignments, problems
}

// notLiteral names nothing, as what looks like a name is most likely a secret that lacks its quotes.
const notLiteral = "a value in a variables file cannot refer to anything or call a function: put text in quotes, and write ${ as $${"

func isLiteral(expression hclsyntax.Expression) bool {
	return !contains[*hclsyntax.FunctionCallExpr](expression) && len(expression.Variables()) == 0
}

func jsonValues(file *source.File) (assignments []Assignment, problems []Problem) {
	root, fault := parseJSON(file)
	if fault != nil {
		return nil, []Problem{fault.problem(file)}
	}
	c := jsonConverter{file: file}
	for _, property := range c.properties(root) {
		if property.name != jsonComment {
			assignments = append(assignments, Assignment{Name: property.name, NameRange: property.nameRange, Expr: c.expression(property.value, asLiteral)})
		}
	}
	return assignments, c.problems
}
