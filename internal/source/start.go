package source

import "github.com/hashicorp/hcl/v2"

// StartOf is the range of something that concerns a whole file.
func StartOf(path string) hcl.Range {
	return hcl.Range{Filename: path, Start: hcl.InitialPos, End: hcl.InitialPos}
}
