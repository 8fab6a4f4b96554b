package lsp

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

// markup builds Markdown or plain text. All that it is given is text, and stays text.
type markup struct {
	markdown bool
	blocks   []string
}

func (m *markup) heading(text string) {
	if m.markdown {
		m.blocks = append(m.blocks, "### "+escapeMarkdown(text))
	} else {
		m.paragraph("", text)
	}
}

// paragraph adds a text, led by a title if there is one.
func (m *markup) paragraph(title, text string) {
	switch {
	case title != "" && m.markdown:
		text = "**" + escapeMarkdown(title) + "**: " + escapeMarkdown(text)
	case title != "":
		text = oneLine(title + ": " + text)
	default:
		text = m.text(text)
	}
	if text != "" {
		m.blocks = append(m.blocks, text)
	}
}

// locatedText is a sentence about a place, which label names. Without a label it has no place.
type locatedText struct {
	text, label, target string
}

// list adds a numbered list.
func (m *markup) list(items []locatedText) {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = fmt.Sprintf("%d. %s", i+1, m.text(item.text))
		if item.label != "" {
			lines[i] += " (" + m.link(item.label, item.target) + ")"
		}
	}
	if len(lines) > 0 {
		m.blocks = append(m.blocks, strings.Join(lines, "\n"))
	}
}

// separate starts a new section.
func (m *markup) separate() {
	if m.markdown && len(m.blocks) > 0 {
		m.blocks = append(m.blocks, "---")
	}
}

func (m *markup) text(text string) string {
	if m.markdown {
		return escapeMarkdown(text)
	}
	return oneLine(text)
}

// link relies on the target being a canonical URI, in which brackets and spaces are encoded.
func (m *markup) link(label, target string) string {
	if m.markdown {
		return "[" + escapeMarkdown(label) + "](" + target + ")"
	}
	return oneLine(label)
}

func (m *markup) String() string { return strings.Join(m.blocks, "\n\n") }

func (m *markup) content() *protocol.MarkupContent {
	if m.markdown {
		return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: m.String()}
	}
	return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: m.String()}
}

// markdownSyntax matches what ends in a character that could be syntax: a marker that opens a
// block, the heart of an automatic link, or an inline delimiter.
var markdownSyntax = regexp.MustCompile(`^\d+[.)]|^[#+=-]|(?i:www)\.|:/|[\\*_\[\]<>&~|@$` + "`]")

// escapeMarkdown escapes no more than it must, as some editors show the backslashes.
func escapeMarkdown(text string) string {
	text = oneLine(text)
	var escaped strings.Builder
	copied := 0
	for _, match := range markdownSyntax.FindAllStringIndex(text, -1) {
		at := match[1] - 1
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+1:])
		if text[at] == '_' && unicode.In(before, unicode.L, unicode.N) && unicode.In(after, unicode.L, unicode.N) {
			continue // inside a word it means nothing
		}
		escaped.WriteString(text[copied:at] + `\`)
		copied = at
	}
	return escaped.String() + text[copied:]
}

// oneLine turns line ends and other control characters into spaces.
func oneLine(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text))
}
