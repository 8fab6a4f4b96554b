package config

import (
	"reflect"
	"sync"
)

// Derived returns derive(module), which it works out once and keeps with the module. The type of
// the result is the key, so each derivation needs a type of its own.
func Derived[T any](module *Module, derive func(*Module) T) T {
	key := reflect.TypeFor[T]()
	result, known := module.derived.Load(key)
	if !known {
		result, _ = module.derived.LoadOrStore(key, sync.OnceValue(func() T { return derive(module) }))
	}
	return result.(func() T)()
}
