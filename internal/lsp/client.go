package lsp

import (
	"time"

	"go.lsp.dev/protocol"
)

// client is the editor: the connection to it, and what it can do.
type client struct {
	*connection
	monitor *monitor
	// can and options do not change after initialize, so reading them needs no lock.
	can     clientAbilities
	options initializationOptions
	pages   rulePages

	// These ask the client to pull diagnostics and inlay hints again.
	refreshDiagnostics, refreshHints chore

	// statusRest is the least time between two statusChanged. A monorepo finishes hundreds of roots a second.
	statusRest  time.Duration
	statusSent  time.Time
	isStatusDue bool
}

func newClient(m *monitor, conn *connection) *client {
	return &client{
		connection: conn, monitor: m,
		refreshDiagnostics: newChore(), refreshHints: newChore(), statusRest: 250 * time.Millisecond,
	}
}

// startRefreshing follows initialized, before which a server may ask nothing.
func (c *client) startRefreshing() {
	// A client may refuse a refresh, and then there is nothing else to try.
	ask := func(method string) func() {
		return func() { _ = c.call(c.monitor.lifetime, method, nil, nil) }
	}
	if c.can.refreshDiagnostics {
		c.monitor.attend(c.refreshDiagnostics, ask(protocol.MethodWorkspaceDiagnosticRefresh))
	}
	if c.can.refreshHints {
		c.monitor.attend(c.refreshHints, ask(protocol.MethodWorkspaceInlayHintRefresh))
	}
}

// register asks for notifications of a method, and reports whether the client agreed. It needs no lock.
func (c *client) register(method string, options any) bool {
	params := &protocol.RegistrationParams{Registrations: []protocol.Registration{
		{ID: "tfknown/" + method, Method: method, RegisterOptions: encode(options)},
	}}
	return c.call(c.monitor.lifetime, protocol.MethodClientRegisterCapability, params, nil) == nil
}

// statusChanged says that the status and the overview may have other answers now.
func (c *client) statusChanged() {
	if !c.options.StatusNotifications || c.isStatusDue {
		return
	}
	send := func() {
		c.statusSent, c.isStatusDue = time.Now(), false
		c.notify("tfknown/statusChanged", nil)
	}
	if rest := c.statusRest - time.Since(c.statusSent); rest > 0 {
		c.isStatusDue = true
		c.monitor.after(rest, send)
	} else {
		send()
	}
}
