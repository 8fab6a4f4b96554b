package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/source"
)

// File is what one configuration file declares. It is immutable, and may be cached and shared between modules.
type File struct {
	Source *source.File
	declarations
	// pieces is kept for Reparse. JSON files have none.
	pieces []piece
}

// ParseFile reads a configuration file, in JSON syntax if its name ends in .json. What cannot be
// read becomes a Problem of the module.
func ParseFile(file *source.File) *File { return Reparse(nil, file, nil) }

// Reparse returns what ParseFile would, but parses only the top-level blocks whose text is not in
// previous, an earlier version of the same file, or among the known ones. Both may be nil.
func Reparse(previous *File, file *source.File, known *Blocks) *File {
	parsed := &File{Source: file}
	switch {
	case len(file.Text) > MaxFileSize:
		parsed.report(fileStart(file.Path), overFileSize)
		parsed.noteUnread(file.Text)
	case IsJSON(file.Path):
		parsed.declareJSON(file)
	default:
		parsed.declareNative(previous, known)
	}
	return parsed
}

// UnreadableFile stands for a configuration file whose text could not be had, so that its module
// has the reason as a Problem.
func UnreadableFile(path string, reason error) *File {
	file := &File{Source: &source.File{Path: path}}
	file.report(fileStart(path), reason.Error())
	file.providersBroken = true
	return file
}

func (f *File) declareNative(previous *File, known *Blocks) {
	earlier := previous.piecesByText(f.Source.Path)
	if earlier != nil {
		known = nil // no other file repeats a block that is being typed
	}
	splitter := splitter{file: f.Source, startsPiece: blockStart.Match}
	splitter.parse = func(start hcl.Pos, end int) (*hclsyntax.Body, *fault) {
		if old := earlier[string(f.Source.Text[start.Byte:end])]; old != nil && old.start.Column == start.Column {
			return shiftBody(old.body, old.start, start, f.Source.Path), nil
		}
		body, failure := parseOrCopy(known, f.Source, start, end)
		if failure == nil && len(body.Blocks) == 0 {
			name := wordAt(f.Source.Text, start.Byte)
			return nil, &fault{start.Byte, start.Byte + len(name), "syntax error: an argument must be inside a block"}
		}
		return body, failure
	}
	f.pieces = splitter.split()
	for _, piece := range f.pieces {
		if piece.fault != nil {
			f.problems = append(f.problems, piece.fault.problem(f.Source))
			f.noteUnread(f.Source.Text[piece.start.Byte:piece.end])
			if !piece.isRest {
				f.recoverBlock(f.Source, piece.start.Byte, piece.end)
			}
			continue
		}
		for _, block := range piece.body.Blocks {
			f.declare(f.Source, block)
		}
	}
}

func (f *File) piecesByText(path string) map[string]*piece {
	if f == nil || f.Source.Path != path {
		return nil
	}
	text := string(f.Source.Text)
	pieces := make(map[string]*piece, len(f.pieces))
	for i, piece := range f.pieces {
		if piece.body != nil {
			pieces[text[piece.start.Byte:piece.end]] = &f.pieces[i]
		}
	}
	return pieces
}

func fileStart(path string) hcl.Range {
	return hcl.Range{Filename: path, Start: hcl.InitialPos, End: hcl.InitialPos}
}

// SelectFiles picks from a folder's file names, in order, those that Terraform or OpenTofu reads as configuration.
func SelectFiles(names []string, tofu bool) []string {
	var selected []string
	sorted := slices.Sorted(slices.Values(names))
	for _, name := range sorted {
		stem, extension := splitExtension(name)
		// Editors' backups (x.tf~, #x.tf#) have no such extension; their lock files are hidden.
		if extension == "" || strings.HasPrefix(name, ".") {
			continue
		}
		suffix, isTofu := strings.CutPrefix(extension, ".tofu")
		if !isTofu {
			suffix = strings.TrimPrefix(extension, ".tf")
		}
		_, hasTofu := slices.BinarySearch(sorted, stem+".tofu"+suffix)
		if isTofu && tofu || !isTofu && (!tofu || !hasTofu) {
			selected = append(selected, name)
		}
	}
	return selected
}

// IsJSON reports whether a configuration or variables file is in JSON syntax.
func IsJSON(path string) bool { return strings.HasSuffix(path, ".json") }

// IsOverride reports whether a configuration file changes the blocks of other files.
func IsOverride(path string) bool {
	stem, _ := splitExtension(filepath.Base(path))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

func splitExtension(name string) (stem, extension string) {
	for _, extension := range []string{".tf", ".tf.json", ".tofu", ".tofu.json"} {
		if stem, found := strings.CutSuffix(name, extension); found {
			return stem, extension
		}
	}
	return name, ""
}
