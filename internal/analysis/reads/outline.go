// Package reads tells which verdicts an edit can have changed, and where the text of the others went.
//
// A verdict reads its own declaration and, through references, others. Nothing is noted while a
// value is worked out, so it does not matter which site first asked for a value that many share.
// An edit is followed forward instead: from the declarations whose text changed to all that name them.
package reads

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// outline is the text of a module by declaration, reduced to hashes. It keeps no syntax alive.
type outline struct {
	dir string
	// byFile is by path.
	byFile map[string]*fileOutline
	// order has the addresses of the blocks, and settings is a hash of the text that concerns them all.
	order    []string
	settings uint64
	problems bool
}

type fileOutline struct {
	hash uint64
	// parts is in source order, and so are those of each name in byName.
	parts  []part
	byName map[addrs.Name][]part
}

// partsOf returns nothing for a nil file.
func (f *fileOutline) partsOf(n addrs.Name) []part {
	if f == nil {
		return nil
	}
	return f.byName[n]
}

// part is a piece of text. Two with the same hash differ at most in the line that they start on.
type part struct {
	name       addrs.Name
	hash       uint64
	line       int
	start, end int
}

var seed = maphash.MakeSeed()

type lazyOutline struct {
	once sync.Once
	made *outline
}

// outlineOf takes what it can from the outline of another version of the module, which may be nil.
func outlineOf(module *config.Module, other *outline) *outline {
	lazy := config.Derived(module, func(*config.Module) *lazyOutline { return &lazyOutline{} })
	lazy.once.Do(func() { lazy.made = newOutline(module, other) })
	return lazy.made
}

func newOutline(module *config.Module, other *outline) *outline {
	o := outliner{files: map[string]*source.File{}, outline: &outline{
		dir: module.Dir, byFile: map[string]*fileOutline{}, problems: len(module.Problems) > 0,
	}}
	o.hasher.SetSeed(seed)
	o.addSettings(module)
	// Only a problem, such as a second declaration, or an override lets one file change the parts of another.
	if other != nil && !o.problems && !other.problems && o.settings == other.settings {
		for path, file := range other.byFile {
			if own := o.byFile[path]; own != nil && own.hash == file.hash {
				o.byFile[path] = file
				delete(o.files, path)
			}
		}
	}
	o.addDeclarations(module)
	for path := range o.files {
		file := o.byFile[path]
		slices.SortFunc(file.parts, func(a, b part) int { return cmp.Or(a.start-b.start, cmp.Compare(a.hash, b.hash)) })
		file.byName = make(map[addrs.Name][]part, len(file.parts))
		for i, p := range file.parts {
			if known := file.byName[p.name]; known != nil {
				file.byName[p.name] = append(known, p)
			} else {
				file.byName[p.name] = file.parts[i : i+1 : i+1]
			}
		}
	}
	return o.outline
}

type outliner struct {
	*outline
	// files has those whose parts are wanted. It leaves out those that count as settings.
	files  map[string]*source.File
	hasher maphash.Hash
}

// addSettings takes in moved blocks and provider requirements. JSON files count too, as their declarations
// are not one piece of text each. With an override file that goes for the whole module.
func (o *outliner) addSettings(module *config.Module) {
	var texts []string
	hasOverride := slices.ContainsFunc(module.Files, func(file *source.File) bool { return config.IsOverride(file.Path) })
	for _, file := range module.Files {
		hash := maphash.Bytes(seed, file.Text)
		o.byFile[file.Path] = &fileOutline{hash: hash}
		if config.IsJSON(file.Path) || hasOverride {
			texts = append(texts, file.Path, string(binary.AppendUvarint(nil, hash)))
		} else {
			o.files[file.Path] = file
		}
	}
	for _, move := range module.Moves {
		if file := o.files[move.Range.Filename]; file != nil {
			texts = append(texts, string(file.Slice(move.Range)))
		}
	}
	for _, localName := range slices.Sorted(maps.Keys(module.RequiredProviders)) {
		required := module.RequiredProviders[localName]
		texts = append(texts, localName, required.Source)
		for _, constraint := range required.Versions {
			texts = append(texts, constraint.Text)
		}
	}
	if module.ProvidersBroken {
		texts = append(texts, "broken")
	}
	o.settings = maphash.String(seed, strings.Join(texts, "\x00"))
}

func (o *outliner) addDeclarations(module *config.Module) {
	for _, v := range module.Variables {
		if o.files[v.Header.Filename] != nil { // which spares a look at the syntax of the others
			o.add(addrs.Name{Kind: addrs.Variable, Name: v.Name}, v.Syntax.Range(), v.Broken)
		}
	}
	for _, l := range module.Locals {
		span := l.NameRange
		if l.Expr != nil {
			span = hcl.RangeOver(span, l.Expr.Range())
		}
		o.add(addrs.Name{Kind: addrs.Local, Name: l.Name}, span, l.Broken)
	}
	for _, out := range module.Outputs {
		o.add(addrs.Name{Kind: addrs.Output, Name: out.Name}, out.Syntax.Range(), out.Broken)
	}
	for address, bodies := range module.ProviderBodies {
		for _, body := range bodies {
			o.add(addrs.Name{Kind: addrs.Provider, Name: address}, body.Range(), false)
		}
	}
	for _, b := range module.Standalone {
		if b.Kind == config.BackendBlock {
			o.add(addrs.Of(b), b.Header, false)
			for _, attribute := range b.Body.Attributes {
				o.add(addrs.Of(b), attribute.Range(), false)
			}
		} else if b.Kind != config.ProviderBlock {
			o.add(addrs.Of(b), b.Syntax.Range(), false)
		}
	}
	for _, b := range module.Blocks {
		if o.order = append(o.order, b.Address); o.files[b.Header.Filename] == nil {
			continue
		}
		if b.Kind != config.Call {
			o.add(addrs.Of(b), b.Syntax.Range(), b.Broken)
			continue
		}
		o.add(addrs.Of(b), b.Header, b.Broken)
		for _, attribute := range b.Syntax.Body.Attributes {
			o.add(nameOfArgument(b, attribute.Name), attribute.Range(), false)
		}
		for _, nested := range b.Syntax.Body.Blocks {
			o.add(addrs.Of(b), nested.Range(), false)
		}
	}
}

// nameOfArgument tells the input values of a call from its meta-arguments.
func nameOfArgument(call *config.Block, attribute string) addrs.Name {
	if written := call.Syntax.Body.Attributes[attribute]; written != nil && written != call.Body.Attributes[attribute] {
		return addrs.Of(call)
	}
	return addrs.Name{Kind: addrs.Argument, Name: call.Address, Part: attribute}
}

func (o *outliner) add(n addrs.Name, span hcl.Range, broken bool) {
	file := o.files[span.Filename]
	if file == nil {
		return
	}
	o.hasher.Reset()
	maphash.WriteComparable(&o.hasher, struct {
		path   string
		column int
		broken bool
	}{span.Filename, span.Start.Column, broken})
	_, _ = o.hasher.Write(file.Slice(span)) // it never fails
	p := part{name: n, hash: o.hasher.Sum64(), line: span.Start.Line, start: span.Start.Byte, end: span.End.Byte}
	o.byFile[span.Filename].parts = append(o.byFile[span.Filename].parts, p)
}
