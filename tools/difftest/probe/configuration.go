package probe

import (
	"fmt"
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
