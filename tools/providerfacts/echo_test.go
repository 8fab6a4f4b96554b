//go:build engines

package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"tfknown-ls/internal/analysis/provider"
)

// Field numbers of ApplyResourceChange.
const applyTypeName, applyPrior, applyPlanned, applyConfiguration, applyState, applyDiagnostics = 1, 2, 3, 4, 1, 3

// acceptingOne lets one write succeed with an empty answer. Whatever an object then holds, the provider put there.
func acceptingOne(used *atomic.Bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch action := r.PostFormValue("Action"); {
		case action == "GetCallerIdentity":
			_, _ = fmt.Fprint(w, callerIdentity)
		case r.Method == http.MethodHead && !used.Load():
			w.WriteHeader(http.StatusNotFound)
		case r.Method == http.MethodHead:
			w.WriteHeader(http.StatusOK) // The provider waits until a new bucket is there.
		case used.Swap(true):
			w.WriteHeader(http.StatusForbidden)
		case action != "":
			_, _ = fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult/></%[1]sResponse>", action)
		}
	})
}

func TestEchoesOfAWSHoldAfterAnApply(t *testing.T) {
	t.Parallel()
	var used atomic.Bool
	source, server := openProvider(t, releases("aws=6.46.0")[0], acceptingOne(&used))
	for typeName, echo := range provider.MeasuredEchoes {
		if !strings.HasPrefix(typeName, "aws_") {
			continue
		}
		s := &subject{server: server, name: typeName, schema: provider.FromBlock(source.ResourceSchemas[typeName].Block, provider.Managed)}
		set := samples{}.required(s.schema).with(s.schema, cty.StringVal("echoed"), echo.Configured)
		if typeName == "aws_lambda_function" {
			set = set.with(s.schema, sampleTexts[0], "handler", "runtime", "s3_bucket", "s3_key")
		}
		configuration := set.object(s.schema)
		answer, ok := s.plan(t.Context(), creation(configuration))
		if !ok {
			t.Fatalf("%s: %v", typeName, s.first)
		}
		encoded := func(v cty.Value) message {
			m, err := dynamicValue(v, s.schema.Type)
			must(t, err)
			return m
		}
		used.Store(false)
		response, err := server.call(t.Context(), "ApplyResourceChange", message{}.with(applyTypeName, []byte(typeName)).
			with(applyPrior, encoded(cty.NullVal(s.schema.Type))).with(applyPlanned, encoded(answer.planned)).with(applyConfiguration, encoded(configuration)))
		if err != nil {
			t.Fatalf("%s: %v", typeName, err)
		}
		state, err := msgpack.Unmarshal(response.field(applyState).field(dynamicValueMsgpack), s.schema.Type)
		must(t, err)
		if got := path(echo.Computed).in(state); !got.RawEquals(set[echo.Configured]) {
			t.Errorf("%s.%s is %#v: %v", typeName, echo.Computed, got, complaints(response, applyDiagnostics))
		}
	}
}

func TestTheEchoOfTheEngineHoldsAfterAnApply(t *testing.T) {
	t.Parallel()
	dir, echo := t.TempDir(), provider.MeasuredEchoes["terraform_data"]
	must(t, os.WriteFile(filepath.Join(dir, "main.tf"), fmt.Appendf(nil, `resource "terraform_data" "x" {
  %s = "echoed"
  lifecycle {
    postcondition {
      condition     = self.%s == "echoed"
      error_message = "They differ."
    }
  }
}`, echo.Configured, echo.Computed), 0o644))
	if result, err := engines.Apply(t.Context(), engine, dir); err != nil || result.ExitCode != 0 {
		t.Errorf("%v %+v", err, result.Errors)
	}
}
