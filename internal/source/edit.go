package source

import "github.com/hashicorp/hcl/v2"

// Edit replaces a span with new text. An edit to a missing file creates it.
type Edit struct {
	Range hcl.Range
	Text  string
}
