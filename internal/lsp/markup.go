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

func (m *markup) heading(level int, text string) {
	if m.markdown {
		m.blocks = append(m.blocks, strings.Repeat("#", level)+" "+escapeMarkdown(text))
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

// link has a canonical URI for a target, in which brackets and spaces are encoded.
type link struct{ label, target string }

// linked adds a paragraph that a link leads.
func (m *markup) linked(to link, text string) {
	m.blocks = append(m.blocks, strings.TrimSpace(m.link(to)+" "+m.text(text)))
}

// listItem is a sentence, which may have a place and the line of code there.
type listItem struct {
	text  string
	place link
	code  string
}

// list adds a numbered list.
func (m *markup) list(items []listItem) {
	var lines []string
	for i, item := range items {
		number := fmt.Sprintf("%d. ", i+1)
		line := number + m.text(item.text)
		if item.place.label != "" {
			line += " (" + m.link(item.place) + ")"
		}
		if item.code != "" {
			line += strings.ReplaceAll("\n"+fenced("hcl", oneLine(item.code)), "\n", "\n"+strings.Repeat(" ", len(number)))
		}
		lines = append(lines, line)
	}
	if len(lines) > 0 {
		m.blocks = append(m.blocks, strings.Join(lines, "\n"))
	}
}

func (m *markup) code(language, text string) {
	if text != "" {
		m.blocks = append(m.blocks, fenced(language, strings.TrimRight(text, "\n")))
	}
}

// fenced makes a code block that no backticks in the text can end.
func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + text + "\n" + fence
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

func (m *markup) link(to link) string {
	if m.markdown {
		return "[" + escapeMarkdown(to.label) + "](" + to.target + ")"
	}
	return oneLine(to.label)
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
