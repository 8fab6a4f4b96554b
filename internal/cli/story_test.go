package cli

import (
	"fmt"
	"strings"
	"testing"
)

// manyRoots is nullTest with 40 roots that fail alike and each lack a module.
func manyRoots(t *testing.T, settings string) *project {
	p := newProject(t, nullTest)
	for i := range 40 {
		name := fmt.Sprintf("root%02d/main.tf", i)
		p.write(name, p.read("app/main.tf")+fmt.Sprintf("module \"m%d\" { source = \"acme/vpc/aws\" }\n", i)+settings)
	}
	p.write("app/main.tf", "")
	return p
}

func TestACauseInManyRootsIsToldOnce(t *testing.T) {
	p := manyRoots(t, remoteBackend)
	text := p.expect(exitClean, "check").stdout
	mentions(t, text, "39 more roots: root01, root02, root03 and 36 more", "39 more places: root01/main.tf:7", "40 warnings, 40 notes", "--verbose")
	equal(t, "labels", []int{strings.Count(text, "warning["), strings.Count(text, "info[")}, []int{1, 1})
	equal(t, "annotations", strings.Count("\n"+p.expect(exitClean, "check --format github").stdout, "\n::"), 2)
	equal(t, "JSON", len(p.report("").Diagnostics), 80)
	text = p.expect(exitClean, "check --verbose").stdout
	equal(t, "labels in full", []int{strings.Count(text, "warning["), strings.Count(text, "info[")}, []int{40, 40})
}

func TestErrorsKeepTheirPlaces(t *testing.T) {
	p := manyRoots(t, "")
	mentions(t, p.expect(exitFindings, "check root00 root01").stdout, "- root01/main.tf:5, when planning root01")
	equal(t, "a few", strings.Count(p.expect(exitFindings, "check --format github root00 root01").stdout, "::error"), 2)
	equal(t, "more than GitHub shows", strings.Count(p.expect(exitFindings, "check --format github").stdout, "::error"), 1)

	p.write("root00/second.tf", strings.Replace(call("../modules/alias", "", "random_pet.name.id"), `"m"`, `"second"`, 1))
	equal(t, "two edits in one root", strings.Count(p.expect(exitFindings, "check root00").stdout, "error["), 2)
}

func TestEveryFailingSiteIsNamed(t *testing.T) {
	p := newProject(t, nullTest)
	var blocks strings.Builder
	for i := range 14 {
		fmt.Fprintf(&blocks, "resource \"terraform_data\" \"b%d\" { count = var.target != null ? 1 : 0 }\n", i)
	}
	p.write("modules/alias/more.tf", blocks.String())
	mentions(t, p.expect(exitFindings, "check").stdout, "b9 at modules/alias/more.tf:10\n", "modules/alias/more.tf:11, 12, 13, 14\n")
}

func TestManyHintsGetALineEach(t *testing.T) {
	p := newProject(t, "")
	for i := range 30 {
		p.write(fmt.Sprintf("m%d/main.tf", i), strings.ReplaceAll(fragileModule, "target", fmt.Sprintf("role%d_arn", i)))
	}
	text := p.expect(exitClean, "check").stdout
	equal(t, "hints", strings.Count(text, "hint["), 30)
	lacks(t, text, "Why:")
	github := p.expect(exitClean, "check --format github").stdout
	equal(t, "annotations, and lines in the log", []int{strings.Count(github, "::notice"), strings.Count(github, "\nhint[")}, []int{20, 10})
}

func TestAFewHintsAreToldWithTheirFixes(t *testing.T) {
	p := newProject(t, "")
	for i := range 3 {
		p.write(fmt.Sprintf("m%d/main.tf", i), strings.ReplaceAll(fragileModule, "target", fmt.Sprintf("role%d_arn", i)))
	}
	text := p.expect(exitClean, "check").stdout
	hints := p.report("").Diagnostics
	equal(t, "hints in full", strings.Count(text, "Why:"), 3)
	for _, hint := range hints {
		mentions(t, text, hint.Fixes[0].Title)
	}
	lacks(t, p.expect(exitClean, "check --no-fixes").stdout, hints[0].Fixes[0].Title)
}
