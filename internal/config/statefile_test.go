package config

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"
)

const storedState = `{"version": 4, "serial": 1, "resources": [
  {"mode": "data", "type": "t", "name": "d", "instances": [{"index_key": "k", "attributes_flat": {"id": "SECRET"}}]},
  {"module": "module.a[\"x.y\"].module.b[2].module.c", "mode": "managed", "type": "t", "name": "r", "instances": [
    {"index_key": 1, "deposed": "00000001", "attributes": {}},
    {"index_key": 1, "status": "tainted", "attributes": {"l": ["SECRET"]}, "dependencies": ["data.t.d"],
     "sensitive_attributes": [[{"type": "get_attr", "value": "l"}, {"type": "index", "value": {"value": 0, "type": "number"}}]]}]}]}`

const shownState = `{"format_version": "1.0", "values": {"root_module": {
  "resources": [{"mode": "data", "type": "t", "name": "d", "index": "k"}],
  "child_modules": [{"address": "module.a[\"x.y\"]", "child_modules": [{"address": "module.a[\"x.y\"].module.b[2].module.c", "resources": [
    {"mode": "managed", "type": "t", "name": "r", "index": 1, "deposed_key": "00000001", "values": {}},
    {"mode": "managed", "type": "t", "name": "r", "index": 1, "tainted": true, "values": {"l": ["SECRET"]},
     "sensitive_values": {"l": [true], "m": {}}, "depends_on": ["data.t.d"]}]}]}]}}}`

func TestParseState(t *testing.T) {
	encode := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, mark).NewEncoder().String(storedState)
		return text
	}
	for name, text := range map[string]string{
		"stored": storedState, "shown": shownState, "UTF-8 with a mark": "\uFEFF" + storedState,
		"plan":     `{"format_version": "1.2", "planned_values": {}, "prior_state": ` + shownState + `}`,
		"UTF-16LE": encode(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": encode(unicode.BigEndian, unicode.UseBOM),
	} {
		state, err := ParseState([]byte(text))
		if err != nil || len(state.Instances) != 2 {
			t.Errorf("%s: %v, %v", name, state, err)
			continue
		}
		equal(t, name, *state.Instances[0], StateInstance{Kind: Data, Type: "t", Name: "d", Key: cty.StringVal("k"), Attributes: []byte("{}")})
		got := state.Instances[1]
		equal(t, name, []any{got.Kind, got.Tainted, got.Key.GoString(), string(got.Attributes)},
			[]any{Managed, true, "cty.NumberIntVal(1)", `{"l": ["SECRET"]}`})
		var steps []string
		for _, step := range got.Module {
			steps = append(steps, step.Name, step.Key.GoString())
		}
		equal(t, name, steps, []string{"a", `cty.StringVal("x.y")`, "b", "cty.NumberIntVal(2)", "c", "cty.NilVal"})
	}
}

func TestEmptyState(t *testing.T) {
	for _, text := range []string{"", " \r\n", "\xFF\xFE", `{"version": 4}`, `{"format_version": "1.0"}`, `{"format_version": "1.2", "planned_values": {}}`} {
		if state, err := ParseState([]byte(text)); err != nil || len(state.Instances) > 0 {
			t.Errorf("%q: %v, %v", text, state, err)
		}
	}
}

func TestStateErrorsNameTheCauseOnly(t *testing.T) {
	cases := map[string]string{
		`{"serial": 1, "encrypted_data": "SECRET", "encryption_version": "v0"}`: "encrypted",
		`{"version": 5, "resources": "SECRET"}`:                                 "newer",
		`{"format_version": "2.SECRET"}`:                                        "newer",
		`{"version": 3, "modules": []}`:                                         "older",
		`{"version": 3, "backend": {"type": "s3"}}`:                             "backend's settings",
		`{"version": 4, "resources": "SECRET"}`:                                 "damaged",
		"{\"version\": 4,\nSECRET}":                                             "not valid JSON on line 2",
		strings.Replace(storedState, "module.a", "SECRET.a", 1):                 "damaged",
		`{"format_version": "1.0", "provider_schemas": {}}`:                     "not a state",
		`{"version": "SECRET"}`:                                                 "not a state",
		`SECRET`:                                                                "not a state",
		`{}`:                                                                    "not a state",
	}
	for end := 1; end < len(storedState); end++ {
		cases[storedState[:end]] = "truncated"
	}
	for text, want := range cases {
		if _, err := ParseState([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: error = %v, want %q", text, err, want)
		}
	}
}

func FuzzParseState(f *testing.F) {
	f.Add(storedState)
	f.Add(shownState)
	f.Fuzz(func(t *testing.T, text string) {
		state, err := ParseState([]byte(text))
		if (state == nil) == (err == nil) || err != nil && strings.Contains(err.Error(), "SECRET") {
			t.Fatalf("%v, %v", state, err)
		}
	})
}
