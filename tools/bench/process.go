//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A program is one of those being measured. Its path is empty if it was not given.
type program struct {
	name, path string
	peer       bool
}

// command prepares a run in a folder. A peer gets a network namespace of its own, with no way out.
func (p program) command(folder string, args ...string) *exec.Cmd {
	command := exec.Command(p.path, args...)
	command.Dir = folder
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if p.peer {
		command.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET
		command.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), ContainerID: os.Getuid(), Size: 1}}
		command.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), ContainerID: os.Getgid(), Size: 1}}
	}
	return command
}

// usage is what a whole run cost. CPU includes child processes; peak is of the largest process, and
// never reads below the size of this one, from which it was forked.
type usage struct {
	wall, cpu time.Duration
	peakKiB   int64
	exitCode  int
}

// measureRuns returns the median of each cost over several runs, and the last exit code.
func (p program) measureRuns(runs int, folder string, args ...string) (usage, error) {
	medians, err := inTurn(runs, func() (usage, error) { return p.measure(folder, args...) })
	return medians[0], err
}

// inTurn makes one run of each measurement, then the next of each, so that a change in the machine's
// speed falls on all alike. It returns their medians, each with its last exit code.
func inTurn(runs int, measurements ...func() (usage, error)) ([]usage, error) {
	n := len(measurements)
	medians, walls, cpus, peaks := make([]usage, n), make([][]time.Duration, n), make([][]time.Duration, n), make([][]int64, n)
	for range runs {
		for i, measure := range measurements {
			u, err := measure()
			if err != nil {
				return medians, err
			}
			walls[i], cpus[i], peaks[i] = append(walls[i], u.wall), append(cpus[i], u.cpu), append(peaks[i], u.peakKiB)
			medians[i] = usage{median(walls[i]), median(cpus[i]), median(peaks[i]), u.exitCode}
		}
	}
	return medians, nil
}

func (p program) measure(folder string, args ...string) (usage, error) {
	command := p.command(folder, args...)
	var stderr strings.Builder
	command.Stderr = &stderr
	start := time.Now()
	err := command.Run()
	wall := time.Since(start)
	// A peer may object to the code that it reads. Our own runs are asked to exit 0 whatever they find.
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!p.peer || !ok || !exit.Exited()) {
		return usage{}, fmt.Errorf("%s in %s: %w\n%s", p.name, folder, err, &stderr)
	}
	state := command.ProcessState
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // It is narrower on 32-bit systems.
	return usage{wall, state.UserTime() + state.SystemTime(), peak, state.ExitCode()}, nil
}

// A reading is what a live process has cost so far, without its children.
type reading struct {
	cpu                  time.Duration
	residentKiB, peakKiB int64
}

func readProcess(pid int) (reading, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return reading{}, err
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return reading{}, err
	}
	var r reading
	// After the name, which may hold spaces, the 12th and 13th fields are user and system time in hundredths of a second.
	for _, field := range strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))[11:13] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return reading{}, err
		}
		r.cpu += time.Duration(ticks) * 10 * time.Millisecond
	}
	for label, into := range map[string]*int64{"VmRSS:": &r.residentKiB, "VmHWM:": &r.peakKiB} {
		_, rest, _ := strings.Cut(string(status), label)
		if _, err := fmt.Sscan(rest, into); err != nil {
			return reading{}, fmt.Errorf("process %d has no %s %w", pid, label, err)
		}
	}
	return r, nil
}
