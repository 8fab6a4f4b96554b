//go:build unix

package behaviour

import (
	"path/filepath"
	"syscall"
	"testing"
)

func TestFileFunctionsDoNotWaitOnAPipe(t *testing.T) {
	for _, call := range []string{`file("pipe")`, `filemd5("pipe")`, `templatefile("pipe", {})`} {
		t.Run(call, func(t *testing.T) {
			dir := writeWithWitness(t, alone(counted("length("+call+")")))
			if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			for _, d := range checkBeside(t, dir) {
				if d.Code != "not-analysed" {
					t.Errorf("%s: %s", d.Code, d.Message)
				}
			}
		})
	}
}
