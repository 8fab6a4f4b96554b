package main

import (
	"path/filepath"

	"tfknown-ls/internal/analysis/provider"
	"tfknown-ls/internal/testing/oracle"
)

// Within a major version, providers make attributes computed, which their schemas show. What schemas
// do not show mostly lets more plans pass: an argument stops replacing, a value is worked out sooner.
// So an early release is measured only where its schema differs from the last one's.

// lastTable returns the table of the last release of r's major version, or nil if r is that release.
func (j job) lastTable(r oracle.Release) (map[provider.Key]*provider.Schema, error) {
	if last := lastOfMajor(r); last != r {
		return readTable(filepath.Join(j.out, last.Source, last.Version+".zip"))
	}
	return nil, nil
}

// agrees reports whether the attributes that two schemas share are declared alike.
func agrees(early, last *provider.Schema) bool {
	for name, a := range early.Attributes {
		b := last.Attributes[name]
		switch {
		case b == nil:
		case a.Computed != b.Computed || a.Configurable != b.Configurable || a.Sensitive != b.Sensitive || a.IsBlock != b.IsBlock:
			return false
		case a.Nested == nil || b.Nested == nil:
			if a.Nested != b.Nested || a.Type.FriendlyName() != b.Type.FriendlyName() {
				return false
			}
		case a.Type.FriendlyName() != b.Type.FriendlyName() || !agrees(a.Nested, b.Nested):
			return false
		}
	}
	return true
}
