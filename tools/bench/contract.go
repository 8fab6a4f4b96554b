//go:build linux

package main

import (
	"path/filepath"
	"strconv"
)

// contracts times the contract command against the floor.
func (b *bench) contracts() error {
	b.table("Contract", "Folder", "Runs", "Floor CPU ms", "CPU ms", "Peak MiB", "CPU ÷ floor", "Wall ÷ floor")
	parser, err := floorProgram()
	if err != nil {
		return err
	}
	for _, folder := range b.folders {
		medians, err := inTurn(b.runs,
			func() (usage, error) { return parser.measure(folder, "-floor", ".") },
			func() (usage, error) { return b.server.measure(folder, "contract") })
		if err != nil {
			return err
		}
		floor, contract := medians[0], medians[1]
		b.row(filepath.Base(folder), strconv.Itoa(b.runs), milliseconds(floor.cpu), milliseconds(contract.cpu),
			mebibytes(contract.peakKiB), ratio(contract.cpu, floor.cpu), ratio(contract.wall, floor.wall))
	}
	return nil
}
