package probe

import "tfknown-ls/internal/analysis/dialect"

const passOut = `output "out" { value = <same> }`

// carriers take a value of any kind through a local, a resource or a module's output.
var carriers = []*production{
	{text: `local.@`, declare: `locals { @ = <same> }`, weight: 10},
	{text: `terraform_data.@.input`, declare: `resource "terraform_data" "@" { input = <same> }`, weight: 2},
	{text: `terraform_data.@[1].input`, declare: `resource "terraform_data" "@" {;count = 2;input = <same>;}`},
	{text: `terraform_data.@["a"].input`, declare: `resource "terraform_data" "@" {;for_each = toset(["a"]);input = <same:each.key>;}`},
	{text: `module.@.out`, declare: `module "@" {;CALL;}`, inner: passOut, weight: 6},
	{text: `module.@.out`, declare: `module "@" {;CALL;depends_on = [<dependency>];}`, inner: passOut},
	{text: `module.@[0].out`, declare: `module "@" {;count = 1;CALL;}`, inner: passOut},
	{text: `one(module.@[*].out)`, declare: `module "@" {;count = 1;CALL;}`, inner: passOut},
	{text: `module.@["b"].out`, declare: `module "@" {;for_each = toset(["a", "b"]);CALL;}`, inner: passOut, key: "each.key"},
}

// modulesAround put a block in a module.
var modulesAround = []*production{
	{declare: `module "@" {;CALL;}`, inner: `<same>`, weight: 8},
	{declare: `module "@" {;CALL;depends_on = [<dependency>];}`, inner: `<same>`, weight: 4},
	{declare: `module "@" {;count = 2;CALL;}`, inner: `<same>`, key: `"n${count.index}"`},
	{declare: `module "@" {;for_each = { a = "x", b = "" };CALL;}`, inner: `<same>`, key: "each.value"},
}

const fetchedValue = `data.null_data_source.@.random`

func fetch(body string) *production {
	return &production{text: fetchedValue, declare: `data "null_data_source" "@" {;` + body + `;}`}
}

var blockRules = map[kind]rule{
	// A block that is repeated: the root of a probe.
	"block": {
		wrapper: true,
		known: []*production{
			{declare: `resource "terraform_data" "@" { count = <count> }`, weight: 20},
			{declare: `resource "terraform_data" "@" { count = <bool> ? 1 : 0 }`, weight: 22},
			{declare: `resource "terraform_data" "@" { for_each = <each> }`, weight: 26},
			{declare: `resource "terraform_data" "@" { count = <fetched> != "" ? 1 : 0 }`, weight: 9},
			{declare: `resource "terraform_data" "@" { for_each = toset([<fetched>]) }`, weight: 3},
			{declare: `data "null_data_source" "@" { count = <count> }`, weight: 2},
			{declare: `data "null_data_source" "@" { for_each = <each> }`, weight: 2},
			{declare: `module "@" {;count = <count>;CALL;}`, inner: `output "out" { value = 1 }`, weight: 2},
			{declare: `module "@" {;for_each = <each>;CALL;}`, inner: `output "out" { value = 1 }`, weight: 2},
			{declare: `resource "terraform_data" "@" {;lifecycle { enabled = <bool> };}`, weight: 5, terraform: dialect.Never, openTofu: 11},
		},
		forms: join(modulesAround, []*production{
			{declare: `module "@" {;count = <bool> ? 1 : 0;CALL;}`, inner: `<block>`},
			{declare: `module "@" {;for_each = <map>;CALL;}`, inner: `<block>`, key: "each.value"},
		}),
	},

	// The value of a count. It stays small, since the engine plans every instance.
	"count": {
		known:   texts(1, `1`, `0`, `"2"`, `length(<list>)`),
		unknown: texts(1, `random_integer.new.result`),
		rare:    texts(1, `null`, `-1`, `1.5`, `sensitive(1)`),
		inputs:  variables(`<count>`, `type = number`, `type = number;default = 1`, `type = number;default = 1;nullable = false`),
		forms: join(texts(6, `(<bool> ? <count> : 0)`, `length(<list>)`, `length(<set>)`, `length(<map>)`, `min(<number>, 2)`),
			texts(2, `length(<objects>)`, `(<bool> ? <count> : null)`, `try(<count>, 0)`),
			texts(1, `coalesce(<count>, 1)`, `lookup({ a = <count> }, <string>, 0)`, `(<number> % 3)`),
			[]*production{{text: `(min(<number>, 3) / 2)`, byValue: true}, {text: `(1 - length(<list>))`, byValue: true}}),
	},

	// The value of a for_each.
	"each": {
		known:  texts(1, `<map>`, `<set>`),
		inputs: variables(`<map>`, `type = map(string)`),
		forms: join(texts(16, `<map>`, `<set>`),
			texts(2, `{ for i, o in <objects> : i => o }`, `{ for o in <objects> : o.id => o... }`, `<object>`),
			texts(1, `(<bool> ? <map> : null)`, `toset([<maybe>])`, `<list>`, `toset([<number>])`, `{ a = <maybe>, b = <list> }`,
				`(<bool> ? sensitive(<map>) : {})`),
			[]*production{{text: `terraform_data.@`, declare: `resource "terraform_data" "@" { for_each = <set> }`}}),
	},

	// A string that is computed by a data source, which is read during the plan or deferred.
	"fetched": {
		inputs: variables(`<fetched>`, `type = string`),
		forms: []*production{
			fetch(``), fetch(`inputs = { a = <plain> }`), fetch(`inputs = <map>`), fetch(`depends_on = [<dependency>]`),
			fetch(`depends_on = [<dependency>]`), fetch(`depends_on = [<dependency>, <dependency>]`),
			fetch(`inputs = { a = true ? "a" : <plain> }`),
			fetch(`lifecycle {;precondition {;condition = length([path.module, <plain>]) > 0;error_message = "Never.";};}`),
			fetch(`inputs = { a = <plain> };lifecycle {;postcondition {;condition = self.random != "";error_message = "Never.";};}`),
			{text: `data.null_data_source.@[0].random`, declare: `data "null_data_source" "@" { count = length([<plain>]) }`},
			{text: `data.null_data_source.@.inputs.a`, declare: `data "null_data_source" "@" { inputs = { a = "a", b = <plain> } }`},
			{text: `module.@.out`, declare: `module "@" {;CALL;depends_on = [<dependency>];}`, inner: `output "out" { value = <fetched> }`, weight: 2},
		},
	},

	// A string that cannot fail, and may or may not come from a resource.
	"plain": {
		known: join(texts(2, `"a"`), texts(1, `var.name`, `random_pet.keyed["a"].prefix`, `join("", random_pet.none[*].id)`), []*production{
			{text: `terraform_data.@.input`, declare: `resource "terraform_data" "@" { input = "a" }`, weight: 2},
		}),
		unknown: texts(1, `random_id.new.hex`),
		inputs:  variables(`<plain>`, `type = string`),
	},

	// An entry of a depends_on.
	"dependency": {
		known: []*production{
			{text: `terraform_data.@`, declare: `resource "terraform_data" "@" {}`},
			{text: `terraform_data.@`, declare: `resource "terraform_data" "@" {;count = 0;input = <plain>;}`},
			{text: `terraform_data.@[0]`, declare: `resource "terraform_data" "@" { count = 1 }`},
			{text: `data.null_data_source.@`, declare: `data "null_data_source" "@" { inputs = { a = <plain> } }`},
			{text: `local.@`, declare: `locals { @ = <plain> }`},
			{text: `module.@`, declare: `module "@" {;CALL;}`, inner: `output "out" { value = <plain> }`, weight: 2},
			{text: `module.@.out`, declare: `module "@" {;CALL;}`, inner: `resource "terraform_data" "@" {};output "out" { value = <plain> }`},
			{text: `module.@`, declare: `module "@" {;count = 0;CALL;}`, inner: `resource "terraform_data" "@" { input = <plain> }`},
			{text: `module.@[0]`, declare: `module "@" {;count = 1;CALL;}`, inner: `resource "terraform_data" "@" {}`},
			{text: `<resource>`, needsState: true, weight: 10},
		},
		forms: []*production{
			{text: `<dependency>`, weight: 8},
			{text: `data.null_data_source.@`, declare: `data "null_data_source" "@" { depends_on = [<dependency>] }`},
			{text: `terraform_data.@`, declare: `resource "terraform_data" "@" {;count = 0;depends_on = [<dependency>];}`},
			{text: `module.@`, declare: `module "@" {;CALL;depends_on = [<dependency>];}`, inner: `output "out" { value = 1 }`},
			{text: `module.@`, declare: `module "@" {;CALL;}`, inner: `output "out" {;value = 1;depends_on = [<dependency>];}`},
			{text: `terraform_data.@`, declare: `resource "terraform_data" "@" { count = «2→1» }`, needsState: true},
			{text: `module.@`, declare: `module "@" {;count = «1→0»;CALL;}`, inner: `resource "terraform_data" "@" {}`, needsState: true},
		},
	},
}
