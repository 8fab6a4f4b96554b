//go:build engines

package docs

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/oracle"
	"tfknown-ls/test/example"
)

var engines *oracle.Oracle

func TestMain(m *testing.M) { os.Exit(oracle.Main(m, &engines)) }

// unseenInputs has a harmless value for each variable that an example leaves without one.
const unseenInputs = `
env      = "dev"
name     = "app"
replicas = 1
names    = ["a"]
sizes    = { small = 1 }
`

// needsMoreThanAPlan matches the examples about backends, registries, lock files and provider versions.
var needsMoreThanAPlan = regexp.MustCompile(`backend "|"acme[/_]|provider "registry|required_providers`)

func TestRealPlansFailWhereExamplesGetAnError(t *testing.T) {
	forEachExample(t, func(t *testing.T, e *example.Example) {
		root := "."
		for name, text := range e.Files {
			if needsMoreThanAPlan.MatchString(text) {
				return
			}
			if path.Dir(name) == "root" {
				root = "root"
			}
		}
		engine := casefile.FixEngine
		if i := slices.Index(e.Flags, "--engine"); i >= 0 {
			engine = e.Flags[i+1]
		} else if strings.Contains(e.Files["main.tf"], "enabled =") {
			engine = "opentofu-1.11.5" // as check takes it to be
		}
		dir := filepath.Join(example.Write(t, e.Files), root)
		found := example.Check(t, dir, e.Flags...)

		extra := casefile.Files{casefile.Withheld: unseenInputs}
		if state, ok := e.Files[stateFile]; ok {
			extra["terraform.tfstate"] = state
		}
		if err := extra.Extract(dir); err != nil {
			t.Fatal(err)
		}
		result, err := engines.Plan(t.Context(), engine, dir)
		if err != nil {
			t.Fatal(err)
		}

		// A module whose source the engine refuses cannot have been installed either.
		refused := slices.DeleteFunc(result.Outcomes(), func(o casefile.Outcome) bool {
			return o.Summary == "Module not installed" && slices.ContainsFunc(found, func(d casefile.Diagnostic) bool { return strings.HasSuffix(d.Code, "-static-value") })
		})
		for _, d := range found {
			if d.Severity != "error" {
				continue
			}
			before := len(refused)
			refused = slices.DeleteFunc(refused, func(o casefile.Outcome) bool {
				// Some errors, such as a cycle, have no line.
				atSink := o.Place == d.Sink.Place() || o.Place == casefile.NoPlace
				return atSink && (o.Code == d.Code || o.Code == casefile.Other)
			})
			if len(refused) == before {
				t.Errorf("%s has no %s at %s", engine, d.Code, d.Sink.Place())
			}
		}
		if len(refused) > 0 {
			t.Errorf("%s also says: %s", engine, casefile.Describe(refused))
		}
	})
}
