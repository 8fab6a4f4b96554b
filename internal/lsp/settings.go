package lsp

import (
	"cmp"
	"encoding/json"

	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/unit"
)

const settingsSection = "tfknown"

// editorSettings are those that can change during a session.
type editorSettings struct {
	Engine     string `json:"engine"`
	InlayHints bool   `json:"inlayHints"`
	FirstApply bool   `json:"firstApply"`
	Since      string `json:"since"`
}

type initializationOptions struct {
	editorSettings
	Untrusted           bool `json:"untrusted"`
	StatusNotifications bool `json:"statusNotifications"`
	// HoverHasDiagnostics means that the editor shows the diagnostics under the mouse with our hover.
	HoverHasDiagnostics bool `json:"hoverHasDiagnostics"`
	// FinishesLines means that the editor sends tfknown/lineFinished.
	FinishesLines bool `json:"finishesLines"`
}

// liveSettings follows the editor's settings.
type liveSettings struct {
	editorSettings
	monitor     *monitor
	client      *client
	texts       *texts
	runner      *runner
	wakeFetcher chore
	// warnedOfSince means that the user knows that Since names no revision.
	warnedOfSince bool
}

func readInitializationOptions(raw []byte) (initializationOptions, error) {
	options := initializationOptions{editorSettings: editorSettings{InlayHints: true}}
	if isUnset(raw) {
		return options, nil
	}
	err := json.Unmarshal(raw, &options)
	return options, err
}

// isUnset allows for Lua, in which an empty table is encoded as an array.
func isUnset(raw []byte) bool { return len(raw) == 0 || string(raw) == "null" || string(raw) == "[]" }

// startFetching asks the client for its settings, now and whenever it says that they changed.
func (s *liveSettings) startFetching() {
	if s.client.can.configuration {
		s.monitor.attend(s.wakeFetcher, s.fetch)
		s.wakeFetcher.wake()
	}
	if s.client.can.registerConfiguration {
		s.monitor.spawn(func() { s.client.register(protocol.MethodWorkspaceDidChangeConfiguration, nil) })
	}
}

func (s *liveSettings) didChangeConfiguration(params *protocol.DidChangeConfigurationParams) {
	var sections map[string]json.RawMessage
	if json.Unmarshal(params.Settings, &sections) == nil && !isUnset(sections[settingsSection]) {
		s.readSection(sections[settingsSection])
		return
	}
	s.wakeFetcher.wake()
}

// fetch takes the lock.
func (s *liveSettings) fetch() {
	params := &protocol.ConfigurationParams{Items: []protocol.ConfigurationItem{{Section: new(settingsSection)}}}
	var sections []protocol.LSPAny
	err := s.client.call(s.monitor.lifetime, protocol.MethodWorkspaceConfiguration, params, &sections)
	if err == nil && len(sections) == 1 && !isUnset(sections[0]) {
		s.monitor.locked(func() { s.readSection(sections[0]) })
	}
}

// readSection takes what the section leaves out from the initialization options.
func (s *liveSettings) readSection(raw []byte) {
	next := s.client.options.editorSettings
	if err := json.Unmarshal(raw, &next); err != nil {
		s.client.warn("The tfknown settings are ignored: %v.", err)
		return
	}
	s.apply(next)
}

func (s *liveSettings) apply(next editorSettings) {
	previous := s.editorSettings
	s.editorSettings = next
	s.warnedOfSince = s.warnedOfSince && next.Since == previous.Since
	if next.InlayHints != previous.InlayHints {
		s.client.refreshHints.wake()
	}
	if next.Engine == previous.Engine && next.FirstApply == previous.FirstApply && next.Since == previous.Since {
		return
	}
	var engine dialect.Engine
	if cmp.Or(next.Engine, "auto") != "auto" {
		var err error
		if engine, err = dialect.Parse(next.Engine); err != nil {
			s.client.warn("The setting tfknown.engine is ignored: %v.", err)
		}
	}
	s.texts.changeOptions(func(options *unit.Options) {
		options.Engine, options.FirstApply, options.Since = engine, next.FirstApply, next.Since
	})
	if len(s.runner.roots.all) > 0 {
		s.runner.invalidate(everyRoot)
	}
}

// checkSince warns, once for all roots, if an analysis could not read the revision that the settings name.
func (s *liveSettings) checkSince(latest *outcome) {
	if latest == nil || s.Since == "" || s.warnedOfSince {
		return
	}
	if base := latest.Setup.Base; base != nil && base.Err != nil {
		s.warnedOfSince = true
		s.client.warn("The setting tfknown.since names %q, which is no revision that git can read here. "+
			"Correct it or clear it. Until then, what your change breaks is only a warning.", s.Since)
	}
}
