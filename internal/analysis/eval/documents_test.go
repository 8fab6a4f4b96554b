package eval

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestDocumentsAreDecodedOnceUntilTheCacheIsFull(t *testing.T) {
	var cache documentCache
	decodes := 0
	expect := func(what, letter string, size, wantDecodes int) {
		t.Helper()
		text := strings.Repeat(letter, size)
		got := cache.get(document{function: "yamldecode", args: [2]string{text}}, func() outcomeOfCall {
			decodes++
			return outcomeOfCall{result: cty.StringVal(letter)}
		})
		if got.result.AsString() != letter || decodes != wantDecodes {
			t.Fatalf("%s: got %#v after %d decodes, want %q after %d", what, got.result, decodes, letter, wantDecodes)
		}
	}
	const half = maxCachedText / 2
	expect("a first document", "a", half, 1)
	expect("a second one", "b", half, 2)
	expect("the first again", "a", half, 2)
	expect("one that is too large to keep", "c", maxCachedText+1, 3)
	expect("the second again", "b", half, 3)
	expect("one that does not fit beside them", "d", half, 4)
	expect("the first, which gave way", "a", half, 5)
}
