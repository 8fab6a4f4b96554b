package funcs

import (
	"testing"

	"tfknown-ls/internal/analysis/dialect"
)

// These releases cannot be installed yet, so the results are those that their changelogs and manuals give.
func TestAnnouncedFunctions(t *testing.T) {
	const yamlMerge = `yamldecode("c: {<<: [{a: 1}, {b: 2}]}").c`
	for name, results := range map[string]map[string]string{
		"opentofu-1.13": {
			`assumenotnull(u.s) != null`:                            `true`,
			`assumenotnull(u.d)`:                                    `?any`,
			`assumenotnull(convert(u.d, string)) != null`:           `true`,
			`assumenotnull("")`:                                     `""`,
			`assumenotnull(null)`:                                   failed,
			`assumenotnull({a = sensitive("x")})`:                   `{a=!"x"}`,
			`startswith(assumestringprefix(u.s, "vpc-"), "vpc")`:    `true`,
			`assumestringprefix("sg-1", "vpc-")`:                    failed,
			`assumeequal(sensitive(u.s), "a")`:                      `"a"`,
			`assumeequal("1", 1)`:                                   `1`,
			`assumeequal("a", "b")`:                                 failed,
			`length(assumelistlengthmin(u.l, 1)) != 0`:              `true`,
			`length(assumelistlength(assumenotnull(u.l), 2, 2))`:    `2`,
			`length(assumemaplengthmax(assumenotnull(u.m), 1)) > 2`: `false`,
			`length(assumesetlength(["a", "a"], 1, 1))`:             `1`,
			`assumesetlengthmin(["a", "a"], 2)`:                     failed,
			`contains(tolist(["a", null]), tostring(null))`:         `true`,
			`merge(true ? null : {a = 1})`:                          `{}`,
			`cidrsubnets("fd00::/16", 40)`:                          ErrOutOfSight.Error(),
			`cidrsubnets("10.0.0.0/8", 40)`:                         failed,
			`base64gzip("a")`:                                       ErrOutOfSight.Error(),
		},
		"opentofu-1.12":  {yamlMerge: `{a=1,b=2}`, `assumenotnull(1)`: failed, `contains(["a"], tostring(null))`: failed},
		"terraform-1.16": {yamlMerge: failed, `assumenotnull(1)`: failed, `contains(["a"], tostring(null))`: `false`},
	} {
		engine, err := dialect.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		for probe, want := range results {
			if got := resultOf(parse(t, probe), engine, scope(engine, "/", nil)); got != want {
				t.Errorf("%s: %s is %s, want %s", name, probe, got, want)
			}
		}
	}
}
