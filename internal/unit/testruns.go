package unit

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
)

// testsDir is where `terraform test` looks for test files, besides the module's own folder.
const testsDir = "tests"

// testRun is a run block of a test file. It plans the module as a root, so it is an environment of the module.
type testRun struct {
	// dir is the folder of its file.
	dir string
	// values has the variables of the file, and then those of the run.
	values []config.Assignment
	// isMocked means that a provider or a resource is mocked. With mocksAtPlan, Terraform's mocks have their
	// values during the plan already, as OpenTofu's always do.
	isMocked, mocksAtPlan bool
	// followsApply means that an earlier run has created objects.
	followsApply bool
}

// addTestRuns adds the runs of the test files of a module.
func (l Loader) addTestRuns(found *environments, dir string) {
	if l.Options.BarePlan && l.Options.inputs(dir).Environment == "" || hasUnitFile(l.Files, dir) {
		return
	}
	for _, folder := range []string{dir, filepath.Join(dir, testsDir)} {
		for _, name := range l.Files.FileNames(folder) {
			if !strings.HasSuffix(name, ".tftest.hcl") && !strings.HasSuffix(name, ".tofutest.hcl") {
				continue
			}
			// A test file that cannot be read fails `terraform test`, and no plan.
			runs, _ := files.Decode(l.Files, &l.Cache.folder(dir).decoded, "test", filepath.Join(folder, name), parseTestFile)
			for _, label := range slices.Sorted(maps.Keys(runs)) {
				env := environment{test: runs[label], isFurther: true}
				env.Name = files.Relative(dir, filepath.Join(folder, name)) + ":" + label
				found.tests = append(found.tests, env)
			}
		}
	}
}

// parseTestFile returns, by name, the runs that plan all of the module and expect that to succeed.
func parseTestFile(found files.Content) (map[string]*testRun, error) {
	file, err := found.File()
	if err != nil {
		return nil, err
	}
	body, _ := config.ParseBody(file)
	if body == nil || len(blocksIn(body, "override_module")) > 0 {
		return nil, nil
	}
	shared := testRun{dir: filepath.Dir(found.Path)}.with(body)
	runs := map[string]*testRun{}
	for _, block := range blocksIn(body, "run") {
		run := shared.with(block.Body)
		isOfOtherModule := len(blocksIn(block.Body, "module")) > 0
		isPartial := len(blocksIn(block.Body, "plan_options", "override_module")) > 0
		if len(block.Labels) == 1 && !isOfOtherModule && !isPartial && block.Body.Attributes["expect_failures"] == nil {
			runs[block.Labels[0]] = &run
		}
		command := block.Body.Attributes["command"]
		applies := command == nil || hcl.ExprAsKeyword(command.Expr) != "plan"
		shared.followsApply = shared.followsApply || applies && !isOfOtherModule
	}
	return runs, nil
}

func blocksIn(body *hclsyntax.Body, types ...string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(block *hclsyntax.Block) bool {
		return !slices.Contains(types, block.Type)
	})
}

// with adds the variables and the mocks of a test file, or of a run block.
func (r testRun) with(body *hclsyntax.Body) testRun {
	r.values = slices.Clip(r.values)
	for _, block := range blocksIn(body, "variables") {
		for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
			attribute := block.Body.Attributes[name]
			assignment := config.Assignment{Name: name, NameRange: attribute.NameRange, Expr: attribute.Expr}
			if _, diagnostics := attribute.Expr.Value(nil); diagnostics.HasErrors() {
				assignment.Expr, assignment.Given = nil, &cty.DynamicVal // such as the output of another run
			}
			r.values = append(r.values, assignment)
		}
	}
	for _, block := range blocksIn(body, "mock_provider", "override_resource", "override_data") {
		r.isMocked = true
		// The files that a source names may have override_during too.
		_ = hclsyntax.VisitAll(block, func(node hclsyntax.Node) hcl.Diagnostics {
			if attribute, isAttribute := node.(*hclsyntax.Attribute); isAttribute {
				r.mocksAtPlan = r.mocksAtPlan || attribute.Name == "override_during" || attribute.Name == "source"
			}
			return nil
		})
	}
	return r
}

// setTestRun gives a unit the values of a run. A test keeps its state in memory, whatever the backend.
func (l Loader) setTestRun(u *Unit) {
	run := u.environment.test
	v := &variables{code: u.code, values: slices.Clone(l.Options.Ambient)}
	v.addRootFiles(nil)
	if run.dir != u.Root.Dir {
		for _, file := range l.autoLoadedFiles(run.dir) {
			v.add(Value{File: file.path}, false)
		}
	}
	v.values = append(v.values, run.values...)
	v.giveTo(u)
	u.Target.Workspace, u.Target.IsExample, u.Target.ReadLock = defaultWorkspace, true, nil
	u.Setup.State = "no state (test)"
}

// keepCertain drops what a test's findings cannot promise, and what the module's own analysis reports already.
func (r *testRun) keepCertain(findings []diag.Finding, engine dialect.Engine) []diag.Finding {
	mayKnowMore := r.followsApply || r.isMocked && (r.mocksAtPlan || engine.Product == dialect.OpenTofu)
	return slices.DeleteFunc(findings, func(finding diag.Finding) bool {
		return !finding.FailsPlan() || finding.Severity != diag.Error || mayKnowMore && finding.Problem == value.UnknownValue
	})
}
