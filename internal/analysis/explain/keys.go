package explain

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/eval"
	"tfknown-ls/internal/analysis/value"
)

// keysDigest stands for the instance keys that a count, for_each or enabled gives in each instance
// of its module. Unlike a hover, it covers them all, secret ones too.
func keysDigest(outcomes []*eval.Outcome) (digest diag.Digest) {
	var text []byte
	add := func(key string) { text = append(binary.AppendUvarint(text, uint64(len(key))), key...) }
	for _, outcome := range outcomes {
		switch v := outcome.Value.Expand(); {
		case v.Kind != value.Composite:
			if count, isCount := value.WholeNumber(v.Unmarked()); isCount { // count = "2" is count = 2
				add(strconv.Itoa(count))
			} else {
				enabled, _ := convert.Convert(v.Unmarked(), cty.String)
				add(fmt.Sprintf("%#v", enabled))
			}
		case v.Shape().Keyed():
			for _, key := range v.Keys() {
				add(key)
			}
		default:
			for i := range v.Len() {
				add(v.Part(i).Text())
			}
		}
		text = append(text, endOfKeys...)
	}
	hash := fnv.New128a()
	_, _ = hash.Write(text) // it never fails
	hash.Sum(digest[:0])
	return digest
}

// endOfKeys follows the keys of one module instance. No key's length is written so.
const endOfKeys = "\x80\x00"
