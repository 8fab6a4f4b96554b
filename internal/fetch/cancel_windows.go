package fetch

import (
	"os/exec"
	"strconv"
)

// cancelWithChildren makes the end of a command's context also end what it has started, such as ssh.
func cancelWithChildren(command *exec.Cmd) {
	command.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(command.Process.Pid)).Run()
	}
}
