package config

import (
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/source"
)

// recent has the blocks that were parsed last, in any file. The roots of an estate repeat about half
// of their text, and copying a tree costs much less than parsing it. It is keyed by text, so it is never stale.
var recent recentBlocks

const (
	maxRecentBlock = 4 << 10
	// maxRecentText bounds each of the two generations.
	maxRecentText = 96 << 10
)

type recentBlocks struct {
	mutex      sync.Mutex
	young, old map[string]parsedBlock
	bytes      int
}

type parsedBlock struct {
	body  *hclsyntax.Body
	start hcl.Pos
}

// parse returns what parseBlocks would.
func (r *recentBlocks) parse(file *source.File, start hcl.Pos, end int) (*hclsyntax.Body, *fault) {
	text := file.Text[start.Byte:end]
	if len(text) > maxRecentBlock || start.Column != 1 {
		return parseBlocks(file, start, end)
	}
	if known := r.find(text); known.body != nil {
		return shiftBody(known.body, known.start, start, file.Path), nil
	}
	body, failure := parseBlocks(file, start, end)
	if failure == nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.keep(text, parsedBlock{body, start})
	}
	return body, failure
}

func (r *recentBlocks) find(text []byte) parsedBlock {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	known := r.young[string(text)]
	if known.body == nil {
		if known = r.old[string(text)]; known.body != nil {
			r.keep(text, known)
		}
	}
	return known
}

func (r *recentBlocks) keep(text []byte, block parsedBlock) {
	if r.bytes += len(text); r.young == nil || r.bytes > maxRecentText {
		r.young, r.old, r.bytes = map[string]parsedBlock{}, r.young, len(text)
	}
	r.young[string(text)] = block
}
