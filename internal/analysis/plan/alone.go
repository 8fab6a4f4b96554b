package plan

import (
	"tfknown-ls/internal/analysis/addrs"
	"tfknown-ls/internal/config"
)

// Alone returns one of a target's modules as any caller would meet it. key leads to it from the root.
func (t *Target) Alone(module *config.Module, key string) *Target {
	return &Target{Module: module, Reusable: true, Engine: t.Engine, Providers: t.Providers, Sources: sourcesBelow{t.Sources, key}}
}

// sourcesBelow finds the callees of a module that is analysed as if it were the root.
type sourcesBelow struct {
	Sources
	key string
}

func (s sourcesBelow) Callee(caller *config.Module, call *config.Block, key string) (*config.Module, error) {
	return s.Sources.Callee(caller, call, addrs.Qualify(s.key, key))
}
