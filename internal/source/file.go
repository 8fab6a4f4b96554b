// Package source holds the text of files and converts between positions in it.
//
// Everywhere in the program a span is an hcl.Range whose Filename is an absolute, clean path
// and whose byte offsets count into File.Text. Only the edges convert to anything else.
package source

// File is the immutable text of one file.
type File struct {
	Path string
	// Text is UTF-8 without a byte order mark.
	Text []byte
}
