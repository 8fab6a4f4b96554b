package lsp

import (
	"slices"
	"strings"
	"testing"
)

func (s *session) plans() (plans []string) {
	s.t.Helper()
	for _, plan := range s.rootStatus().Plans {
		plans = append(plans, plan.Environment+"/"+plan.Workspace+": "+plan.State)
	}
	return plans
}

func (s *session) expectPlans(want ...string) {
	s.t.Helper()
	if got := s.plans(); !slices.Equal(got, want) {
		s.t.Errorf("plans %q, want %q", got, want)
	}
}

func twoEnvironments() fileSet {
	return fileSet{
		"main.tf": "terraform {\n  backend \"s3\" {}\n}\n\n" + switchedText, "flag.txt": "on",
		"prod.tfvars": "on = true\n", "staging.tfvars": "on = true\n",
	}
}

func TestAFailureNamesItsEnvironmentsOnce(t *testing.T) {
	tree := twoEnvironments()
	tree["dev.tfvars"] = "on = false\n"
	s := start(t, tree, nil)
	s.Open("main.tf")
	if got := s.expect("main.tf", "unknown-count")[0].Message; strings.Count(got, "prod") != 1 || strings.Contains(got, "dev") {
		t.Errorf("message: %s", got)
	}
	if got, want := s.labels("main.tf"), []string{"may be unknown | = 0"}; !slices.Equal(got, want) {
		t.Errorf("labels %q, want %q", got, want)
	}
}

func TestAStateBelongsToOneEnvironment(t *testing.T) {
	const empty, loaded, unloaded = `{"version":4,"resources":[]}`, "state loaded in memory", "remote state not loaded"
	s := start(t, twoEnvironments(), nil, withoutPolling)
	s.Open("main.tf")
	mustContain(t, s.expectError("tfknown/setState", object{"root": s.URI("."), "state": empty}, invalidParams), "several environments")
	s.expectError("tfknown/setState", object{"root": s.URI("."), "environment": "nowhere", "state": empty}, invalidParams)

	s.Call("tfknown/setState", object{"root": s.URI("."), "environment": "staging", "state": empty}, nil)
	s.expectPlans("prod/: "+unloaded, "staging/: "+loaded)
	s.expectSeverity(1)
	mustContain(t, s.Shown()["main.tf"][0].Message, "environment staging.")

	for _, pick := range []object{{"environment": "prod"}, {"varFiles": []string{s.URI("prod.tfvars")}}} {
		pick["root"] = s.URI(".")
		s.Call("tfknown/setEnvironment", pick, nil)
		s.expectSeverity(2)
	}
	s.Call("tfknown/setState", object{"root": s.URI("."), "state": empty}, nil)
	s.expectPlans("/: " + loaded)
	s.Call("tfknown/setEnvironment", object{"root": s.URI("."), "varFiles": []string{s.URI("staging.tfvars")}}, nil)
	s.expectPlans("/: " + unloaded)

	s.Call("tfknown/setEnvironment", object{"root": s.URI(".")}, nil)
	s.Call("tfknown/setState", object{"root": s.URI("."), "state": nil}, nil)
	s.expectPlans("prod/: "+unloaded, "staging/: "+unloaded)
}

func TestAStateBelongsToOneWorkspace(t *testing.T) {
	load := func(s *session) {
		s.Open("main.tf")
		s.Call("tfknown/setState", object{"root": s.URI("."), "state": `{"version":4,"resources":[]}`}, nil)
	}
	s := start(t, fileSet{"main.tf": remoteText, ".terraform/environment": "blue"}, nil, withoutPolling)
	load(s)
	s.expectPlans("/blue: state loaded in memory")
	s.WriteFile(".terraform/environment", "green")
	s.report(changed, ".terraform/environment")
	s.expectPlans("/green: remote state not loaded")

	t.Setenv("TF_WORKSPACE", "prod")
	s = start(t, twoEnvironments(), nil)
	load(s)
	s.expectPlans("prod/prod: state loaded in memory", "staging/: remote state not loaded")
}

func TestARememberedPickWaitsForItsFile(t *testing.T) {
	s := start(t, twoEnvironments(), nil, withoutPolling)
	s.Call("tfknown/setEnvironment", object{"root": s.URI("."), "environment": "live", "remembered": true}, nil)
	if got := s.rootStatus(); len(got.Plans) != 2 {
		t.Errorf("without its file: %+v", got)
	}
	s.WriteFile("live.tfvars", "on = true\n")
	s.report(created, "live.tfvars")
	if got := s.rootStatus(); got.Environment != "live" || len(got.Plans) != 1 {
		t.Errorf("with its file: %+v", got)
	}
}

func TestAPickIsSetAsideWhileItsFileIsGone(t *testing.T) {
	for name, pick := range map[string]func(*session) object{
		"environment": func(*session) object { return object{"environment": "prod"} },
		"var file":    func(s *session) object { return object{"varFiles": []string{s.URI("prod.tfvars")}} },
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, twoEnvironments(), object{"initializationOptions": object{"statusNotifications": true}}, withoutPolling)
			s.Open("main.tf")
			params := pick(s)
			params["root"] = s.URI(".")
			s.Call("tfknown/setEnvironment", params, nil)
			rename := func(from, to string) rootStatus {
				s.settle()
				s.Forget()
				s.WriteFile(to, s.Text(from))
				s.Remove(from)
				s.report(deleted, from)
				s.report(created, to)
				if s.settle(); s.Count("tfknown/statusChanged") == 0 {
					t.Error("no statusChanged")
				}
				return s.rootStatus()
			}
			if got := rename("prod.tfvars", "live.tfvars"); got.Environment != "" || len(got.SelectedVarFiles) > 0 || len(got.Plans) != 2 {
				t.Errorf("after the rename: %+v", got)
			}
			if got := rename("live.tfvars", "prod.tfvars"); got.Environment == "" && len(got.SelectedVarFiles) == 0 || len(got.Plans) != 1 {
				t.Errorf("after renaming it back: %+v", got)
			}
		})
	}
}

func TestInferredEnvironmentsAreNamedAndCanBePicked(t *testing.T) {
	const text = `terraform {
  backend "s3" {}
}
locals { sizes = { dev = 1, prod = null } }
resource "terraform_data" "a" { count = local.sizes[terraform.workspace] }
`
	s := start(t, fileSet{"main.tf": text}, nil)
	s.Open("main.tf")
	mustContain(t, s.expect("main.tf", "null-count")[0].Message, "prod")
	mustContain(t, s.Hover("main.tf", "terraform.workspace").Value, "terraform.workspace for dev", `"prod"`)
	if got := s.rootStatus(); !slices.Equal(got.Inferred, []string{"dev", "prod"}) {
		t.Errorf("status: %+v", got)
	}
	s.Call("tfknown/setEnvironment", object{"root": s.URI("."), "environment": "dev"}, nil)
	s.expect("main.tf")
}
