//go:build linux

package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// servers lists the language servers to compare, the peer first so that our row can give ratios to it.
func (b *bench) servers() []program {
	if b.terraformLS.path == "" {
		return []program{b.server}
	}
	return []program{b.terraformLS, b.server}
}

// mistake is a block that the server reports. No two are alike, so no cache can hold the answer.
func mistake(server program, number int) string {
	if server.peer {
		return fmt.Sprintf("locals {\n  bench_%d = var.bench_undeclared_%[1]d\n}\n", number)
	}
	return fmt.Sprintf("resource \"terraform_data\" \"bench_%d\" {\n  count = null\n}\n", number)
}

func (b *bench) label(folder string) string { return filepath.Join(filepath.Base(folder), b.file) }

// versus is the ratio to the peer's figure, where there is one.
func versus(own, peer time.Duration) string {
	if peer == 0 {
		return ""
	}
	return ratio(own, peer)
}

// editLatency times from a whole-text didChange that adds a mistake to the publication that reports it.
// The CPU of an edit covers every root that reads the file.
func (b *bench) editLatency() error {
	b.table(fmt.Sprintf("Edit to diagnostics, %d edits", b.edits), "File", "Server", "Median ms", "p95 ms",
		"CPU ms per edit", "Peak MiB", "Floor ms", "Floor CPU ms", "Median ÷ floor", "CPU ÷ floor CPU", "Median ÷ terraform-ls", "p95 ÷ terraform-ls")
	for _, folder := range b.folders {
		floor, err := b.floor(folder)
		if err != nil {
			return err
		}
		var peerMedian, peerP95 time.Duration
		for _, server := range b.servers() {
			latencies, cost, err := b.timeEdits(server, folder)
			if err != nil {
				return fmt.Errorf("%s: %w", server.name, err)
			}
			middle, p95 := median(latencies), percentile(latencies, 95)
			b.row(b.label(folder), server.name, milliseconds(middle), milliseconds(p95), milliseconds(cost.cpu),
				mebibytes(cost.peakKiB), milliseconds(floor.wall), milliseconds(floor.cpu),
				ratio(middle, floor.wall), ratio(cost.cpu, floor.cpu), versus(middle, peerMedian), versus(p95, peerP95))
			peerMedian, peerP95 = middle, p95
		}
	}
	return nil
}

// timeEdits returns the latencies, and a reading whose CPU is per edit. Each mistake is taken out
// again by an edit that is not timed, and the server is idle before every edit.
func (b *bench) timeEdits(server program, folder string) ([]time.Duration, reading, error) {
	s, err := b.startSession(server, folder, mistake(server, 0))
	if err != nil {
		return nil, reading{}, err
	}
	defer s.close()
	if err := s.await(true); err != nil {
		return nil, reading{}, err
	}
	before, err := s.settle()
	if err != nil {
		return nil, reading{}, err
	}
	var latencies []time.Duration
	var after reading
	for number := 1; number <= b.edits; number++ {
		for _, added := range []string{"", mistake(server, number)} {
			start := time.Now()
			if err := s.edit(added); err != nil {
				return nil, reading{}, err
			}
			if added != "" {
				latencies = append(latencies, time.Since(start))
			}
			if after, err = s.settle(); err != nil {
				return nil, reading{}, err
			}
		}
	}
	after.cpu = (after.cpu - before.cpu) / time.Duration(2*b.edits)
	return latencies, after, nil
}

// keyThenHover times from a key that is typed in a comment to the answer to a hover that follows at once.
func (b *bench) keyThenHover() error {
	b.table(fmt.Sprintf("A key, then a hover, median of %d", b.runs), "File", "Wall ms", "CPU ms per key", "Peak MiB", "Floor ms", "Wall ÷ floor")
	for _, folder := range b.folders {
		floor, err := b.floor(folder)
		if err != nil {
			return err
		}
		waits, cost, err := b.timeHovers(folder)
		if err != nil {
			return err
		}
		b.row(b.label(folder), milliseconds(median(waits)), milliseconds(cost.cpu), mebibytes(cost.peakKiB),
			milliseconds(floor.wall), ratio(median(waits), floor.wall))
	}
	return nil
}

// timeHovers returns the waits, and a reading whose CPU is per key. The server is idle before every key.
func (b *bench) timeHovers(folder string) (waits []time.Duration, after reading, err error) {
	s, err := b.startSession(b.server, folder, "#")
	if err != nil {
		return nil, after, err
	}
	defer s.close()
	if err := s.hover(); err != nil {
		return nil, after, err
	}
	before, err := s.settle()
	for keys := 1; keys <= b.runs && err == nil; keys++ {
		start := time.Now()
		if err = errors.Join(s.change("#"+strings.Repeat("a", keys)), s.hover()); err == nil {
			waits = append(waits, time.Since(start))
			after, err = s.settle()
		}
	}
	after.cpu = (after.cpu - before.cpu) / time.Duration(b.runs)
	return waits, after, err
}

// firstDiagnostics times from the start of the process to the report of a mistake in the opened file.
func (b *bench) firstDiagnostics() error {
	b.table(fmt.Sprintf("Start to first diagnostics, median of %d", b.runs), "File", "Server", "Wall ms", "Floor ms", "Wall ÷ floor")
	for _, folder := range b.folders {
		floor, err := b.floor(folder)
		if err != nil {
			return err
		}
		for _, server := range b.servers() {
			waits := make([]time.Duration, b.runs)
			for run := range waits {
				if waits[run], err = b.timeFirstDiagnostics(server, folder); err != nil {
					return fmt.Errorf("%s: %w", server.name, err)
				}
			}
			b.row(b.label(folder), server.name, milliseconds(median(waits)), milliseconds(floor.wall), ratio(median(waits), floor.wall))
		}
	}
	return nil
}

func (b *bench) timeFirstDiagnostics(server program, folder string) (time.Duration, error) {
	start := time.Now()
	s, err := b.startSession(server, folder, mistake(server, 0))
	if err != nil {
		return 0, err
	}
	defer s.close()
	err = s.await(true)
	return time.Since(start), err
}

// serverMemory reads our server's resident memory once it has indexed, and after each fifth of the edits.
func (b *bench) serverMemory() error {
	const steps = 5
	columns := []string{"File"}
	marks := make([]int, steps+1)
	for step := range marks {
		marks[step] = b.memoryEdits * step / steps
		columns = append(columns, "After "+strconv.Itoa(marks[step]))
	}
	b.table("Server memory over edits, resident MiB", append(columns, "Peak", "Last ÷ first fifth")...)
	for _, folder := range b.folders {
		readings, err := b.readMemory(folder, marks)
		if err != nil {
			return err
		}
		cells := []string{b.label(folder)}
		for _, r := range readings {
			cells = append(cells, mebibytes(r.residentKiB))
		}
		last := readings[steps]
		b.row(append(cells, mebibytes(last.peakKiB), ratio(last.residentKiB, readings[1].residentKiB))...)
	}
	return nil
}

// readMemory takes a reading after each of the given numbers of edits.
func (b *bench) readMemory(folder string, marks []int) ([]reading, error) {
	s, err := b.startSession(b.server, folder, mistake(b.server, 0))
	if err != nil {
		return nil, err
	}
	defer s.close()
	if err := s.await(true); err != nil {
		return nil, err
	}
	readings := make([]reading, len(marks))
	for i, mark := range marks {
		for s.version < mark {
			added := ""
			if s.version%2 == 1 {
				added = mistake(b.server, s.version)
			}
			if err := s.edit(added); err != nil {
				return nil, err
			}
		}
		if readings[i], err = s.settle(); err != nil {
			return nil, err
		}
	}
	return readings, nil
}
