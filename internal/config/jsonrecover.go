package config

import (
	"bytes"
	"encoding/json"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
)

// maxRecoveredJSONLine bounds the lines in which members are looked for, as each one's column is counted from the start.
const maxRecoveredJSONLine = 10_000

// recoverJSON declares what can be trusted of a JSON file that does not parse: the blocks that are
// whole, and the names of the others. HCL's parser returns nothing after an error.
func (d *declarations) recoverJSON(c *jsonConverter) {
	text := c.file.Text
	r := jsonRecovery{declarations: d, jsonConverter: c, text: text}
	start := skipTrivia(text, 0)
	if start == len(text) || text[start] != '{' {
		return
	}
	end := r.matchBrackets(start, len(text))
	r.isBalanced = end > 0 && skipTrivia(text, end) == len(text)
	for _, member := range r.members(jsonMember{start: start, end: len(text)}) {
		if jsonFile.blocks[member.name] != nil {
			r.blocks(hclsyntax.Block{Type: member.name, TypeRange: member.nameRange}, member)
		}
	}
}

type jsonRecovery struct {
	*declarations
	*jsonConverter
	text []byte
	// isBalanced means that the brackets of the whole file match. Otherwise only layout tells where a value ends.
	isBalanced bool
}

// jsonMember is a property of an object, or without a name an element of an array.
type jsonMember struct {
	name       string
	nameRange  hcl.Range
	start, end int
}

func (r *jsonRecovery) blocks(header hclsyntax.Block, value jsonMember) {
	if parsed := r.parse(value); parsed != nil {
		r.declareJSONBlocks(r.jsonConverter, header, parsed)
		return
	}
	isArray := r.text[value.start] == '['
	if !isArray && len(header.Labels) > 0 && len(header.Labels) == jsonFile.blocks[header.Type].labels {
		r.declareBroken(r.emptied(header, value))
		return
	}
	for _, member := range r.members(value) {
		switch {
		case isArray:
			r.blocks(header, member)
		case member.name == jsonComment:
		case header.Type == "locals":
			local := &Local{Name: member.name, NameRange: member.nameRange}
			if parsed := r.parse(member); parsed != nil {
				local.Expr = r.wholeExpression(parsed, asTemplate)
			}
			local.Broken = local.Expr == nil
			r.locals = append(r.locals, local)
		case header.Type == "terraform":
			r.backend(member)
		case jsonFile.blocks[header.Type].labels > 0:
			r.blocks(labelled(header, member.name, member.nameRange), member)
		}
	}
}

// backend declares that there is a backend, which decides severities whatever its settings are.
func (r *jsonRecovery) backend(setting jsonMember) {
	header := hclsyntax.Block{Type: setting.name, TypeRange: setting.nameRange}
	if kinds := r.members(setting); setting.name == "backend" && len(kinds) > 0 {
		header = labelled(header, kinds[0].name, kinds[0].nameRange)
	}
	r.declareSetting(r.emptied(header, setting))
}

func (r *jsonRecovery) emptied(header hclsyntax.Block, body jsonMember) *hclsyntax.Block {
	header.OpenBraceRange, header.CloseBraceRange = r.file.Range(body.start, body.start), r.file.Range(body.end, body.end)
	header.Body = &hclsyntax.Body{SrcRange: r.file.Range(body.start, body.end), EndRange: header.CloseBraceRange}
	return &header
}

// parse returns nil unless the member's value is valid.
func (r *jsonRecovery) parse(member jsonMember) hcl.Expression {
	text := r.text[member.start:member.end]
	if !json.Valid(text) {
		return nil
	}
	parsed, diagnostics := hcljson.ParseExpressionWithStartPos(text, r.file.Path, r.file.Pos(member.start))
	if diagnostics.HasErrors() {
		return nil
	}
	return parsed
}

// members lists what is directly inside an object or array, whatever stands between the members.
func (r *jsonRecovery) members(whole jsonMember) []jsonMember {
	text, opener := r.text[:whole.end], r.text[whole.start]
	var members []jsonMember
	for at := skipTrivia(text, whole.start+1); (opener == '{' || opener == '[') && at < len(text); at = skipTrivia(text, at) {
		if len(members) == maxRecoveredEntries || at-lineStart(text, at) > maxRecoveredJSONLine {
			break
		}
		first, member := at, jsonMember{start: at}
		if text[at] == '"' && opener == '{' {
			at = stringEnd(text, at)
			member.nameRange = r.file.Range(first, at)
			member.name = r.unquote(member.nameRange)
			if member.start = skipTrivia(text, at); member.start < len(text) && text[member.start] == ':' {
				member.start = skipTrivia(text, member.start+1)
			}
		} else if text[at] != '{' || opener == '{' {
			if at = r.matchBrackets(at, len(text)); at == 0 && text[first] != '}' && text[first] != ']' {
				break // a member without a name, whose end cannot be told
			}
			at = max(at, first+1)
			continue
		}
		if member.start == len(text) {
			break
		}
		member.end = r.valueEnd(first, member.start, len(text))
		members, at = append(members, member), member.end
	}
	return members
}

// valueEnd finds the end of a member's value. Where that is in doubt it takes in more, which then does not parse.
func (r *jsonRecovery) valueEnd(first, start, limit int) int {
	text := r.text[:limit]
	if r.isBalanced {
		end := r.matchBrackets(start, limit)
		if next := skipTrivia(text, max(end, start)); end > 0 && (next == limit || bytes.IndexByte([]byte(`,"}]`), text[next]) >= 0) {
			return end
		}
	}
	indentation := text[lineStart(text, first):first]
	if len(bytes.TrimSpace(indentation)) > 0 {
		return limit
	}
	end := nextLine(text, start, func(line []byte) bool {
		rest := bytes.TrimLeft(line, " \t\r")
		depth := len(line) - len(rest)
		return len(rest) > 0 && (depth < len(indentation) || depth == len(indentation) && rest[0] != '}' && rest[0] != ']')
	})
	return max(start+1, len(bytes.TrimRight(text[:end], ", \t\r\n")))
}

// matchBrackets returns the end of the value at start, or zero if its brackets do not match.
func (r *jsonRecovery) matchBrackets(start, limit int) int {
	text := r.text[:limit]
	var closers []byte
	for at := start; at < limit; at = skipTrivia(text, at) {
		switch c := text[at]; c {
		case '"':
			at = stringEnd(text, at)
		case '{', '[':
			closers, at = append(closers, c+2), at+1 // ASCII has each closer two places on
		case '}', ']':
			if len(closers) == 0 || closers[len(closers)-1] != c {
				return 0
			}
			closers, at = closers[:len(closers)-1], at+1
		default:
			for at++; at < limit && bytes.IndexByte([]byte("\"{}[], \t\r\n"), text[at]) < 0; {
				at++
			}
		}
		if len(closers) == 0 {
			return at
		}
	}
	return 0
}

// stringEnd returns the offset after the JSON string at start, or the end of its line if it is not closed.
func stringEnd(text []byte, start int) int {
	at := start + 1
	for ; at < len(text) && text[at] != '"' && text[at] >= ' '; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	if at < len(text) && text[at] == '"' {
		return at + 1
	}
	return min(at, len(text))
}
