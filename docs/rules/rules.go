// Package rules holds the documentation page of each code.
package rules

import (
	"embed"
	"regexp"
)

//go:embed *.md
var pages embed.FS

// comments matches the HTML comments that tell test/docs what each example should give.
var comments = regexp.MustCompile(`(?ms)^<!--.*?-->\r?\n`)

// Page returns the Markdown page of a code, such as "unknown-count", as its readers see it.
func Page(code string) (string, bool) {
	page, err := pages.ReadFile(code + ".md")
	return comments.ReplaceAllString(string(page), ""), err == nil
}
