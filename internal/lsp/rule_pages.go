package lsp

import (
	"os"
	"path/filepath"
	"sync"

	"go.lsp.dev/uri"

	"tfknown-ls/docs/rules"
	"tfknown-ls/internal/analysis/diag"
)

// rulePages gives the rules' pages addresses that an editor can open, by writing each to the
// user's cache folder when it is first needed.
type rulePages struct {
	mu      sync.Mutex
	written map[diag.Code]uri.URI
}

// uri is empty if the page cannot be written. The explain request and command still have it.
func (p *rulePages) uri(code diag.Code) uri.URI {
	p.mu.Lock()
	defer p.mu.Unlock()
	if address, tried := p.written[code]; tried {
		return address
	}
	if p.written == nil {
		p.written = map[diag.Code]uri.URI{}
	}
	p.written[code] = ""
	if page, found := rules.Page(string(code)); found {
		if path, err := cachePage(string(code)+".md", page); err == nil {
			p.written[code] = hostPlatform.uri(path)
		}
	}
	return p.written[code]
}

func cachePage(name, page string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "tfknown-ls", "rules", name)
	if cached, err := os.ReadFile(path); err == nil && string(cached) == page {
		return path, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, []byte(page), 0o644)
}
