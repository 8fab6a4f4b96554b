package files

import "sync"

// Decoded keeps the last result of each way of decoding each file. Its zero value is empty.
type Decoded struct{ results sync.Map }

type decodedKey struct{ path, kind string }

type decodedValue[T any] struct {
	version uint64
	get     func() (T, error)
}

// Decode remembers what parse made of a file for as long as the file is unchanged.
func Decode[T any](v View, cache *Decoded, kind, path string, parse func(Content) (T, error)) (T, error) {
	found := v.Content(path)
	if found.buffer == nil && found.entry.Err != nil {
		var none T
		return none, found.entry.Err
	}
	key := decodedKey{path, kind}
	if known, ok := cache.results.Load(key); ok && known.(*decodedValue[T]).version == found.Version() {
		return known.(*decodedValue[T]).get()
	}
	value := &decodedValue[T]{found.Version(), sync.OnceValues(func() (T, error) { return parse(found) })}
	cache.results.Store(key, value)
	return value.get()
}
