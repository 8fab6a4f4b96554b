// Package casefile reads and writes recorded cases, and scores the output of check against them.
//
// A case is a txtar archive: a description with optional "key: value" header lines, the files of one
// root module, and a want member that holds what each engine's real plan said. "ENGINE ok" is a plan that
// passes. The code "other" is an error with a summary of its own, such as Null condition, which any
// plan code at that line matches. Where it is the plan's only error, it may also be reported at the line
// that another engine gives it, or anywhere if its place is "-".
//
// These headers say what the report must do:
//
//	severity: LEVEL                give the failures this level, not error; may be repeated
//	trace: FILE:LINE, says: TEXT   pass through this line, or contain this text
//	range: FILE:LINE               put a squiggle on this line
//	fix: ID                        offer this fix with FixEngine
//	keeps: yes                     destroy no object with its first fix, nor with what check applies
//	quiet: yes, warns: CODE        have no warning, or this one, where the plan passes
//	masked: FILE:LINE              nothing: it may report this failure, which another one hides
//	finds: CODE FILE:LINE [LEVEL]  have this finding, in a case with no want
//	lacks: CODE [LEVEL]            not have this finding, in a case with no want
//
// These say how the case is run:
//
//	run: all                       check the whole tree, without --root
//	unit: DIR, env: NAME=VALUE     plan this Terragrunt unit, with this variable set
//	since: yes                     judge a change: before/ was applied, and is seen as a commit
//	apply-first: ADDRESS...        before/ needed these targets applied first
//	never-settles: yes             the plan of before/ is not empty even after an apply
//	provider: NAMESPACE/NAME VER   plan with this release
//	recorded-with: TEXT            the want was recorded in this other way, and cannot be replanned
package casefile

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

// Withheld is the variable file that the engine reads and the analyser is not shown.
const Withheld = "unseen.auto.tfvars"

const wantMember = "want"

// Case is one root module and its recorded outcomes.
type Case struct {
	Path    string
	Comment string
	Files   Files
	Want    []Record // empty where the headers alone say what is right

	order []string // the members' names as they were read, so that rewriting a case moves nothing
}

// Record is what one engine's plan said. A plan that passes has no outcomes.
type Record struct {
	Engine   string
	Outcomes []Outcome
}

// Collect reads the given case files, and every case under the given folders.
func Collect(paths ...string) ([]*Case, error) {
	var cases []*Case
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || filepath.Ext(path) != ".txtar" {
				return err
			}
			c, err := Read(path)
			cases = append(cases, c)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return cases, nil
}

// Read reads one case file.
func Read(path string) (*Case, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads a case from its text.
func Parse(path string, data []byte) (*Case, error) {
	archive := txtar.Parse(data)
	c := &Case{Path: path, Comment: string(archive.Comment), Files: Files{}}
	for _, member := range archive.Files {
		if member.Name != wantMember {
			c.Files[member.Name] = string(member.Data)
			c.order = append(c.order, member.Name)
			continue
		}
		for line := range strings.Lines(string(member.Data)) {
			if err := c.addWant(strings.TrimSpace(line)); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return c, nil
}

func (c *Case) addWant(line string) error {
	if line == "" {
		return nil
	}
	engine, said, _ := strings.Cut(line, " ")
	outcomes, _ := c.Outcomes(engine)
	if said != "ok" {
		fields := strings.SplitN(said, " ", 3)
		if len(fields) < 2 {
			return fmt.Errorf("want line %q is neither ENGINE ok nor ENGINE CODE FILE:LINE", line)
		}
		fields = append(fields, "")
		outcomes = append(outcomes, Outcome{Code: fields[0], Place: fields[1], Summary: fields[2]})
	}
	c.SetOutcomes(engine, outcomes)
	return nil
}

// Name is the case's folder and base name, such as core/null-test.
func (c *Case) Name() string {
	return filepath.Base(filepath.Dir(c.Path)) + "/" + strings.TrimSuffix(filepath.Base(c.Path), ".txtar")
}

// Header lists the values of the description's "key: value" lines.
func (c *Case) Header(key string) []string {
	var values []string
	for line := range strings.Lines(c.Comment) {
		if value, ok := strings.CutPrefix(line, key+":"); ok && strings.TrimSpace(value) != "" {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

// Has reports whether the description has any of these headers.
func (c *Case) Has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return len(c.Header(key)) > 0 })
}

// Engines lists the engines to check the case with: those it records, else FixEngine.
func (c *Case) Engines() []string {
	if len(c.Want) == 0 {
		return []string{FixEngine}
	}
	engines := make([]string, len(c.Want))
	for i, record := range c.Want {
		engines[i] = record.Engine
	}
	return engines
}

// Outcomes returns the errors of an engine's plan, and whether the case records that engine.
func (c *Case) Outcomes(engine string) (outcomes []Outcome, recorded bool) {
	for _, record := range c.Want {
		if record.Engine == engine {
			return record.Outcomes, true
		}
	}
	return nil, false
}

// SetOutcomes records the errors of an engine's plan.
func (c *Case) SetOutcomes(engine string, outcomes []Outcome) {
	for i := range c.Want {
		if c.Want[i].Engine == engine {
			c.Want[i].Outcomes = outcomes
			return
		}
	}
	c.Want = append(c.Want, Record{engine, outcomes})
}

// Format is the text of the case's file.
func (c *Case) Format() []byte {
	archive := &txtar.Archive{Comment: []byte(c.Comment)}
	left := maps.Clone(c.Files)
	for _, name := range slices.Concat(c.order, c.Files.Names()) {
		if text, ok := left[name]; ok {
			archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
			delete(left, name)
		}
	}
	var want []byte
	for _, record := range c.Want {
		if len(record.Outcomes) == 0 {
			want = fmt.Appendln(want, record.Engine, "ok")
		}
		for _, outcome := range record.Outcomes {
			want = fmt.Appendln(want, record.Engine, outcome)
		}
	}
	if want != nil {
		archive.Files = append(archive.Files, txtar.File{Name: wantMember, Data: want})
	}
	return txtar.Format(archive)
}

// Write saves the case at its path.
func (c *Case) Write() error { return os.WriteFile(c.Path, c.Format(), 0o644) }
