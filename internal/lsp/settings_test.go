package lsp

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"tfknown-ls/internal/testing/lsptest"
)

const remoteText = "terraform {\n  backend \"s3\" {}\n}\n\n" + failingText

func (s *session) configure(section object) {
	s.Notify("workspace/didChangeConfiguration", object{"settings": object{"tfknown": section}})
}

func (s *session) status() (result statusResult) {
	s.t.Helper()
	s.Call("tfknown/status", s.Document("main.tf"), &result)
	return result
}

func (s *session) rootStatus() rootStatus {
	s.t.Helper()
	result := s.status()
	if len(result.Roots) != 1 {
		s.t.Fatalf("status: %+v", result)
	}
	return result.Roots[0]
}

func (s *session) expectSeverity(want int) {
	s.t.Helper()
	if got := s.expect("main.tf", "unknown-count")[0]; got.Severity != want {
		s.t.Errorf("severity %d, want %d: %s", got.Severity, want, got.Message)
	}
}

func TestSettingsChangeWithoutRestart(t *testing.T) {
	s := start(t, fileSet{"main.tf": remoteText}, object{"initializationOptions": object{"engine": "opentofu-1.8.0"}})
	expectEngine := func(want string) {
		t.Helper()
		if got := s.rootStatus().Engine; !strings.HasPrefix(got, want) {
			t.Errorf("engine %s, want %s", got, want)
		}
	}
	expectEngine("opentofu-1.8.0")
	s.expectSeverity(2)

	s.configure(object{"firstApply": true})
	expectEngine("opentofu-1.8.0")
	s.expectSeverity(1)

	s.configure(object{"engine": ""})
	expectEngine("terraform-")
	s.expectSeverity(2)

	for says, section := range map[string]object{"not an engine": {"engine": "latest"}, "inlayHints": {"inlayHints": "no"}} {
		s.configure(section)
		s.Await("a warning", func(m lsptest.Message) bool {
			return m.Method == "window/showMessage" && strings.Contains(string(m.Params), says)
		})
		expectEngine("terraform-")
	}
}

func TestSettingsAreFetched(t *testing.T) {
	s := connect(t, fileSet{"main.tf": remoteText})
	awaitSeverity := func(want int) {
		s.Until("the setting to count", func() bool { shown := s.Shown()["main.tf"]; return len(shown) == 1 && shown[0].Severity == want })
	}
	s.Answer("workspace/configuration", []object{{"firstApply": true}})
	s.Initialize(object{"capabilities.workspace.configuration": true, "initializationOptions": []int{}})
	awaitSeverity(1)
	s.Answer("workspace/configuration", []object{{"firstApply": false}})
	s.Notify("workspace/didChangeConfiguration", object{"settings": nil})
	awaitSeverity(2)
}

func TestUntrustedWorkspaceReadsOnlyItsOwnFiles(t *testing.T) {
	tree := fileSet{"outside.txt": "abc", "ws/main.tf": "resource \"terraform_data\" \"x\" {\n  count = length(file(\"../outside.txt\"))\n}\n"}
	for _, untrusted := range []bool{false, true} {
		s := connect(t, tree)
		s.expectError("initialize", object{"capabilities": object{}, "initializationOptions": object{"untrusted": "yes"}}, invalidParams)
		s.Initialize(object{"rootUri": s.URI("ws"), "initializationOptions": object{"untrusted": untrusted}})
		s.configure(object{"untrusted": false})
		s.Open("ws/main.tf")
		if labels := s.labels("ws/main.tf"); slices.Contains(labels, "= 3") == untrusted {
			t.Errorf("untrusted = %v: labels %q", untrusted, labels)
		}
	}
}

func TestStatusAndEnvironments(t *testing.T) {
	s := start(t, fileSet{
		"main.tf": switchedText + "module \"remote\" {\n  source = \"example/remote/null\"\n}\n", "flag.txt": "on",
		"envs/off.tfvars": "on = false\n", "on.tfvars": "on = true\n", "x.auto.tfvars": "", "other/main.tf": "", "other/own.tfvars": "",
		".tfknown.hcl": "root \".\" {\n  environment \"dev\" {\n    var_files = [\"envs/off.tfvars\"]\n  }\n  environment \"prod\" {}\n}\n",
	}, object{"initializationOptions": object{"statusNotifications": true}})
	s.Open("main.tf")
	got := s.rootStatus()
	var candidates []string
	for _, address := range got.VarFiles {
		candidates = append(candidates, s.Name(string(address)))
	}
	if s.Name(string(got.URI)) != "." || got.Reusable || !got.MissingModules || got.Environment != "" || got.State == "" ||
		!slices.Equal(got.Environments, []string{"dev", "prod"}) || !slices.Equal(candidates, []string{"envs/off.tfvars", "on.tfvars"}) {
		t.Errorf("status: %+v", got)
	}
	s.expect("main.tf", "unknown-count", "not-analysed")

	choose := func(params object, codes ...string) rootStatus {
		t.Helper()
		before := s.Count("tfknown/statusChanged")
		params["root"] = s.URI(".")
		s.Call("tfknown/setEnvironment", params, nil)
		if s.expect("main.tf", codes...); s.Count("tfknown/statusChanged") == before {
			t.Error("no statusChanged")
		}
		return s.rootStatus()
	}
	if got := choose(object{"environment": "dev"}, "not-analysed"); got.Environment != "dev" {
		t.Errorf("status: %+v", got)
	}
	if got := choose(object{"varFiles": []string{s.URI("envs/off.tfvars")}}, "not-analysed"); got.Environment != "" || len(got.SelectedVarFiles) != 1 {
		t.Errorf("status: %+v", got)
	}
	choose(object{}, "unknown-count", "not-analysed")
	s.expectError("tfknown/setEnvironment", object{"root": s.URI("."), "environment": "nowhere"}, invalidParams)
	s.expectError("tfknown/setEnvironment", object{"root": "untitled:1"}, invalidParams)

	var raw json.RawMessage
	s.Call("tfknown/status", s.Document("other/own.tfvars"), &raw)
	mustContain(t, string(raw), `"name":"other"`, `"environments":[]`, `"selectedVarFiles":[]`)
	s.Call("tfknown/status", s.Document("nowhere/main.tf"), &raw)
	mustContain(t, string(raw), `"roots":[]`)
}

func TestMistakesInTheSettingsFile(t *testing.T) {
	s := start(t, fileSet{"a/main.tf": passingText, "b/main.tf": passingText, ".tfknown.hcl": "engin = 1\nroot \"gone\" {}\n"}, nil)
	shown := s.expect(".tfknown.hcl", "not-analysed", "not-analysed")
	mustContain(t, s.Covered(".tfknown.hcl", shown[0].Range), "engin")
	mustContain(t, s.Covered(".tfknown.hcl", shown[1].Range), "gone")
	s.Open(".tfknown.hcl")
	s.SetText(".tfknown.hcl", "root \"a\" {}\n")
	s.expect(".tfknown.hcl")
}

func TestSetState(t *testing.T) {
	s := start(t, fileSet{"main.tf": remoteText}, nil)
	s.expectSeverity(2)
	before := s.rootStatus().State
	set := func(state any) object { return object{"root": s.URI("."), "state": state} }

	s.Call("tfknown/setState", set(`{"version":4,"resources":[]}`), nil)
	s.expectSeverity(1)
	mustContain(t, s.expectError("tfknown/setState", set(sizeState[:50]), requestFailed), "truncated")
	if s.expectSeverity(1); s.rootStatus().State == before {
		t.Errorf("the status still says %q", before)
	}
	s.Call("tfknown/setState", set(nil), nil)
	s.expectSeverity(2)
}

func TestSetProviderSchemas(t *testing.T) {
	const text = "resource \"widget_box\" \"a\" {}\n\nresource \"terraform_data\" \"x\" {\n  count = widget_box.a.size\n}\n"
	const schemas = `{"format_version":"1.0","provider_schemas":{"registry.terraform.io/hashicorp/widget":{"resource_schemas":
{"widget_box":{"block":{"attributes":{"size":{"type":"number","computed":true}}}}}}}}`
	s := start(t, fileSet{"main.tf": text}, nil)
	set := func(schemas any) object { return object{"root": s.URI("."), "schemas": schemas} }
	s.expectSeverity(2)
	s.Call("tfknown/setProviderSchemas", set(schemas), nil)
	s.expectSeverity(1)
	s.expectError("tfknown/setProviderSchemas", set("{"), requestFailed)
	s.expectSeverity(1)
	s.Call("tfknown/setProviderSchemas", set(nil), nil)
	s.expectSeverity(2)
}
