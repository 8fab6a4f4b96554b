package config

import (
	"runtime"
	"sync"
	"weak"
)

// Derived returns a function that works something out once for each module, and keeps it for as
// long as the module lives. The result must not point to the Module itself.
func Derived[T any](derive func(*Module) T) func(*Module) T {
	var results sync.Map // weak.Pointer[Module] to *derivation[T]
	return func(module *Module) T {
		handle := weak.Make(module)
		entry, known := results.Load(handle)
		if !known {
			if entry, known = results.LoadOrStore(handle, &derivation[T]{}); !known {
				runtime.AddCleanup(module, func(handle weak.Pointer[Module]) { results.Delete(handle) }, handle)
			}
		}
		d := entry.(*derivation[T])
		d.once.Do(func() { d.result = derive(module) })
		return d.result
	}
}

type derivation[T any] struct {
	once   sync.Once
	result T
}
