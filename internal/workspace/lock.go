package workspace

import (
	"errors"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/config"
)

func (r *loadedRoot) checkLock() []analysis.Finding { return nil }

func parseState([]byte) (*config.State, error) { return nil, errors.ErrUnsupported }
