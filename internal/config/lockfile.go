package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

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
	refuse := func(span hcl.Range, reason string) (*Lock, []Problem) {
		return nil, []Problem{{Range: span, Message: reason + ": repair the lock file, or delete it and run init"}}
	}
	body, problems := ParseBody(file)
	if body == nil {
		return refuse(problems[0].Range, problems[0].Message)
	}
	lock := &Lock{Providers: map[string]LockedProvider{}}
	for _, block := range body.Blocks {
		if block.Type != "provider" {
			continue
		}
		version := constraints(argument(block.Body, "version"))
		if len(block.Labels) != 1 || version == nil {
			return refuse(block.DefRange(), "a locked provider needs an address and a version")
		}
		address := strings.ToLower(block.Labels[0])
		if _, isLocked := lock.Providers[address]; isLocked {
			return refuse(block.DefRange(), address+" is locked twice")
		}
		lock.Providers[address] = LockedProvider{Version: version[0].Text, Range: version[0].Range}
	}
	return lock, nil
}
