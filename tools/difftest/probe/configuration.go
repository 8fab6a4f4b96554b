package probe

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tfknown-ls/internal/testing/casefile"
)

// Configuration is a root module that holds many probes.
type Configuration struct {
	Files  casefile.Files
	owners map[string]int // the index of the probe at each FILE:LINE
}

// Configure lays out the probes, with as much of the prelude as they use.
func Configure(probes []*Probe, phase Phase) Configuration {
	c := Configuration{Files: casefile.Files{}, owners: map[string]int{}}
	lengths := map[string]int{}
	for i, p := range probes {
		for name, text := range p.Files(fmt.Sprint("p", i), phase) {
			c.Files[name] += text
			for range strings.Lines(text) {
				lengths[name]++
				c.owners[fmt.Sprintf("%s:%d", name, lengths[name])] = i
			}
		}
	}
	addPrelude(c.Files)
	return c
}

// callPattern matches a call's name, its source and the folder that this leads to.
var callPattern = regexp.MustCompile(`(?s)module "(\w+)" \{.*?source += "(\.\.?/(\w+))"`)

// Manifest is the modules.json that init would write for a configuration.
func Manifest(files casefile.Files) string {
	type record struct{ Key, Source, Dir string }
	records := []record{{Dir: "."}}
	for i := 0; i < len(records); i++ {
		caller := records[i]
		for _, call := range callPattern.FindAllStringSubmatch(files[path.Join(caller.Dir, rootFile)], -1) {
			records = append(records, record{strings.TrimPrefix(caller.Key+"."+call[1], "."), call[2], call[3]})
		}
	}
	manifest, _ := json.Marshal(map[string]any{"Modules": records}) // strings always encode
	return string(manifest)
}

var namePattern = regexp.MustCompile(`\bp(\d+)_\d`)

// Named lists the indexes of the probes whose blocks a text names, as the error about a cycle does.
func Named(text string) []int {
	var indexes []int
	for _, match := range namePattern.FindAllStringSubmatch(text, -1) {
		index, _ := strconv.Atoi(match[1]) // Configure wrote it
		indexes = append(indexes, index)
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

// Owner finds the index of the probe at a FILE:LINE. The prelude belongs to no probe.
func (c Configuration) Owner(place string) (int, bool) {
	index, ok := c.owners[place]
	return index, ok
}
