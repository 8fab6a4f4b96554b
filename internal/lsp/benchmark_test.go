package lsp

import (
	"flag"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tfknown-ls/internal/testing/lsptest"
)

var benchmarkFile = flag.String("edit", "", "the file that BenchmarkEdit edits; its folder is the workspace")

// BenchmarkEdit times an edit until the diagnostic that it causes or cures is published, and until
// every root that reads the file has been analysed.
func BenchmarkEdit(b *testing.B) {
	s := connect(b, fileSet{"main.tf": passingText}, withoutPolling)
	name := "main.tf"
	if *benchmarkFile != "" {
		path, err := filepath.Abs(*benchmarkFile)
		if err != nil {
			b.Fatal(err)
		}
		s.Dir, name = filepath.Split(path)
	}
	s.Initialize(nil)
	s.OpenText(name, "resource \"terraform_data\" \"edited\" {\n  count = +1\n}\n\n"+s.Text(name))
	at := s.Index(name, "+1")
	s.Splice(name, at, at+1, " ")
	s.settle()

	var published, settled []time.Duration
	for b.Loop() {
		s.Forget()
		began := time.Now()
		s.Splice(name, at, at+1, []string{"-", " "}[len(published)%2])
		s.Await("diagnostics", func(m lsptest.Message) bool { return m.Method == "textDocument/publishDiagnostics" })
		published = append(published, time.Since(began))
		s.settle()
		settled = append(settled, time.Since(began))
	}
	for unit, times := range map[string][]time.Duration{"published": published, "settled": settled} {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, unit+"-median-ms")
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, unit+"-p95-ms")
	}
}
