//go:build engines

package dialect_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/testing/casefile"
	"tfknown-ls/internal/testing/oracle"
)

var engines *oracle.Oracle

func TestMain(m *testing.M) { os.Exit(oracle.Main(m, &engines)) }

// Each switch of Rules has a case of its name in testdata. Its header says how a plan shows the
// switch: "on: TEXT" if the outcomes are TEXT just where it is on, "off: TEXT" if they contain TEXT
// just where it is off. "from: ENGINE..." leaves out older engines, which cannot read the case.
func TestSwitchesFlipWhereTheEnginesDo(t *testing.T) {
	for field := range reflect.TypeFor[dialect.Rules]().Fields() {
		t.Run(field.Name, func(t *testing.T) {
			t.Parallel()
			c, err := casefile.Read("testdata/" + field.Name + ".txtar")
			if err != nil {
				t.Fatal(err)
			}
			for _, name := range oracle.EdgeEngines {
				engine := parse(t, name)
				if !canRead(t, engine, c) {
					continue
				}
				said := plan(t, name, c)
				isOn := c.Has("on") && said == c.Header("on")[0] || c.Has("off") && !strings.Contains(said, c.Header("off")[0])
				if want := reflect.ValueOf(engine.Rules()).FieldByIndex(field.Index).Bool(); isOn != want {
					t.Errorf("%s: the table has %t, and the plan says: %s", name, want, said)
				}
			}
		})
	}
}

func canRead(t *testing.T, engine dialect.Engine, c *casefile.Case) bool {
	for name := range strings.FieldsSeq(strings.Join(c.Header("from"), " ")) {
		if oldest := parse(t, name); oldest.Product == engine.Product && engine.Minor < oldest.Minor {
			return false
		}
	}
	return true
}

func plan(t *testing.T, engine string, c *casefile.Case) string {
	t.Helper()
	dir := t.TempDir()
	before, after := c.Files.Split()
	if len(before) > 0 {
		must(t, before.Extract(dir))
		_, err := engines.Apply(t.Context(), engine, dir)
		must(t, err)
	}
	must(t, after.Extract(dir))
	result, err := engines.Plan(t.Context(), engine, dir)
	must(t, err)
	return casefile.Describe(result.Outcomes())
}

func parse(t *testing.T, name string) dialect.Engine {
	t.Helper()
	engine, err := dialect.Parse(name)
	must(t, err)
	return engine
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
