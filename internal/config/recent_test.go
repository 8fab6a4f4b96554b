package config

import (
	"reflect"
	"testing"
)

func TestABlockFromAnotherFileIsAsIfParsedHere(t *testing.T) {
	ParseFile(textFile("first.tf", typical(t)))
	second := textFile("second.tf", "# moved\n\n"+typical(t))
	pieces := ParseFile(second).pieces
	if len(pieces) == 0 {
		t.Fatal("no blocks")
	}
	for _, piece := range pieces {
		if want, _ := parseBody(second, piece.start, piece.end); !reflect.DeepEqual(piece.body, want) {
			t.Errorf("the block on line %d differs from its own parse", piece.start.Line)
		}
	}
}
