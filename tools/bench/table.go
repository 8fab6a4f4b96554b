//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// table starts a Markdown table. Its rows are printed as they are measured.
func (b *bench) table(title string, columns ...string) {
	b.printf("\n### %s\n\n", title)
	b.row(columns...)
	b.printf("%s|\n", strings.Repeat("| --- ", len(columns)))
}

func (b *bench) row(cells ...string) { b.printf("| %s |\n", strings.Join(cells, " | ")) }

func (b *bench) printf(format string, args ...any) { _, _ = fmt.Fprintf(b.out, format, args...) }

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f", d.Seconds()*1000) }

func mebibytes(kibibytes int64) string { return fmt.Sprintf("%.1f", float64(kibibytes)/1024) }

func ratio[T ~int64](a, b T) string {
	quotient := float64(a) / float64(b)
	if quotient < 1 {
		return fmt.Sprintf("%.3f×", quotient)
	}
	return fmt.Sprintf("%.1f×", quotient)
}

// percentile is by nearest rank, so it is always one of the samples.
func percentile[T cmp.Ordered](samples []T, percent float64) T {
	rank := int(math.Ceil(percent * float64(len(samples)) / 100))
	return slices.Sorted(slices.Values(samples))[max(rank, 1)-1]
}

func median[T cmp.Ordered](samples []T) T { return percentile(samples, 50) }
