package lsp

import (
	"strings"
	"testing"
)

func TestDefinitionLeadsIntoTheCalledModule(t *testing.T) {
	s := start(t, fileSet{
		"main.tf":         callerText + "output \"a\" {\n  value = module.child.size\n}\n",
		"child/main.tf":   childText,
		"child/extras.tf": "\noutput \"size\" {\n  value = 1\n}\n",
	}, nil)
	s.Open("main.tf")
	for text, want := range (fileSet{"./child": "child/main.tf:1", "name   =": "child/main.tf:1", "child.size": "child/extras.tf:2", callerArgument: ""}) {
		if got := strings.Join(s.Definitions("main.tf", text), " "); got != want {
			t.Errorf("%q is defined at %q, want %q", text, got, want)
		}
	}
}
