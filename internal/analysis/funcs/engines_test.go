//go:build engines

package funcs

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"

	"tfknown-ls/internal/testing/oracle"
)

var update = flag.Bool("update", false, "record again, with every engine named in the first row of "+resultsFile)

var engines *oracle.Oracle

func TestMain(m *testing.M) { os.Exit(oracle.Main(m, &engines)) }

func TestEnginesGiveTheRecordedNames(t *testing.T) {
	checkRecording(t, namesFile, "no", func(engine string) map[string]string {
		result, err := engines.Run(t.Context(), oracle.Command{Engine: engine, Dir: t.TempDir(), Args: []string{"metadata", "functions", "-json"}})
		must(t, err)
		var listing struct {
			Signatures map[string]any `json:"function_signatures"`
		}
		must(t, json.Unmarshal(result.Stdout, &listing))
		names := map[string]string{}
		for name := range listing.Signatures {
			names[strings.TrimPrefix(name, corePrefix)] = "yes"
		}
		return names
	})
}

func TestEnginesGiveTheRecordedResults(t *testing.T) {
	probes := loadProbes(t)
	checkRecording(t, resultsFile, "", func(engine string) map[string]string { return planProbes(t, engine, probes) })
}

// checkRecording compares the standard engines with the file, or with -update writes it anew.
func checkRecording(t *testing.T, path, absent string, ask func(engine string) map[string]string) {
	t.Helper()
	recorded := readRecording(t, path)
	fresh := recording{readRecording(t, resultsFile).engines, map[string][]string{}}
	for i, engine := range fresh.engines {
		if !*update && !slices.Contains(oracle.Engines, engine) {
			continue
		}
		for key, answer := range ask(engine) {
			if fresh.rows[key] == nil {
				fresh.rows[key] = slices.Repeat([]string{absent}, len(fresh.engines))
			}
			fresh.rows[key][i] = answer
			if row := recorded.rows[key]; !*update && (row == nil || row[i] != answer) {
				t.Errorf("%s: %s is %s, which is not what %s has", engine, key, answer, path)
			}
		}
	}
	if *update {
		lines := []string{"# Recorded from real engines by engines_test.go. Do not edit, except to add an engine to the next row.", strings.Join(fresh.engines, "\t")}
		for _, key := range slices.Sorted(maps.Keys(fresh.rows)) {
			lines = append(lines, key+"\t"+fresh.format(fresh.rows[key]))
		}
		must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	}
}

// planProbes plans the probes as the elements of tuples, one to a line, and drops those that fail until the plan succeeds.
func planProbes(t *testing.T, engine string, probes []string) map[string]string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "files"), os.DirFS("testdata/files")))
	must(t, os.WriteFile(filepath.Join(dir, "main.tf"), fixtures(t, engine), 0o644))

	// An engine parses a whole file again for each error in it, so the files are short.
	// A name with :: is a syntax error on an old engine, which spoils the rest of its file.
	var batches [][]string
	var plain []string
	for _, probe := range probes {
		if strings.Contains(probe, "::") && !strings.Contains(probe, "cidr") {
			batches = append(batches, []string{probe})
		} else {
			plain = append(plain, probe)
		}
	}
	batches = slices.AppendSeq(batches, slices.Chunk(plain, 25))

	results := map[string]string{}
	for {
		for i, batch := range batches {
			batches[i] = slices.DeleteFunc(batch, func(probe string) bool { return results[probe] == failed })
			text := fmt.Sprintf("resource \"terraform_data\" \"p%d\" { triggers_replace = [\n%s\n] }\n", i, strings.Join(batches[i], ",\n"))
			must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".tf")), []byte(fixtureName.ReplaceAllString(text, "local.")), 0o644))
		}
		result, err := engines.Plan(t.Context(), engine, dir, "-out=saved")
		must(t, err)
		if result.ExitCode == 0 {
			break
		}
		if strings.Contains(result.Stderr, "terraform provider has no functions") {
			// OpenTofu 1.9 crashes on any call to one.
			for _, probe := range probes {
				if strings.Contains(probe, "provider::terraform::") {
					results[probe] = failed
				}
			}
			continue
		}
		for _, diagnostic := range result.Errors {
			if diagnostic.Range == nil {
				t.Fatalf("%s: %+v", engine, diagnostic)
			}
			i, err := strconv.Atoi(strings.TrimSuffix(diagnostic.Range.Filename, ".tf"))
			line := diagnostic.Range.Start.Line - 2
			if err == nil && len(batches[i]) == 1 {
				line = 0
			}
			if err != nil || line < 0 || line >= len(batches[i]) {
				t.Fatalf("%s: %+v at %+v", engine, diagnostic, diagnostic.Range)
			}
			results[batches[i][line]] = failed
		}
	}
	planned := plannedValues(t, filepath.Join(dir, "saved"))
	for i, batch := range batches {
		for j, probe := range batch {
			results[probe] = describe(planned[fmt.Sprint("terraform_data.p", i)].GetAttr("triggers_replace").Index(cty.NumberIntVal(int64(j))))
		}
	}
	return results
}

var fixtureName = regexp.MustCompile(`\bu\.`)

func fixtures(t *testing.T, name string) []byte {
	t.Helper()
	text := []byte("terraform {\n required_providers {\n terraform = { source = \"terraform.io/builtin/terraform\" }\n}\n}\n")
	ephemeral := ""
	if readRecording(t, namesFile).has(name, "ephemeralasnull") {
		ephemeral = "ephemeral = true"
	}
	text = fmt.Appendf(text, "variable \"e\" {\n default = true\n %s\n}\nlocals { e = var.e }\n", ephemeral)
	for name, example := range unknowns {
		// An unknown index gives an unrefined unknown of the elements' type, in the validation before a plan too.
		source := "jsondecode(timestamp())"
		if example.IsKnown() {
			source = string(hclwrite.TokensForValue(example).Bytes())
			if example.Type().IsCollectionType() {
				kind, _, _ := strings.Cut(example.Type().FriendlyName(), " ")
				source = "to" + kind + "(" + source + ")"
			}
			source = "tomap({a = " + source + "})[timestamp()]"
		}
		text = fmt.Appendf(text, "locals {\n%s = %s\n}\n", name, source)
	}
	return text
}

func (r recording) has(engine, name string) bool {
	return r.rows[name][slices.Index(r.engines, engine)] == "yes"
}

// plannedValues reads each new terraform_data from a saved plan. Only there are the types and
// refinements of unknown values to be seen: the plan's JSON form leaves them out.
func plannedValues(t *testing.T, path string) map[string]cty.Value {
	t.Helper()
	// The numbers of the fields in the plan's protocol buffers.
	const (
		planResources, resourceAddress, resourceChange = 3, 13, 9
		changeValues, changeSensitivePaths, valueBytes = 2, 4, 1
		pathSteps, stepAttribute, stepKey              = 1, 1, 2
	)
	archive, err := zip.OpenReader(path)
	must(t, err)
	plan, err := fs.ReadFile(archive, "tfplan")
	must(t, err)
	must(t, archive.Close())
	decode := func(message []byte, ty cty.Type) cty.Value {
		packed := fields(t, message, valueBytes)[0]
		if ty == cty.NilType {
			ty, err = msgpack.ImpliedType(packed)
			must(t, err)
		}
		v, err := msgpack.Unmarshal(packed, ty)
		must(t, err)
		return v
	}
	schema := cty.Object(map[string]cty.Type{
		"id": cty.String, "input": cty.DynamicPseudoType, "output": cty.DynamicPseudoType, "triggers_replace": cty.DynamicPseudoType,
	})
	values := map[string]cty.Value{}
	for _, resource := range fields(t, plan, planResources) {
		change := fields(t, resource, resourceChange)[0]
		var marked []cty.PathValueMarks
		for _, encoded := range fields(t, change, changeSensitivePaths) {
			var path cty.Path
			for _, step := range fields(t, encoded, pathSteps) {
				if name := fields(t, step, stepAttribute); name != nil {
					path = path.GetAttr(string(name[0]))
				} else {
					path = path.Index(decode(fields(t, step, stepKey)[0], cty.NilType))
				}
			}
			marked = append(marked, cty.PathValueMarks{Path: path, Marks: cty.NewValueMarks(Sensitive)})
		}
		values[string(fields(t, resource, resourceAddress)[0])] = decode(fields(t, change, changeValues)[0], schema).MarkWithPaths(marked)
	}
	return values
}

// fields gives the contents of each occurrence of a length-delimited field.
func fields(t *testing.T, message []byte, want protowire.Number) [][]byte {
	t.Helper()
	var found [][]byte
	for len(message) > 0 {
		number, _, length := protowire.ConsumeField(message)
		must(t, protowire.ParseError(length))
		if number == want {
			content, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
			found = append(found, content)
		}
		message = message[length:]
	}
	return found
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
