//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A shape generates configurations that grow in one respect, as contents by file name. In each, a
// value that is unknown until apply reaches a count at the far end.
type shape struct {
	name     string
	size     int
	generate func(size int) map[string]string
}

var shapes = []shape{
	{"modules", 100, manyModules},
	{"instances", 100, manyInstances},
	{"call depth", 10, deepCalls},
}

// scaling checks each shape at its size and at ten times that. It prints what was found too, since
// a run that gave up at a limit would look fast.
func (b *bench) scaling() error {
	b.table(fmt.Sprintf("Scaling, median of %d", b.runs), "What grows", "Size", "Errors", "Not analysed",
		"Wall ms", "CPU ms", "Peak MiB", "Wall ÷ small", "CPU ÷ small", "Peak ÷ small")
	for _, s := range shapes {
		var small usage
		for _, size := range []int{s.size, 10 * s.size} {
			folder := filepath.Join(b.scratch, fmt.Sprint(s.name, size))
			if err := writeFiles(folder, s.generate(size)); err != nil {
				return err
			}
			u, err := b.server.measureRuns(b.runs, folder, "check", "--fail-on", "never")
			if err != nil {
				return err
			}
			failures, notAnalysed, err := b.countFindings(folder)
			if err != nil {
				return err
			}
			if size == s.size {
				small = u
			}
			b.row(s.name, strconv.Itoa(size), strconv.Itoa(failures), strconv.Itoa(notAnalysed),
				milliseconds(u.wall), milliseconds(u.cpu), mebibytes(u.peakKiB),
				ratio(u.wall, small.wall), ratio(u.cpu, small.cpu), ratio(u.peakKiB, small.peakKiB))
		}
	}
	return nil
}

func (b *bench) countFindings(folder string) (failures, notAnalysed int, err error) {
	output, err := b.server.command(folder, "check", "--fail-on", "never", "--format", "json").Output()
	if err != nil {
		return 0, 0, err
	}
	var report struct {
		Diagnostics []struct{ Code, Severity string }
	}
	err = json.Unmarshal(output, &report)
	for _, d := range report.Diagnostics {
		if d.Severity == "error" {
			failures++
		} else if d.Code == "not-analysed" {
			notAnalysed++
		}
	}
	return failures, notAnalysed, err
}

const origin = "resource \"terraform_data\" \"origin\" {}\n"

func manyModules(size int) map[string]string {
	files := map[string]string{}
	var root strings.Builder
	root.WriteString(origin)
	for i := range size {
		id := `"known"`
		if i == size-1 {
			id = "terraform_data.origin.id"
		}
		name := fmt.Sprint("m", i)
		root.WriteString(call(name, "./"+name, strconv.Quote(name), id))
		files[name+"/main.tf"] = module(name) + sink
	}
	files["main.tf"] = root.String()
	return files
}

// manyInstances gives each instance its own inputs, so that no two can share an evaluation.
func manyInstances(size int) map[string]string {
	keys := make([]string, size)
	for i := range keys {
		keys[i] = fmt.Sprintf(`"i%d"`, i)
	}
	root := origin + fmt.Sprintf(`
module "each" {
  source   = "./child"
  for_each = toset([%s])
  name     = each.key
  id       = each.key == %s ? terraform_data.origin.id : each.key
}
`, strings.Join(keys, ", "), keys[size-1])
	return map[string]string{"main.tf": root, "child/main.tf": module("child") + sink}
}

func deepCalls(size int) map[string]string {
	files := map[string]string{"main.tf": origin + call("next", "./m1", `"root"`, "terraform_data.origin.id")}
	for level := 1; level <= size; level++ {
		name, rest := fmt.Sprint("m", level), sink
		if level < size {
			rest = call("next", fmt.Sprint("../m", level+1), "var.name", "var.id")
		}
		files[name+"/main.tf"] = module(name) + rest
	}
	return files
}

func call(label, source, name, id string) string {
	return fmt.Sprintf("\nmodule %q {\n  source = %q\n  name   = %s\n  id     = %s\n}\n", label, source, name, id)
}

const sink = "\nresource \"terraform_data\" \"sink\" {\n  count = var.id == \"\" ? 0 : 1\n}\n"

// module has twenty sites that plan, each worked out from an input. Its name is in its text, so
// that no two modules can share a parse.
func module(name string) string {
	var text strings.Builder
	text.WriteString("variable \"name\" {\n  type = string\n}\n\nvariable \"id\" {\n  type = string\n}\n")
	for i := range 10 {
		fmt.Fprintf(&text, `
locals {
  parts_%[1]d = { for part in ["a", "b", %[2]q] : "${var.name}-${part}" => length(part) + %[1]d }
}

resource "terraform_data" "each_%[1]d" {
  for_each = local.parts_%[1]d
  input    = each.value
}

resource "terraform_data" "counted_%[1]d" {
  count = length(terraform_data.each_%[1]d) > 2 ? 1 : 0
}
`, i, name)
	}
	return text.String()
}

func writeFiles(folder string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}
