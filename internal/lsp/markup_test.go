package lsp

import "testing"

func TestUsersTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"var.policy_arn != null, é_é":     "var.policy_arn != null, é_é",
		"[click](command:x) ![i](x)":      `\[click\](command:x) !\[i\](x)`,
		"<img src=x> &amp; `code` \\":     "\\<img src=x\\> \\&amp; \\`code\\` \\\\",
		"*a* _b_ __c__ ~d~ a|b $(zap)":    `\*a\* \_b\_ \_\_c\_\_ \~d\~ a\|b \$(zap)`,
		"# title\n\n---\r\n\x1b[31m":      `\# title  ---   \[31m`,
		"    - item":                      `\- item`,
		"12. item":                        `12\. item`,
		"https://a.test www.a.test a@b.c": `https:\//a.test www\.a.test a\@b.c`,
		"a_www.a.test":                    `a_www\.a.test`,
	} {
		if got := escapeMarkdown(text); got != want {
			t.Errorf("escapeMarkdown(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMarkup(t *testing.T) {
	for markdown, want := range map[bool]string{
		true:  "**a\\[0\\]**: is \\*\n\n1. first ([x\\].tf:1](file:///x%5D.tf#L1))\n2. second\n\n---\n\nend",
		false: "a[0]: is *\n\n1. first (x].tf:1)\n2. second\n\nend",
	} {
		page := markup{markdown: markdown}
		page.separate()
		page.paragraph("a[0]", "is *")
		page.list([]listItem{{text: "first", place: link{"x].tf:1", "file:///x%5D.tf#L1"}}, {text: "second"}})
		page.separate()
		page.paragraph("", "end")
		if page.String() != want {
			t.Errorf("got %q, want %q", &page, want)
		}
	}
}
