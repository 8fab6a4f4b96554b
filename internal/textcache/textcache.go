// Package textcache remembers what was made of texts, so that a text that repeats is parsed once.
package textcache

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Key is a text, and how it is read.
type Key struct{ Format, Text string }

// Table keeps the values of the texts that were used last. It is safe for concurrent use. A nil table
// keeps nothing.
type Table[V any] struct {
	mutex  sync.Mutex
	values *simplelru.LRU[Key, V]
	// room is the bytes of text that still fit.
	room int
}

// New returns a table for some bytes of text.
func New[V any](bytes int) *Table[V] {
	t := &Table[V]{room: bytes}
	// The only error is for a size that is not positive.
	t.values, _ = simplelru.NewLRU(math.MaxInt, func(key Key, _ V) { t.room += len(key.Text) })
	return t
}

// Get returns the value of a text, if it is kept.
func (t *Table[V]) Get(key Key) (value V, found bool) {
	if t == nil {
		return value, false
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.values.Get(key)
}

// Add keeps a value, and drops older ones to make room.
func (t *Table[V]) Add(key Key, value V) {
	if t == nil {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.values.Contains(key) {
		return
	}
	t.values.Add(key, value)
	t.room -= len(key.Text)
	for t.room < 0 {
		t.values.RemoveOldest()
	}
}
