package config

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/source"
)

// IsLocalSource reports whether a module source is a path relative to the calling module.
func IsLocalSource(source string) bool {
	rest := strings.TrimPrefix(source, ".")
	return rest != source && strings.IndexAny(strings.TrimPrefix(rest, "."), `/\`) == 0
}

// ScanCalls finds the local sources of the module blocks in a configuration file of either syntax,
// sorted and with forward slashes. It does not parse native syntax, and also finds the source of a
// block that is half typed.
func ScanCalls(text []byte) []string {
	if len(text) > MaxFileSize || !bytes.Contains(text, []byte(`".`)) || !bytes.Contains(text, []byte("module")) {
		return nil
	}
	text = source.Decode(text)
	find := nativeSources
	if bytes.IndexAny(bytes.TrimSpace(text), "{[") == 0 {
		find = jsonSources
	}
	var sources []string
	for _, written := range find(text) {
		if IsLocalSource(written) {
			sources = append(sources, strings.ReplaceAll(written, `\`, "/"))
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

func jsonSources(text []byte) []string {
	var sources []string
	for _, block := range ParseFile(&source.File{Path: "main.tf.json", Text: text}).blocks {
		sources = append(sources, block.Source)
	}
	return sources
}

func nativeSources(text []byte) []string {
	splitter := splitter{file: &source.File{Text: text}, startsPiece: blockStart.Match}
	splitter.parse = func(hcl.Pos, int) (*hclsyntax.Body, *fault) { return nil, nil }
	var sources []string
	for _, piece := range splitter.split() {
		block := text[piece.start.Byte:piece.end]
		if string(wordAt(block, 0)) != "module" || piece.isRest {
			continue
		}
		if piece.fault != nil {
			for _, entry := range entriesByIndentation(block, 0) {
				sources = append(sources, sourceArgument(block[entry[0]:]))
			}
			continue
		}
		for at := bytes.IndexByte(block, '{') + 1; at < len(block); {
			at = skipTrivia(block, at)
			if written := sourceArgument(block[at:]); written != "" {
				sources = append(sources, written)
				break
			}
			var end *fault
			if at, end = splitter.scanner.item(block, at); end != nil {
				break // at the block's closing brace
			}
		}
	}
	return sources
}

// sourceArgument returns the value of a source argument with which the text starts, if it is a plain string.
func sourceArgument(text []byte) string {
	const name = "source"
	if string(wordAt(text, 0)) != name {
		return ""
	}
	at := skipTrivia(text, len(name))
	for at < len(text) && (text[at] == '=' || text[at] == '(') {
		at = skipTrivia(text, at+1)
	}
	quoted, isString := bytes.CutPrefix(text[at:lineEnd(text, at)], []byte(`"`))
	content, _, isClosed := bytes.Cut(quoted, []byte(`"`))
	if !isString || !isClosed || bytes.Contains(content, []byte("${")) {
		return ""
	}
	return strings.ReplaceAll(string(content), `\\`, `\`)
}
