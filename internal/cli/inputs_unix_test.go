//go:build unix

package cli

import (
	"os"
	"syscall"
	"testing"
)

func TestAStateMayComeThroughAPipe(t *testing.T) {
	p := newProject(t, nullTest)
	p.check(syscall.Mkfifo(p.path("pipe"), 0o600))
	go func() { _ = os.WriteFile(p.path("pipe"), []byte(petInState), 0o600) }()
	p.finds("--state pipe", "warning unknown-count app/main.tf:5")
}
