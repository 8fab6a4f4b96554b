package config

import "fmt"

// MaxFileSize is the size in bytes of the largest configuration or variables file that is parsed.
const MaxFileSize = 4 << 20

const (
	maxNesting = 256
	maxChain   = 5000
	maxDigits  = 1000
	// maxTokens bounds one top-level block, because HCL holds all its tokens at about 100 bytes each.
	maxTokens     = 500_000
	maxFileTokens = 1_000_000
	maxErrors     = 100
	// maxRecoveredEntries bounds the search for whole entries in a broken block.
	maxRecoveredEntries = 5000
	// maxTemplateWork is how many bytes HCL may copy to join the long templates of one file: about
	// those of one heredoc with 15,000 lines of 40 characters. Those under freeTemplateWork are not counted.
	maxTemplateWork  = 6_500_000_000
	freeTemplateWork = 1_000_000
)

var (
	overFileSize   = fmt.Sprintf("the file is over the size limit of %d MiB: split it", MaxFileSize>>20)
	overNesting    = fmt.Sprintf("nesting is over the limit of %d levels: move inner parts to local values", maxNesting)
	overChain      = fmt.Sprintf("the expression is over the limit of %d chained operators and traversal steps: move parts to local values", maxChain)
	overNumber     = fmt.Sprintf("the number is over the limit of %d digits: write it as a string", maxDigits)
	overTokens     = fmt.Sprintf("the block or value is over the limit of %d tokens: split it", maxTokens)
	overFileTokens = fmt.Sprintf("the file is over the limit of %d tokens: split it", maxFileTokens)
	overErrors     = fmt.Sprintf("the file is over the limit of %d errors, so the rest is not read: correct those above", maxErrors)
	overTemplate   = "the file's strings and heredocs are over the limit of about 15000 lines or interpolations in one: move the text to a file of its own"
)
