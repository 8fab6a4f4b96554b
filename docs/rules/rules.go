// Package rules holds the documentation page of each code.
package rules

import "embed"

//go:embed *.md
var pages embed.FS

// Page returns the Markdown page of a code, such as "unknown-count".
func Page(code string) (string, bool) {
	page, err := pages.ReadFile(code + ".md")
	return string(page), err == nil
}
