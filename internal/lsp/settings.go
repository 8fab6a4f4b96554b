package lsp

import (
	"cmp"
	"encoding/json"

	"go.lsp.dev/protocol"

	"tfknown-ls/internal/analysis/dialect"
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

func (s *server) didChangeConfiguration(params *protocol.DidChangeConfigurationParams) {
	var sections map[string]json.RawMessage
	if json.Unmarshal(params.Settings, &sections) == nil && !isUnset(sections[settingsSection]) {
		s.readSection(sections[settingsSection])
		return
	}
	signal(s.chores.fetchSettings)
}

func (s *server) fetchSettings() {
	params := &protocol.ConfigurationParams{Items: []protocol.ConfigurationItem{{Section: new(settingsSection)}}}
	var sections []protocol.LSPAny
	if s.conn.call(s.lifetime, protocol.MethodWorkspaceConfiguration, params, &sections) == nil && len(sections) == 1 && !isUnset(sections[0]) {
		s.locked(func() { s.readSection(sections[0]) })
	}
}

// readSection takes what the section leaves out from the initialization options.
func (s *server) readSection(raw []byte) {
	next := s.startup.editorSettings
	if err := json.Unmarshal(raw, &next); err != nil {
		s.conn.warn("The tfknown settings are ignored: %v.", err)
		return
	}
	s.applySettings(next)
}

func (s *server) applySettings(next editorSettings) {
	previous := s.settings
	s.settings = next
	if next.InlayHints != previous.InlayHints && s.phase == running {
		signal(s.chores.refreshHints)
	}
	if next.Engine == previous.Engine && next.FirstApply == previous.FirstApply && next.Since == previous.Since {
		return
	}
	options := s.snapshot.Options()
	options.Engine, options.FirstApply, options.Since = dialect.Engine{}, next.FirstApply, next.Since
	if cmp.Or(next.Engine, "auto") != "auto" {
		var err error
		if options.Engine, err = dialect.Parse(next.Engine); err != nil {
			s.conn.warn("The setting tfknown.engine is ignored: %v.", err)
		}
	}
	s.snapshot = s.snapshot.WithOptions(options)
	if len(s.roots) > 0 {
		s.invalidate(everyRoot)
	}
}
