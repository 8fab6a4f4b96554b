package config

import (
	"bytes"
	"regexp"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/source"
)

// recoverBlock declares what can be trusted of a piece that does not parse: the block's name, and
// for locals and settings, whose entries stand alone, the entries that are whole.
func (d *declarations) recoverBlock(file *source.File, start, end int) {
	block, afterHeader := readHeader(file, start, end)
	if block == nil {
		return
	}
	if block.Type != "locals" && block.Type != "terraform" {
		d.declareBroken(block)
		return
	}
	text := file.Text[:end]
	var scanner scanner
	for _, entry := range entriesByIndentation(text, afterHeader) {
		if body := parseEntry(file, &scanner, entry[0], entry[1]); body != nil {
			whole := *block
			whole.Body = body
			d.declare(file, &whole)
			continue
		}
		name := wordAt(text, entry[0])
		if block.Type == "locals" && attributeStart.Match(text[entry[0]:lineEnd(text, entry[0])]) {
			d.locals = append(d.locals, &Local{Name: string(name), NameRange: file.Range(entry[0], entry[0]+len(name)), Broken: true})
		} else if nested, _ := readHeader(file, entry[0], entry[1]); block.Type == "terraform" && nested != nil {
			// That there is a backend decides severities, whatever its settings are.
			d.declareSetting(nested)
		}
	}
}

var label = regexp.MustCompile(`^[ \t]*(?:"([^"\\\n$%]*)"|([\pL_][\pL\pN_-]*))`)

// readHeader returns a block with the type and labels at start and an empty body, and the offset after them.
func readHeader(file *source.File, start, end int) (*hclsyntax.Block, int) {
	const maxLabels = 2
	text := file.Text[:end]
	keyword := wordAt(text, start)
	if len(keyword) == 0 {
		return nil, start
	}
	at := start + len(keyword)
	block := &hclsyntax.Block{Type: string(keyword), TypeRange: file.Range(start, at)}
	for len(block.Labels) < maxLabels {
		match := label.FindSubmatch(text[at:])
		if match == nil {
			break
		}
		at += len(match[0])
		block.Labels = append(block.Labels, string(match[1])+string(match[2]))
		block.LabelRanges = append(block.LabelRanges, file.Range(at-len(bytes.TrimSpace(match[0])), at))
	}
	block.OpenBraceRange, block.CloseBraceRange = file.Range(at, at), file.Range(end, end)
	block.Body = &hclsyntax.Body{SrcRange: file.Range(at, end), EndRange: block.CloseBraceRange}
	return block, at
}

// entriesByIndentation returns the start and end of each entry in the body that opens after a header.
// Brackets cannot be trusted here, so an entry is a line indented like the first, with all that
// follows up to the next such line. A body that is not indented yields nothing.
func entriesByIndentation(text []byte, afterHeader int) [][2]int {
	first := skipTrivia(text, lineEnd(text, afterHeader))
	indentation := text[lineStart(text, first):first]
	if len(indentation) == 0 || len(bytes.TrimSpace(indentation)) > 0 {
		return nil
	}
	isEntry := func(line []byte) bool {
		return bytes.HasPrefix(line, indentation) && len(wordAt(line, len(indentation))) > 0
	}
	isBoundary := func(line []byte) bool { return isEntry(line) || bytes.HasPrefix(line, []byte("}")) }
	var entries [][2]int
	for at := first - len(indentation); at < len(text) && len(entries) < maxRecoveredEntries; {
		end := nextLine(text, at, isBoundary)
		if isEntry(text[at:end]) {
			entries = append(entries, [2]int{at + len(indentation), end})
		} else if skipTrivia(text, at+1) < end {
			break // something other than this block follows its closing brace
		}
		at = end
	}
	return entries
}

// parseEntry returns nil unless the text is exactly one attribute or block.
func parseEntry(file *source.File, scanner *scanner, start, end int) *hclsyntax.Body {
	text := file.Text[:end]
	itemEnd, fault := scanner.item(text, start)
	if fault != nil || skipTrivia(text, itemEnd) < end {
		return nil
	}
	body, _ := parseBody(file, file.Pos(start), itemEnd)
	return body
}
