package workspace

import (
	"sync"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/fix"
	"tfknown-ls/internal/unit"
)

// proofCache holds what the proofs of fixes have worked out in one snapshot. Its zero value is empty.
type proofCache struct {
	earlier, baselines answers[unit.Root, *Analysis]
	unchosen           answers[struct{}, *Snapshot]
	impacts            answers[string, []rootImpact]
	findings           answers[rootedID, diag.Finding]
}

type rootImpact struct {
	root unit.Root
	fix.Impact
}

type rootedID struct {
	root unit.Root
	id   diag.ID
}

// answers remembers a value for each key. It is safe for concurrent use.
type answers[K comparable, V any] struct{ byKey sync.Map }

// get returns what compute once returned for a key. An error is not remembered.
func (a *answers[K, V]) get(key K, compute func() (V, error)) (V, error) {
	if known, found := a.byKey.Load(key); found {
		return known.(V), nil
	}
	answer, err := compute()
	if err == nil {
		a.byKey.Store(key, answer)
	}
	return answer, err
}
