package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"time"

	"tfknown-ls/internal/testing/oracle"
)

const (
	// engine reads the schemas, and is the source of the built-in types.
	engineVersion = "1.15.5"
	engine        = "terraform-" + engineVersion
)

func main() {
	var j job
	flag.StringVar(&j.out, "out", "internal/analysis/provider/tables", "the folder to write tables to")
	flag.StringVar(&j.progress, "resume", "", "a folder that keeps what is measured, and from which a later run goes on")
	flag.Func("types", "with -resume, measure only the resource types that match this `pattern`, even if that was done", func(pattern string) (err error) {
		j.only, err = regexp.Compile(pattern)
		return err
	})
	flag.BoolVar(&j.installOnly, "install", false, "only install the releases")
	limit := flag.Duration("for", 24*time.Hour, "with -resume, stop after this long, with exit code 3")
	verbose := flag.Bool("v", false, "say what each type cost, and why one could not be planned")
	flag.Parse()
	if *verbose {
		slog.SetLogLoggerLevel(slog.LevelDebug)
	}
	j.deadline = time.Now().Add(*limit)
	if err := j.run(context.Background(), flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "providerfacts:", err)
		if errors.Is(err, errOutOfTime) {
			os.Exit(3)
		}
		os.Exit(1)
	}
}

func (j job) run(ctx context.Context, names []string) (err error) {
	for _, name := range names {
		if len(releases(name)) == 0 {
			return fmt.Errorf("%s is not among the releases in releases.go", name)
		}
	}
	for _, r := range releases(names...) {
		if r != builtin {
			if err := r.Install(ctx); err != nil {
				return err
			}
		}
	}
	if j.installOnly {
		return nil
	}
	if err := oracle.Isolate(); err != nil {
		return err
	}
	if j.lab, err = openLab(standIn()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, j.lab.close()) }()
	if j.progress == "" {
		j.progress = j.lab.dir
	}
	for _, r := range releases(names...) {
		if err := j.generate(ctx, r); err != nil {
			return fmt.Errorf("%s: %w", r, err)
		}
	}
	return nil
}
