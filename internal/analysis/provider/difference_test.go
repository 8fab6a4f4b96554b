package provider

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

func TestPlainlyDiffers(t *testing.T) {
	const link = "https://www.googleapis.com/compute/v1/projects/p/global/"
	for want, pairs := range map[bool][][2]string{
		true: {
			{"shop-reader", "shop"},
			{"shop", ""},
			{"ami-2", "ami-1"},
			{"10.1.0.0/16", "10.0.0.0/16"},
			{"512", "256"},
			{"8.4", "8.0.32"},
			{"North Europe", "westeurope"},
			{"shop:2", "shop:1"},
			{"arn:aws:iam::1:role/b", "arn:aws:iam::1:role/a"},
			{`[{"image":"shop:2"}]`, `[{"image":"shop:1","cpu":0}]`},
		},
		false: {
			{"West Europe", "westeurope"},
			{"8.0", "8.0.32"},
			{"www", "www.example.com"},
			{"example.com.", "example.com"},
			{"60s", "1m0s"},
			{"1Gi", "1024Mi"},
			{"6", "tcp"},
			{"all", "-1"},
			{"STANDARD", ""},
			{"default", link + "networks/default"},
			{"ubuntu-os-cloud/ubuntu-2204-lts", link + "images/ubuntu-2204-jammy-v20240101"},
			{"projects/shop/secrets/key", "projects/123/secrets/key"},
			{"echo hello", "f572d396fae9206628714fb2ce00f72e94f2258f"},
			{`[{"image":"shop:1","ports":[{"protocol":"tcp"}]}]`, `[{"cpu":0,"essential":true,"image":"shop:1"}]`},
			{`{"AWS":"123456789012"}`, `{"AWS":["arn:aws:iam::123456789012:root"]}`},
		},
	} {
		for _, pair := range pairs {
			if got := new(Attribute).PlainlyDiffers(cty.StringVal(pair[0]), cty.StringVal(pair[1])); got != want {
				t.Errorf("%q against %q: got %t", pair[0], pair[1], got)
			}
		}
	}
}

func TestPlainlyDiffersInCollections(t *testing.T) {
	rules := &Attribute{Nested: newSchema(map[string]*Attribute{
		"port": {Type: cty.Number, Required: true}, "note": {Type: cty.String}, "zone": {Type: cty.String, Unset: Unknown},
	})}
	for _, test := range []struct {
		attribute   *Attribute
		given, held string
		want        bool
	}{
		{nil, `{"a":"x","b":"y"}`, `{"a":"x"}`, true},
		{nil, `{"a":"x"}`, `{"a":"x","b":"y"}`, false},
		{nil, `["b","a"]`, `["a","b"]`, false},
		{nil, `["a","c"]`, `["a","b"]`, true},
		{nil, `true`, `false`, true},
		{nil, `false`, `true`, true},
		{nil, `false`, `null`, false},
		{rules, `[{"port":80},{"port":443}]`, `[{"port":443,"zone":"a"},{"port":80}]`, false},
		{rules, `[{"port":81}]`, `[{"port":80}]`, true},
		{rules, `[{"port":80,"note":"web"}]`, `[{"port":80}]`, true},
		{rules, `[{"port":80,"zone":"west"}]`, `[{"port":80}]`, false},
	} {
		var given, held ctyjson.SimpleJSONValue
		if given.UnmarshalJSON([]byte(test.given)) != nil || held.UnmarshalJSON([]byte(test.held)) != nil {
			t.Fatalf("%s or %s is not JSON", test.given, test.held)
		}
		if got := test.attribute.PlainlyDiffers(given.Value, held.Value); got != test.want {
			t.Errorf("%s against %s: got %t", test.given, test.held, got)
		}
	}
}
