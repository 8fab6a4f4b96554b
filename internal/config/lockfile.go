package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/source"
)

// Lock is a dependency lock file.
type Lock struct {
	// Providers has each selection by its lower-case host/namespace/type.
	Providers map[string]LockedProvider
}

// LockedProvider is the version that a lock file selects.
type LockedProvider struct {
	Version string
	// Range covers the version with its quotes.
	Range hcl.Range
}

// ParseLock reads .terraform.lock.hcl. It returns either the lock or one problem, because part of
// a lock file would make providers seem to be missing.
func ParseLock(file *source.File) (*Lock, []Problem) {
	if len(file.Text) > MaxFileSize {
		return nil, []Problem{{Range: fileStart(file.Path), Message: overFileSize}}
	}
	const cure = ": repair the lock file, or delete it and run init"
	splitter := splitter{file: file, startsPiece: blockStart.Match}
	splitter.parse = func(start hcl.Pos, end int) (*hclsyntax.Body, *fault) { return parseBody(file, start, end) }
	lock := &Lock{Providers: map[string]LockedProvider{}}
	for _, piece := range splitter.split() {
		if piece.fault != nil {
			return nil, []Problem{{Range: file.Range(piece.fault.start, piece.fault.end), Message: piece.fault.message + cure}}
		}
		for _, block := range piece.body.Blocks {
			if block.Type != "provider" {
				continue
			}
			version := constraints(argument(block.Body, "version"))
			if len(block.Labels) != 1 || version == nil {
				return nil, []Problem{{Range: block.DefRange(), Message: "a locked provider needs an address and a version" + cure}}
			}
			address := strings.ToLower(block.Labels[0])
			if _, isLocked := lock.Providers[address]; isLocked {
				return nil, []Problem{{Range: block.DefRange(), Message: address + " is locked twice" + cure}}
			}
			lock.Providers[address] = LockedProvider{Version: version[0].Text, Range: version[0].Range}
		}
	}
	return lock, nil
}
