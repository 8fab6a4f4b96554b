package explain

import (
	"fmt"
	"hash/fnv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
)

// keysDigest stands for the instance keys that a count, for_each or enabled gives in each instance
// of its module. Unlike a hover, it covers them all, secret ones too.
func keysDigest(outcomes []*eval.Outcome) (digest diag.Digest) {
	hash := fnv.New128a()
	for _, outcome := range outcomes {
		v := outcome.Value.Expand()
		switch {
		case v.Kind != value.Composite:
			if count, isCount := value.WholeNumber(v.Unmarked()); isCount { // count = "2" is count = 2
				fmt.Fprint(hash, count, " ")
			} else {
				text, _ := convert.Convert(v.Unmarked(), cty.String)
				fmt.Fprintf(hash, "%#v", text)
			}
		case v.Shape().Keyed():
			fmt.Fprintf(hash, "%q", v.Keys())
		default:
			keys := make([]string, v.Len())
			for i := range keys {
				if key := v.Part(i); key.Kind == value.Known && key.Type() == cty.String && !key.IsNull() {
					keys[i] = key.Unmarked().AsString()
				}
			}
			fmt.Fprintf(hash, "%q", keys)
		}
	}
	copy(digest[:], hash.Sum(nil))
	return digest
}
