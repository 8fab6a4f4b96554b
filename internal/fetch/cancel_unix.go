//go:build unix

package fetch

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren makes the end of a command's context also end what it has started, such as ssh.
// In a session of its own, a child that wants to ask for a password fails instead of waiting.
func cancelWithChildren(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
