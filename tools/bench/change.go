//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"tfknown-ls/internal/testing/gittest"
)

// changeRun times the check of a pull request that adds a resource to one file. It works in a copy of
// each folder, and its CPU time includes git's.
func (b *bench) changeRun() error {
	b.table("Change run", "Folder", "Program", "Runs", "Wall ms", "CPU ms", "Peak MiB", "Wall ÷ floor", "CPU ÷ floor")
	parser, err := floorProgram()
	if err != nil {
		return err
	}
	for i, folder := range b.folders {
		checkout := filepath.Join(b.scratch, "change"+strconv.Itoa(i))
		if err := b.proposeChange(folder, checkout); err != nil {
			return err
		}
		medians, err := inTurn(b.runs,
			func() (usage, error) { return parser.measure(checkout, "-floor", ".") },
			func() (usage, error) {
				return b.server.measure(checkout, "check", "--since", "HEAD~1", "--fail-on", "never")
			})
		if err != nil {
			return err
		}
		for n, name := range []string{"floor", "`tfknown-ls check --since HEAD~1`"} {
			u := medians[n]
			b.row(filepath.Base(folder), name, strconv.Itoa(b.runs), milliseconds(u.wall), milliseconds(u.cpu),
				mebibytes(u.peakKiB), ratio(u.wall, medians[0].wall), ratio(u.cpu, medians[0].cpu))
		}
	}
	return nil
}

// proposeChange copies a checkout, and commits the edit there.
func (b *bench) proposeChange(folder, checkout string) error {
	if output, err := exec.Command("cp", "-a", folder, checkout).CombinedOutput(); err != nil {
		return fmt.Errorf("copying %s: %w: %s", folder, err, output)
	}
	file, err := os.OpenFile(filepath.Join(checkout, b.file), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\nresource \"terraform_data\" \"proposed\" { count = 1 }\n")
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	// Git reads again every file that was written in the same second as its index.
	time.Sleep(time.Second)
	_, err = gittest.Run(checkout, "commit -qm proposed -- "+b.file)
	return err
}
