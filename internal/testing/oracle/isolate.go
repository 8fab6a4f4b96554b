package oracle

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

const isolatedMark = "TFKNOWN_ORACLE_ISOLATED"

// Isolate replaces the process with a copy of itself in a network namespace that has only loopback,
// and returns nil in that copy. It needs Linux, unshare (util-linux) and ip (iproute2).
func Isolate() error {
	if os.Getenv(isolatedMark) != "" {
		return CheckIsolation()
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	unshare, err := exec.LookPath("unshare")
	if err != nil {
		return fmt.Errorf("engines run only in a network namespace: %w", err)
	}
	// The PID namespace ends every provider with this process, however that dies.
	args := slices.Concat([]string{
		"unshare", "--map-root-user", "--net", "--pid", "--kill-child",
		"sh", "-c", `PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"`, "sh", self,
	}, os.Args[1:])
	return syscall.Exec(unshare, args, append(os.Environ(), isolatedMark+"=1"))
}

// Main is the body of a TestMain: it isolates the process, keeps an open oracle in *shared while the
// tests run, and returns the exit code.
//
//	func TestMain(m *testing.M) { os.Exit(oracle.Main(m, &engines)) }
func Main(tests interface{ Run() int }, shared **Oracle) int {
	code := 0
	err := Isolate()
	if err == nil {
		*shared, err = Open()
	}
	if err == nil {
		code = tests.Run()
		err = (*shared).Close()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return code
}

// CheckIsolation fails unless the process has only the loopback interface.
func CheckIsolation() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, device := range interfaces {
		if device.Flags&net.FlagUp != 0 && device.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("network interface %s is up: engines run only after oracle.Isolate", device.Name)
		}
	}
	return nil
}
