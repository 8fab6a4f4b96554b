package probe

import "tfknown-ls/internal/analysis/dialect"

// fixtures are the files that probes read, in the root module's folder.
var fixtures = map[string]string{
	"fixtures/list.json":     `["a", "b"]` + "\n",
	"fixtures/settings.yml":  "a: x\nb: [1, 2]\n",
	"fixtures/semicolon.csv": "id;n\na;1\n",
	"fixtures/uses-a.tftpl":  "x-${a}\n",
	"fixtures/loop.tftpl":    "%{ for v in a }${v.id}%{ endfor }\n",
	"fixtures/broken.tftpl":  "${a\n",
}

// since makes a production of each expression that only newer engines have.
func since(terraform, openTofu int, expressions ...string) []*production {
	productions := texts(1, expressions...)
	for _, p := range productions {
		p.terraform, p.openTofu = terraform, openTofu
	}
	return productions
}

// orOther is a rule for a function's argument: mostly one of the listed values, sometimes another of its type.
func orOther(other string, values ...string) rule {
	return rule{known: texts(1, values...), forms: join(texts(4, values...), texts(len(values), other))}
}

// refusalRules call functions with arguments at the edges of what they take.
var refusalRules = map[kind]rule{
	// A value of any type.
	"anything": {
		known: texts(1, `"a"`, `"1"`, `"true"`, `1`, `true`, `null`, `[]`, `{}`, `["a", 1]`, `[["a"], "b"]`, `[null]`, `{ a = [], b = "x" }`),
		forms: join(
			texts(2, `<string>`, `<number>`, `<list>`, `<map>`),
			texts(1, `<maybe>`, `<bool>`, `<set>`, `<object>`, `<optional>`, `<objects>`, `[<anything>]`, `{ a = <anything> }`)),
	},
	"odd":     orOther(`<number>`, `0`, `1`, `2`, `-1`, `3`, `1.5`, `40`, `"1"`, `-3`),
	"cidr":    orOther(`<string>`, `"10.0.0.0/16"`, `"10.0.0.0/30"`, `"10.0.0.1"`, `"10.0.0.0/33"`, `"fd00::/56"`, `"010.0.0.0/8"`, `"10.1.2.3/32"`),
	"time":    orOther(`<string>`, `"2020-01-01T00:00:00Z"`, `"2020-02-30T00:00:00Z"`, `"2020-01-01"`, `"2020-01-01T10:00:00.5+01:00"`),
	"pattern": orOther(`<string>`, `"a"`, `"("`, `"^(a)(b)?"`, `"(?P<n1>a)(b)"`, `"\\d+"`, `"(?=a)"`, `"[a-z]*"`),
	"document": orOther(`<string>`, `"{\"a\": 1}"`, `"{a: 1}"`, `"[1,]"`, `""`, `"a: 1\na: 2"`, `"a,b\n1"`, `"a,a\n1,2"`, `"a,b\n1,2"`,
		`"- a\n---\n- b"`, `"a: *b"`, `"YQ=="`, `"/w=="`, `"1 2"`),
	"format": orOther(`<string>`, `"%s"`, `"%d"`, `"%s-%s"`, `"%t"`, `"%[2]s"`, `"%"`, `"%5.2f"`, `"%q"`, `"%#v"`, `"%x"`, `"%z"`),
	"file": {known: texts(1,
		`"fixtures/list.json"`, `"fixtures/absent.json"`, `"${path.root}/fixtures/settings.yml"`, `"fixtures/semicolon.csv"`,
		`"fixtures/uses-a.tftpl"`, `"fixtures/loop.tftpl"`, `"fixtures/broken.tftpl"`, `"fixtures/"`, `"fixtures/${<string>}"`)},

	// A function call that may be refused.
	"refused": {
		forms: join(
			texts(3,
				`element(<list>, <odd>)`, `lookup(<map>, <string>)`, `coalesce(<maybe>, <maybe>)`, `one(<list>)`, `index(<list>, <string>)`,
				`cidrsubnet(<cidr>, <odd>, <odd>)`, `regex(<pattern>, <string>)`, `tonumber(<anything>)`, `file(<file>)`,
				`templatefile(<file>, { a = <anything> })`, `jsondecode(<document>)`, `yamldecode(<document>)`, `format(<format>, <anything>)`),
			texts(1,
				// Collections.
				`length(<anything>)`, `coalescelist(<list>, <list>)`, `coalescelist(<anything>, <list>)`, `coalesce(<anything>, <anything>)`,
				`slice(<list>, <odd>, <odd>)`, `chunklist(<anything>, <odd>)`, `zipmap(<list>, <list>)`, `zipmap(<anything>, <anything>)`,
				`concat(<anything>, <anything>)`, `merge(<anything>, <anything>)`, `merge(<anything>...)`, `flatten(<anything>)`,
				`keys(<anything>)`, `values(<anything>)`, `distinct(<anything>)`, `compact(<anything>)`, `sort(<anything>)`,
				`reverse(<anything>)`, `contains(<anything>, <anything>)`, `element(<anything>, 0)`, `index(<anything>, <anything>)`,
				`lookup(<anything>, "a", <anything>)`, `lookup(<object>, <string>)`, `one(<anything>)`, `sum(<anything>)`,
				`matchkeys(<list>, <list>, <anything>)`, `transpose(<anything>)`, `setproduct(<anything>, <anything>)`,
				`setunion(<anything>, <anything>)`, `setintersection(<anything>, <set>)`, `setsubtract(<anything>, <anything>)`,
				`alltrue(<anything>)`, `anytrue(<anything>)`, `range(<odd>, <odd>, <odd>)`, `range(<odd> * 100)`,
				// Types.
				`tostring(<anything>)`, `tobool(<anything>)`, `tolist(<anything>)`, `toset(<anything>)`, `tomap(<anything>)`,
				`tolist([<anything>, <anything>])`, `tomap({ a = <anything>, b = <anything> })`, `nonsensitive(<anything>)`,
				// Numbers.
				`max(<list>...)`, `min(<anything>, <odd>)`, `abs(<anything>)`, `ceil(<anything>)`, `signum(<odd>)`, `log(<odd>, <odd>)`,
				`pow(<odd>, <odd>)`, `parseint(<anything>, <odd>)`, `parseint(<string>, 16)`,
				// Strings.
				`upper(<anything>)`, `join(<maybe>, <anything>)`, `split(",", <anything>)`, `substr(<string>, <odd>, <odd>)`,
				`indent(<odd>, <string>)`, `replace(<string>, "/${<pattern>}/", <maybe>)`, `regexall(<pattern>, <string>)`,
				`format(<format>, <string>, <number>)`, `formatlist(<format>, <anything>)`, `formatlist("%s%s", <list>, <list>)`,
				`trimprefix(<anything>, <maybe>)`, `startswith(<anything>, "a")`, `strcontains(<maybe>, "a")`, `md5(<anything>)`,
				`uuidv5(<string>, "a")`, `lower(<string>, <string>)`, `trim(<string>)`, `basename(<anything>)`,
				// Encodings and files.
				`csvdecode(<document>)`, `base64decode(<document>)`, `textdecodebase64(<document>, "UTF-16LE")`,
				`textencodebase64(<string>, <string>)`, `jsonencode(<anything>)`, `yamlencode(<anything>)`, `urlencode(<anything>)`,
				`jsondecode(file(<file>))`, `yamldecode(file(<file>)).a`, `[for row in csvdecode(file(<file>)) : row.id]`,
				`filebase64(<file>)`, `filesha256(<file>)`, `fileexists(<file>)`, `fileset(<file>, <pattern>)`, `templatefile(<file>, <anything>)`,
				// Networks and times.
				`cidrhost(<cidr>, <odd>)`, `cidrnetmask(<cidr>)`, `cidrsubnets(<cidr>, <odd>, <odd>, <odd>)`, `timeadd(<time>, "${<odd>}h")`,
				`timeadd(<time>, <string>)`, `timecmp(<time>, <time>)`, `formatdate("YYYY-MM", <time>)`, `formatdate(<string>, <time>)`),
			since(8, 7, `issensitive(<anything>)`),
			since(dialect.Never, 7, `urldecode(<format>)`, `cidrcontains(<cidr>, <cidr>)`, `base64gunzip(<document>)`),
			[]*production{{text: `templatestring(local.@, <anything>)`, declare: `locals { @ = "x-$${a}" }`, terraform: 9, openTofu: 7}}),
	},
}
