//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/sync/errgroup"
)

// coldCheck times whole processes. The floor goes first, which warms the file cache for the rest.
func (b *bench) coldCheck() error {
	b.table("Cold check", "Folder", "Program", "Runs", "Wall ms", "CPU ms", "Peak MiB", "Wall ÷ floor", "Wall ÷ check")
	emptyConfig := filepath.Join(b.scratch, "tflint.hcl")
	if err := os.WriteFile(emptyConfig, nil, 0o644); err != nil {
		return err
	}
	parser, err := floorProgram()
	if err != nil {
		return err
	}
	for _, folder := range b.folders {
		target := filepath.Join(folder, b.subfolder)
		medians, err := inTurn(b.runs,
			func() (usage, error) { return parser.measure(folder, "-floor", ".") },
			func() (usage, error) { return b.server.measure(target, "check", "--fail-on", "never") })
		if err != nil {
			return err
		}
		floor, check := medians[0], medians[1]
		row := func(subfolder, name string, runs int, u usage) {
			b.row(filepath.Join(filepath.Base(folder), subfolder), name, strconv.Itoa(runs), milliseconds(u.wall),
				milliseconds(u.cpu), mebibytes(u.peakKiB), ratio(u.wall, floor.wall), ratio(u.wall, check.wall))
		}
		row(".", "floor", b.runs, floor)
		row(b.subfolder, "`tfknown-ls check`", b.runs, check)
		if b.tflint.path != "" {
			tflint, err := b.tflint.measureRuns(b.peerRuns, target, "--recursive", "--config", emptyConfig)
			if err != nil {
				return err
			}
			row(b.subfolder, fmt.Sprintf("`tflint --recursive` (exit %d)", tflint.exitCode), b.peerRuns, tflint)
		}
	}
	return nil
}

// floorProgram runs parseAll, in a process of its own like the programs that it is compared with.
func floorProgram() (program, error) {
	self, err := os.Executable()
	return program{name: "floor", path: self}, err
}

func (b *bench) floor(folder string) (usage, error) {
	parser, err := floorProgram()
	if err != nil {
		return usage{}, err
	}
	return parser.measureRuns(b.runs, folder, "-floor", ".")
}

// parseAll is the least that an analyser of whole files must do: it parses every .tf file on all
// cores, and keeps nothing.
func parseAll(folder string) error {
	paths := make(chan string, 1024)
	var workers errgroup.Group
	for range runtime.NumCPU() {
		workers.Go(func() (failure error) {
			for path := range paths {
				content, err := os.ReadFile(path)
				if err != nil {
					failure = err
					continue
				}
				_, _ = hclsyntax.ParseConfig(content, path, hcl.InitialPos)
			}
			return failure
		})
	}
	workers.Go(func() error {
		defer close(paths)
		return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && skipped[entry.Name()]:
				return filepath.SkipDir
			case entry.Type().IsRegular() && filepath.Ext(path) == ".tf":
				paths <- path
			}
			return nil
		})
	})
	return workers.Wait()
}

// skipped holds the folders that check does not search either.
var skipped = map[string]bool{".git": true, ".terraform": true, ".terragrunt-cache": true, "node_modules": true}
