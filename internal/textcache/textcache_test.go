package textcache

import "testing"

func TestTheTextUsedLongestAgoMakesRoom(t *testing.T) {
	table := New[int](8)
	table.Add(Key{Text: "aaaa"}, 1)
	table.Add(Key{Text: "bbbb"}, 2)
	table.Get(Key{Text: "aaaa"})
	table.Add(Key{Text: "cccc"}, 3)
	for text, want := range map[string]int{"aaaa": 1, "bbbb": 0, "cccc": 3} {
		if got, _ := table.Get(Key{Text: text}); got != want {
			t.Errorf("%s has %d, want %d", text, got, want)
		}
	}
	if _, found := table.Get(Key{Format: "yaml", Text: "aaaa"}); found {
		t.Error("a text was found under another format")
	}
}
