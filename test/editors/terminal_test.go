//go:build editors

package editors

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// terminal is an editor that runs in a tmux of its own, on the workspace of failingCase.
type terminal struct {
	t                         *testing.T
	socket, server, workspace string
}

// openInTerminal starts an editor on the file with the squiggle. Its settings go in home.
func openInTerminal(t *testing.T, home string, editor ...string) *terminal {
	term := &terminal{t: t, socket: filepath.Join(t.TempDir(), "tmux"), server: buildServer(t), workspace: extract(t, failingCase)}
	run(t, term.workspace, nil, "git", "init", "--quiet") // both editors find the project by this
	run(t, term.workspace, []string{
		"PATH=" + filepath.Dir(term.server) + string(os.PathListSeparator) + os.Getenv("PATH"), "LANG=C.UTF-8",
		"HOME=" + home, "XDG_CONFIG_HOME=" + home, "XDG_CACHE_HOME=" + home,
	}, append(append([]string{"tmux", "-S", term.socket, "new-session", "-d", "-x", "250", "-y", "40"}, editor...), "modules/flow-logs/main.tf")...)
	run(t, term.workspace, nil, "tmux", "-S", term.socket, "set-option", "remain-on-exit", "on")
	t.Cleanup(func() { _ = exec.Command("tmux", "-S", term.socket, "kill-server").Run() })
	return term
}

// press sends keys, and again every few seconds, until the screen shows a text.
func (term *terminal) press(until string, keys ...string) {
	term.t.Helper()
	screen := ""
	for tick := range 150 {
		if tick%20 == 0 {
			for _, key := range keys {
				run(term.t, term.workspace, nil, "tmux", "-S", term.socket, "send-keys", key)
				time.Sleep(100 * time.Millisecond) // or Escape and the next key would be read as one
			}
		}
		time.Sleep(200 * time.Millisecond)
		// tmux does not always draw that the editor has ended, so it is asked as well.
		screen = run(term.t, term.workspace, nil, "tmux", "-S", term.socket,
			"capture-pane", "-p", ";", "display-message", "-p", "#{?pane_dead,Pane is dead,}")
		if strings.Contains(screen, until) {
			return
		}
	}
	term.t.Fatalf("after %q the screen lacks %q:\n%s", keys, until, screen)
}

// quitFixed sends the keys that save all and quit, and checks what was saved.
func (term *terminal) quitFixed(keys ...string) {
	term.t.Helper()
	term.press("Pane is dead", keys...)
	assertFixed(term.t, term.server, term.workspace)
}

func TestHelix(t *testing.T) {
	home := t.TempDir()
	if err := os.CopyFS(filepath.Join(home, "helix"), os.DirFS(inProject(t, "editors/helix"))); err != nil {
		t.Fatal(err)
	}
	term := openInTerminal(t, home, "hx")
	term.press("NOR")
	term.press("aws_cloudwatch_log_group.this is created", "Escape", "]d")
	term.press("Known only after apply", "Escape", "20gg", "gs", "Space", "k")
	term.press("Add the input", "Escape", "Space", "a")
	term.press("[+]", "Enter")
	term.quitFixed(":wqa", "Enter")
}

func TestEmacs(t *testing.T) {
	term := openInTerminal(t, t.TempDir(), "emacs", "-nw", "-q", "--no-splash",
		"--eval", "(setq native-comp-deferred-compilation nil)", "-l", inProject(t, "editors/emacs/tfknown.el"))
	term.press("eglot:")
	term.press("aws_cloudwatch_log_group.this is created", "C-g", "M-<", "M-x", "flymake-goto-next-error", "Enter")
	term.press("Add the input", "C-g", "M-x", "eglot-code-actions", "Enter")
	term.press("y or n", "Enter")
	term.press("has_policy_json = true", "y")
	term.quitFixed("C-u", "C-x", "C-c", "yes", "Enter")
}
