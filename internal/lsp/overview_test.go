package lsp

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func (s *session) overview() (result overviewResult) {
	s.settle()
	s.Call("tfknown/overview", nil, &result)
	return result
}

func TestTheOverviewHasEachPlanWithWhatCouldNotBeSeen(t *testing.T) {
	const remote = "terraform {\n  backend \"s3\" {}\n}\n"
	s := start(t, fileSet{
		"app/main.tf": switchedText, "app/flag.txt": "on", "app/prod.tfvars": "on = true\n", "app/dev.tfvars": "on = false\n",
		"net/main.tf":         remote + "variable \"cidr\" {}\nmodule \"vpc\" {\n  source = \"example/vpc/aws\"\n}\n",
		"live/terragrunt.hcl": "terraform {\n  source = \"../queue\"\n}\n", "queue/main.tf": passingText,
		"shared/main.tf": "variable \"a\" {}\n", "legacy/main.tf": failingText, ".tfknown.hcl": "exclude = [\"legacy\"]\n",
	}, nil)
	overview := s.overview()
	var plans []string
	for _, plan := range overview.Plans {
		plans = append(plans, strings.Join([]string{plan.Kind, plan.Name, plan.Environment, plan.Verdict}, " "))
	}
	want := []string{"root app dev passes", "root app prod fails", "unit live  passes", "root net  incomplete", "module shared  passes"}
	if !slices.Equal(plans, want) || len(overview.Excluded) != 1 {
		t.Errorf("plans %q, want %q; excluded %+v", plans, want, overview.Excluded)
	}

	var details planDetails
	s.Call("tfknown/planDetails", object{"root": s.URI("app"), "environment": "prod"}, &details)
	if len(details.Findings) != 1 || details.Findings[0].Severity != "error" || len(details.Unseen) != 0 {
		t.Errorf("app: %+v", details)
	}
	s.Call("tfknown/planDetails", object{"root": s.URI("net")}, &details)
	var kinds []string
	for _, item := range details.Unseen {
		kinds = append(kinds, item.Kind+item.Template)
	}
	if want := []string{"module", "inputcidr = VALUE\n", "state"}; !slices.Equal(kinds, want) {
		t.Errorf("net has the unseen %q, want %q", kinds, want)
	}
}

func TestTheStatusStartsWithTheVerdictAndTheEnvironment(t *testing.T) {
	const long = "an-environment-with-a-very-long-name"
	for want, values := range map[string]fileSet{
		"Plan passes: dev":                     {"dev.tfvars": "on = false\n"},
		"Plan passes: 2 environments":          {"dev.tfvars": "on = false\n", "prod.tfvars": "on = false\n"},
		"Plan fails: prod":                     {"dev.tfvars": "on = false\n", "prod.tfvars": "on = true\n"},
		"Plan fails: …t-with-a-very-long-name": {long + ".tfvars": "on = true\n"},
		"Plan fails: 2 of 3 environments":      {"dev.tfvars": "on = false\n", "prod.tfvars": "on = true\n", long + ".tfvars": "on = true\n"},
	} {
		values["main.tf"], values["flag.txt"] = switchedText, "on"
		s := start(t, values, nil)
		s.Open("main.tf")
		if got := s.status().Summary; got != want {
			t.Errorf("status %q, want %q", got, want)
		}
	}
}

// manyEnvironments is a root with 20 modules, and 20 environments that each turn on one of them.
func manyEnvironments() fileSet {
	tree := fileSet{"main.tf": "variable \"on\" { default = \"\" }\n"}
	for i := 10; i < 30; i++ {
		tree["main.tf"] += fmt.Sprintf("module \"m%d\" {\n  source = \"./m%[1]d\"\n  count = var.on == \"m%[1]d\" ? 1 : 0\n}\n", i)
		tree[fmt.Sprintf("m%d/main.tf", i)] = passingText
		tree[fmt.Sprintf("e%d.tfvars", i)] = fmt.Sprintf("on = \"m%d\"\n", i)
	}
	return tree
}

func (s *session) analysesOf(change func()) (count int) {
	finished := func() (count int) {
		s.settle()
		s.server.monitor.locked(func() { count = s.server.roots.schedule.finished })
		return count
	}
	before := finished()
	change()
	return finished() - before
}

func TestAnEditReachesOnlyTheEnvironmentsWithAnInstance(t *testing.T) {
	const name = "m25/main.tf"
	s := start(t, manyEnvironments(), nil, withoutPolling)
	s.Open(name)
	for _, text := range []string{failingText, failingText + "locals {", passingText} {
		if got := s.analysesOf(func() { s.SetText(name, text) }); got > 3 {
			t.Errorf("%d analyses for:\n%s", got, text)
		}
		if text == failingText {
			mustContain(t, s.expect(name, "unknown-count")[0].Message, "e25")
			mustContain(t, s.Hover(name, "count").Value, "module.m25 (e25)")
		}
	}
	s.expect(name)
}

func TestWhatAllEnvironmentsSeeOfAModuleReachesThemAll(t *testing.T) {
	const name = "m25/main.tf"
	s := start(t, manyEnvironments(), nil, withoutPolling)
	s.Open(name)
	s.settle()
	for _, step := range []struct{ text, verdict string }{
		{passingText + "module \"absent\" {\n  source = \"./absent\"\n}\n", "incomplete"},
		{passingText, "passes"},
	} {
		s.SetText(name, step.text)
		for _, plan := range s.overview().Plans {
			if plan.Verdict != step.verdict {
				t.Fatalf("%+v, want %s", plan, step.verdict)
			}
		}
	}
}
