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
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/config"
	"tfknown-ls/internal/source"
)

// name is something in a module that can be read, declared or not.
type name struct {
	kind kind
	// name is that of a variable, local, output or provider, or a block's address.
	name string
	// part is an argument or an output of a call.
	part string
}

type kind uint8

const (
	variable kind = iota
	local
	output
	// block is all of a resource, but of a call only what is no input value.
	block
	// repetition is what decides the instances of a block.
	repetition
	argument
	// result is an output as the caller reads it or, with no part, everything in the called module.
	result
	provider
	// imports stands for all import blocks, which can concern any resource.
	imports
	// files is read by a call of a file function, and problems by a reference to an undeclared name.
	files
	problems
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
	// readers is nil until an edit has been followed through the module.
	readers atomic.Pointer[readers]
}

type fileOutline struct {
	hash uint64
	// parts is in source order, and so are those of each name in byName.
	parts  []part
	byName map[name][]part
}

func (o *outline) declares(n name) bool {
	for _, file := range o.byFile {
		if file.partsOf(n) != nil {
			return true
		}
	}
	return false
}

// partsOf returns nothing for a nil file.
func (f *fileOutline) partsOf(n name) []part {
	if f == nil {
		return nil
	}
	return f.byName[n]
}

// part is a piece of text. Two with the same hash differ at most in the line that they start on.
type part struct {
	name       name
	hash       uint64
	line       int
	start, end int
}

var seed = maphash.MakeSeed()

type lazyOutline struct {
	once sync.Once
	made *outline
}

var outlines = config.Derived(func(*config.Module) *lazyOutline { return &lazyOutline{} })

// outlineOf takes what it can from the outline of another version of the module, which may be nil.
func outlineOf(module *config.Module, other *outline) *outline {
	lazy := outlines(module)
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
		file.byName = make(map[name][]part, len(file.parts))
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

// addSettings takes in moved blocks and provider requirements. JSON and override files count too,
// as their declarations are not one piece of text each.
func (o *outliner) addSettings(module *config.Module) {
	var texts []string
	for _, file := range module.Files {
		hash := maphash.Bytes(seed, file.Text)
		o.byFile[file.Path] = &fileOutline{hash: hash}
		if config.IsJSON(file.Path) || config.IsOverride(file.Path) {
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
			o.add(name{kind: variable, name: v.Name}, v.Syntax.Range(), v.Broken)
		}
	}
	for _, l := range module.Locals {
		span := l.NameRange
		if l.Expr != nil {
			span = hcl.RangeOver(span, l.Expr.Range())
		}
		o.add(name{kind: local, name: l.Name}, span, l.Broken)
	}
	for _, out := range module.Outputs {
		o.add(name{kind: output, name: out.Name}, out.Syntax.Range(), out.Broken)
	}
	for address, bodies := range module.ProviderBodies {
		for _, body := range bodies {
			o.add(name{kind: provider, name: address}, body.Range(), false)
		}
	}
	for _, b := range module.Standalone {
		if b.Kind == config.BackendBlock {
			o.add(nameOf(b), b.Header, false)
			for _, attribute := range b.Body.Attributes {
				o.add(nameOf(b), attribute.Range(), false)
			}
		} else if b.Kind != config.ProviderBlock {
			o.add(nameOf(b), b.Syntax.Range(), false)
		}
	}
	for _, b := range module.Blocks {
		if o.order = append(o.order, b.Address); o.files[b.Header.Filename] == nil {
			continue
		}
		if b.Kind != config.Call {
			o.add(nameOf(b), b.Syntax.Range(), b.Broken)
			continue
		}
		o.add(nameOf(b), b.Header, b.Broken)
		for _, attribute := range b.Syntax.Body.Attributes {
			o.add(nameOfArgument(b, attribute.Name), attribute.Range(), false)
		}
		for _, nested := range b.Syntax.Body.Blocks {
			o.add(nameOf(b), nested.Range(), false)
		}
	}
}

func nameOf(b *config.Block) name {
	switch b.Kind {
	case config.Import:
		return name{kind: imports}
	case config.LocalValue:
		return name{kind: local, name: b.Name}
	case config.OutputValue:
		return name{kind: output, name: b.Name}
	case config.InputVariable:
		return name{kind: variable, name: b.Name}
	case config.ProviderBlock:
		return name{kind: provider, name: b.Name}
	default:
		return name{kind: block, name: b.Address}
	}
}

// nameOfArgument tells the input values of a call from its meta-arguments.
func nameOfArgument(call *config.Block, attribute string) name {
	if written := call.Syntax.Body.Attributes[attribute]; written != nil && written != call.Body.Attributes[attribute] {
		return nameOf(call)
	}
	return name{kind: argument, name: call.Address, part: attribute}
}

func (o *outliner) add(n name, span hcl.Range, broken bool) {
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
