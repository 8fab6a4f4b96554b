//go:build linux

package main

import (
	"os"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestPercentile(t *testing.T) {
	twenty := []int{20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	for _, c := range []struct {
		samples []int
		percent float64
		want    int
	}{{twenty, 50, 10}, {twenty, 95, 19}, {twenty, 100, 20}, {[]int{9, 1, 5}, 50, 5}, {[]int{7}, 95, 7}} {
		if got := percentile(c.samples, c.percent); got != c.want {
			t.Errorf("percentile(%v, %v) = %d, want %d", c.samples, c.percent, got, c.want)
		}
	}
}

func TestGeneratedConfigurationsParse(t *testing.T) {
	for _, s := range shapes {
		for name, text := range s.generate(3) {
			if _, problems := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos); problems.HasErrors() {
				t.Errorf("%s: %v", s.name, problems)
			}
		}
	}
}

func TestReadProcess(t *testing.T) {
	r, err := readProcess(os.Getpid())
	if err != nil || r.residentKiB < 1024 || r.peakKiB < r.residentKiB {
		t.Errorf("got %+v, %v; want some resident memory, and a peak no lower", r, err)
	}
}
