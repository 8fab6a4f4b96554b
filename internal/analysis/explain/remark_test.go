package explain

import (
	"testing"

	"tfknown-ls/internal/analysis/remark"
)

func TestEveryRemarkHasWords(t *testing.T) {
	for kind := range remark.Kinds {
		if (phrases[kind] == "") == (gaps[kind].detail == "") {
			t.Errorf("kind %d needs words in exactly one of phrases and gaps", kind)
		}
	}
}

func TestRemarksNest(t *testing.T) {
	got := Remark(remark.OverLimit.Of(remark.CallDepth.Of(256)))
	if want := "Not analysed: calls are nested more than 256 deep, which is the analyser's limit."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
