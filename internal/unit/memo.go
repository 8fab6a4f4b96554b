package unit

import (
	"sync"

	"tfknown-ls/internal/files"
)

// recorded is a result, with the files that were read for it.
type recorded[T any] struct {
	result T
	reads  *files.Reads
}

// once returns a function that runs find the first time that it is called.
func once[T any](l Loader, find func(Loader) T) func() recorded[T] {
	return sync.OnceValue(func() recorded[T] {
		reads := files.NewReads()
		l.Files = l.Files.Recording(reads)
		return recorded[T]{find(l), reads}
	})
}

// use returns the result, and notes that the loader's caller depends on all that was read for it.
func (r recorded[T]) use(l Loader) T {
	l.Files.Reads().Include(r.reads)
	return r.result
}

// remember runs find once for each key, for as long as the loader's files and options last.
// Each kind of question has its own type of key.
func remember[T any](l Loader, key any, find func(Loader) T) T {
	if l.Found == nil {
		return find(l)
	}
	get, isKnown := l.Found.Load(key)
	if !isKnown {
		get, _ = l.Found.LoadOrStore(key, once(l, find))
	}
	return get.(func() recorded[T])().use(l)
}
