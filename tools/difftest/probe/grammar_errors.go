package probe

import "tfknown-ls/internal/analysis/dialect"

// condition is a validation, precondition, postcondition or assert block.
func condition(block, test string) string {
	return block + ` {;condition = ` + test + `;error_message = "It is refused by @.";}`
}

// inLifecycle is a resource with a precondition or postcondition.
func inLifecycle(arguments, block, test string) string {
	return `resource "terraform_data" "@" {;` + arguments + `;lifecycle {;` + condition(block, test) + `;};}`
}

// callWith calls a module that has one variable, given, and may or may not have instances.
func callWith(argument, variable string) *production {
	return &production{declare: `module "@" {;<repetition>;CALL;` + argument + `;}`, inner: `variable "given" {;` + variable + `;}`}
}

func validated(argument, typeConstraint, test string) *production {
	return callWith(`given = `+argument, typeConstraint+`;`+condition("validation", test))
}

// blocks makes a production of each set of declarations.
func blocks(weight int, declarations ...string) []*production {
	productions := make([]*production, len(declarations))
	for i, declare := range declarations {
		productions[i] = &production{declare: declare, weight: weight}
	}
	return productions
}

const twoOutputs = `variable "given" { default = "" };output "echo" { value = var.given };output "fixed" { value = "a" }`

// errorRules make the plan's errors other than those of count and for_each, and look-alikes that plan.
var errorRules = map[kind]rule{
	// The root of a probe.
	"mistake": {
		wrapper: true,
		known: join(
			blocks(50, `<evaluated>`), blocks(14, `<call>`), blocks(8, `<validation>`), blocks(8, `<check>`),
			blocks(5, `<exposure>`), blocks(4, `<loop>`)),
		forms: join(modulesAround, []*production{
			{declare: `module "@" {;count = <bool> ? 1 : 0;CALL;}`, inner: `<mistake>`, weight: 3},
			{declare: `module "@" {;count = 0;CALL;}`, inner: `<mistake>`, weight: 2},
			{declare: `module "@" {;for_each = {};CALL;}`, inner: `<mistake>`},
		}),
	},

	// The count or for_each of a block, if it has one.
	"repetition": {
		known: join(texts(8, ``), texts(2, `count = 0`), texts(1, `count = 1`, `for_each = {}`, `for_each = toset(["a", "b"])`)),
		forms: join(texts(8, ``), texts(2, `count = 0`, `count = <bool> ? 1 : 0`), texts(1, `for_each = {}`, `for_each = <map>`)),
	},

	// A place where the plan evaluates an expression, or would if the block had instances.
	"evaluated": {
		known: join(
			blocks(10, `locals { @ = <guarded> }`, `resource "terraform_data" "@" {;<repetition>;input = <guarded>;}`),
			blocks(3,
				`output "@" {;value = <guarded>;sensitive = true;}`,
				`resource "terraform_data" "@" { count = length([<guarded>]) }`,
				`resource "terraform_data" "@" { for_each = { a = <guarded> } }`),
			blocks(1,
				`resource "terraform_data" "@" {;count = 2;input = <list>[count.index];}`,
				`resource "terraform_data" "@" {;for_each = toset(["a", "c"]);input = <map>[each.key];}`,
				`resource "terraform_data" "@" {;for_each = { a = <object>, b = <map> };input = each.value.id;}`,
				`data "null_data_source" "@" {;inputs = { a = jsonencode(<guarded>) };depends_on = [<dependency>];}`,
				`resource "terraform_data" "@" {;provisioner "local-exec" { command = jsonencode(<guarded>) };}`,
				`resource "terraform_data" "@" {;triggers_replace = <guarded>;lifecycle { ignore_changes = all };}`,
				inLifecycle(`<repetition>`, "precondition", `length([path.module, <guarded>]) > 0`),
				`check "@" {;`+condition("assert", `length([path.module, <guarded>]) > 0`)+`;}`,
				dynamicParts(`<repetition>`, `<list>`, `jsonencode(<guarded>)`),
				dynamicParts(``, `[]`, `jsonencode(<guarded>)`)),
			[]*production{callWith(`given = <guarded>`, ``)}),
	},

	// An expression that may fail, in a place that may keep the failure from the plan.
	"guarded": {
		known: texts(1, `<risky>`),
		forms: join(
			texts(40, `<risky>`),
			texts(3, `(<bool> ? <risky> : null)`, `(<bool> ? null : <risky>)`, `try(<risky>, null)`, `[<guarded>, <string>]`),
			texts(1,
				`(false ? <risky> : null)`, `(<bool> ? <risky> : <risky>)`, `try(<risky>, <risky>)`, `can(<risky>)`,
				`[for v in <list> : <risky:v>]`, `[for v in <list> : <risky:v> if <bool:v>]`, `{ for k, v in <map> : k => <risky:v> }`,
				`(<bool> && <risky> != null)`, `(<bool> || <risky> == null)`, `"%{ if <bool> }${jsonencode(<risky>)}%{ endif }"`,
				`coalesce(<string>, jsonencode(<risky>))`, `lookup(<map>, "a", jsonencode(<risky>))`, `sensitive(<risky>)`),
			shared(1, `<risky>`, `try(local.@, null)`, `(false ? local.@ : null)`),
			shared(1, `<list>`, `(length(local.@) > 0 ? local.@[0] : null)`, `(length(local.@) > 1 && local.@[1] == "b")`),
			shared(1, `<map>`, `(contains(keys(local.@), "b") ? local.@.b : null)`, `(can(local.@.b) ? local.@.b : local.@.a)`)),
	},

	"risky": {forms: join(texts(5, `<lookup>`), texts(7, `<refused>`), texts(2, `<mismatch>`), texts(1, `<keyed>`))},

	// A key, index or attribute that may be missing.
	"lookup": {
		forms: join(
			texts(4, `<map>[<string>]`, `<map>.b`, `<list>[<number>]`, `<list>[1]`, `<list>[0]`),
			texts(1,
				`<map>["a"]`, `<object>.name`, `<object>[<string>]`, `<objects>[1].id`, `<objects>[*].name`, `<objects>.*.id[0]`,
				`<objects>[*].id[0]`, `<set>[0]`, `<list>[<string>]`, `<list>[<odd>]`, `<list>.id`, `<string>.id`, `<string>[0]`, `<map>[0]`,
				`<optional>[*][0]`, `<anything>[<anything>]`, `<anything>.a`, `<anything>[*].a`, `yamldecode("a: [1]").a[<number>]`,
				`[for o in [<object>, <map>] : o.id]`, `split(",", <string>)[1]`, `regexall("a", <string>)[0]`),
			[]*production{
				{text: `terraform_data.@[0].id`, declare: `resource "terraform_data" "@" { count = <bool> ? 1 : 0 }`, weight: 4},
				{text: `terraform_data.@[<string>].id`, declare: `resource "terraform_data" "@" { for_each = <set> }`, weight: 2},
				{text: `terraform_data.@.id`, declare: `resource "terraform_data" "@" {;<repetition>;}`},
				{text: `terraform_data.@[0]`, declare: `resource "terraform_data" "@" {;<repetition>;}`},
				{text: `terraform_data.@.input.b`, declare: `resource "terraform_data" "@" { input = <map> }`},
				{text: `terraform_data.@.output.b`, declare: `resource "terraform_data" "@" { input = <map> }`},
				{text: `data.null_data_source.@[0].random`, declare: `data "null_data_source" "@" { count = <bool> ? 1 : 0 }`},
				{text: `module.@[0].echo`, declare: `module "@" {;count = <bool> ? 1 : 0;CALL;}`, inner: twoOutputs, weight: 3},
				{text: `module.@[<string>].echo`, declare: `module "@" {;for_each = <map>;CALL;}`, inner: twoOutputs},
				{text: `module.@.absent`, declare: `module "@" {;<repetition>;CALL;}`, inner: twoOutputs},
				{text: `module.@[*].absent`, declare: `module "@" {;<repetition>;CALL;}`, inner: twoOutputs},
				{text: `module.@.echo`, declare: `module "@" {;<repetition>;CALL;}`, inner: twoOutputs},
				{text: `module.@[<string>]`, declare: `module "@" {;CALL;}`, inner: twoOutputs},
			}),
	},

	// Operands and branches whose types may not fit.
	"mismatch": {
		forms: join(
			texts(6, `(<bool> ? <anything> : <anything>)`),
			texts(1,
				`(<bool> ? <list> : <map>)`, `(<bool> ? <object> : {})`, `(<bool> ? { a = <list> } : { b = <string> })`,
				`(<bool> ? [<anything>] : [])`, `(<bool> ? [<string>, <list>] : [<string>])`, `(<bool> ? <string> : <lookup>)`,
				`(<anything> ? 1 : 0)`, `(<anything> + <number>)`, `(<string> > 1)`, `(!<anything>)`, `(<bool> && <anything>)`,
				`(<number> / <odd>)`, `(<number> % <odd>)`, `"a${<anything>}"`, `[for v in <anything> : v]`, `[for v in <list> : v if <anything>]`,
				`"%{ for v in <anything> }${v}%{ endfor }"`, `{ (<anything>) = 1 }`)),
	},

	// An object whose keys may repeat.
	"keyed": {
		forms: texts(1,
			`{ for v in <list> : v => 1 }`, `{ for v in [<string>, <string>] : v => 1 }`, `{ for v in <list> : <string:v> => v }`,
			`{ for v in <list> : "k" => v if <bool:v> }`, `{ for v in <list> : "k" => v... }`, `{ for o in <objects> : o.id => o }`,
			`{ for k, v in <map> : v => k }`, `{ for v in <set> : substr(v, 0, 0) => v }`, `{ (<string>) = 1, (<string>) = 2 }`,
			`{ for v in [1, "1", <string>] : v => v }`, `{ for v in [<anything>] : v => v }`),
	},

	// A module call that may not fit its module.
	"call": {
		known: []*production{
			callWith(`other = <string>`, `default = ""`), callWith(``, ``), callWith(``, `default = null`),
			callWith(``, `type = string;nullable = false`), callWith(`given = <anything>`, `type = string`),
			callWith(`given = <anything>`, `type = number`), callWith(`given = <anything>`, `type = bool`),
			callWith(`given = <anything>`, `type = list(string)`), callWith(`given = <anything>`, `type = set(number)`),
			callWith(`given = <anything>`, `type = map(string)`), callWith(`given = <anything>`, `type = `+objectType),
			callWith(`given = <anything>`, `type = tuple([string, string])`),
			callWith(`given = [<anything>, <anything>]`, `type = list(any)`),
			callWith(`given = { a = <anything>, b = <anything> }`, `type = map(any)`),
			callWith(`given = { id = <anything> }`, `type = object({ id = string, n = optional(number) })`),
			callWith(`given = { a = <map> }`, `type = map(object({ a = string, b = optional(number, 1) }))`),
			callWith(`given = <objects>`, `type = list(object({ id = number }))`),
			callWith(`given = <string>`, `type = number;sensitive = true`),
		},
	},

	"validation": {
		known: []*production{
			validated(`<string>`, `type = string`, `contains(["a", "web"], var.given)`),
			validated(`<string>`, `type = string`, `length(var.given) <= 2`),
			validated(`<string>`, `type = string;sensitive = true`, `can(regex("^a", var.given))`),
			validated(`<maybe>`, `type = string`, `var.given == null || var.given == "a"`),
			validated(`<maybe>`, `type = string;default = "a";nullable = false`, `startswith(var.given, "a")`),
			validated(`<number>`, `type = number`, `var.given > 0 && var.given < 3`),
			validated(`<list>`, `type = list(string)`, `alltrue([for v in var.given : v != "b"])`),
			validated(`<list>`, ``, `var.given[0] == "a"`),
			validated(`<map>`, `type = map(string)`, `length(var.given) > 0`),
			validated(`<optional>`, `type = `+objectType, `try(var.given.n, 1) == 1`),
			callWith(``, `default = "b";`+condition("validation", `var.given == "a"`)),
			{declare: `variable "@" {;default = "b";` + condition("validation", `var.@ == "a"`) + `;}`},
			{declare: `variable "@" {;default = "a";` + condition("validation", `var.@ == <string>`) + `;}`, terraform: 9, openTofu: 9},
		},
	},

	// A precondition, postcondition or check.
	"check": {
		known: join(
			blocks(3, inLifecycle(`<repetition>`, "precondition", `<bool> || path.module == ""`)),
			blocks(1,
				inLifecycle(`count = 2`, "precondition", `count.index < <number>`),
				inLifecycle(`for_each = <map>`, "precondition", `each.value != "y"`),
				inLifecycle(`input = <string>;<repetition>`, "postcondition", `self.input == "a"`),
				inLifecycle(`input = <string>`, "postcondition", `self.output == "a"`),
				inLifecycle(`input = <guarded>`, "precondition", `<bool> || path.module == ""`),
				`data "null_data_source" "@" {;inputs = { a = <plain> };lifecycle {;`+condition("postcondition", `self.inputs.a == <string>`)+`;};}`,
				`data "null_data_source" "@" {;depends_on = [<dependency>];lifecycle {;`+condition("precondition", `<bool> || path.module == ""`)+`;};}`,
				`output "@" {;value = <guarded>;sensitive = true;`+condition("precondition", `<bool> || path.module == ""`)+`;}`,
				`check "@" {;`+condition("assert", `<bool> || path.module == ""`)+`;}`),
			[]*production{{
				declare:   `resource "terraform_data" "@" {;lifecycle {;enabled = <bool>;` + condition("precondition", `path.module == ""`) + `;};}`,
				terraform: dialect.Never, openTofu: 11,
			}}),
	},

	// An output that may be sensitive and not say so, which only a root must.
	"exposure": {
		known: blocks(1,
			`output "@" { value = <anything> }`, `output "@" { value = <secret> }`, `output "@" { value = <secret> }`,
			`output "@" {;value = <secret>;sensitive = true;}`, `output "@" {;value = <secret>;sensitive = false;}`),
	},
	"secret": {
		known:  texts(1, `var.secret`, `sensitive("a")`, `random_password.new.result`, `random_password.new.length`, `var.secrets["a"]`),
		inputs: variables(`<secret>`, `type = string`),
		forms: join(
			texts(1,
				`(<bool> ? <secret> : "a")`, `(<secret> == "a" ? "b" : "c")`, `"a${<secret>}"`, `length([<secret>])`, `[<secret>, "a"][1]`,
				`keys({ a = <secret> })[0]`, `jsonencode({ a = <secret> })`, `nonsensitive(<secret>)`, `try(<secret>, "")`, `can(<secret>)`,
				`join("", [for v in <list> : <secret>])`, `lookup({ a = "a", b = <secret> }, "a")`, `sha1(<secret>)`,
				`merge({ a = <secret> }, { a = "a" }).a`, `coalesce(<maybe>, <secret>)`, `element(["a", <secret>], 0)`),
			[]*production{{text: `module.@.out`, declare: `module "@" {;CALL;}`, inner: `output "out" {;value = <string>;sensitive = true;}`}}),
	},

	// References that may form a cycle.
	"loop": {
		known: join(
			blocks(1,
				`locals {;@ = local.@b;@b = <bool> ? "a" : local.@;}`,
				`locals {;@ = [for local in [{ @b = 1 }] : local.@b];@b = local.@;}`,
				`locals { @ = try(local.@, "") }`,
				`resource "terraform_data" "@" {;<repetition>;input = terraform_data.@b;};resource "terraform_data" "@b" { depends_on = [terraform_data.@] }`,
				`resource "terraform_data" "@" { input = local.@ };locals { @ = false ? terraform_data.@.id : "" }`,
				`resource "terraform_data" "@" { input = terraform_data.@.id }`,
				`resource "terraform_data" "@" {;lifecycle { replace_triggered_by = [terraform_data.@b] };};resource "terraform_data" "@b" { input = terraform_data.@.id }`,
				`resource "terraform_data" "@" {;provisioner "local-exec" { command = terraform_data.@.id };}`),
			[]*production{
				{declare: `module "@" {;CALL;given = module.@.echo;}`, inner: twoOutputs},
				{declare: `module "@" {;CALL;given = module.@.fixed;}`, inner: twoOutputs},
				{declare: `module "@" {;<repetition>;CALL;given = jsonencode(module.@[*]);}`, inner: twoOutputs},
				{declare: `module "@" {;count = 1;CALL;given = module.@[0].fixed;}`, inner: twoOutputs},
				{declare: `module "@" {;count = 1;CALL;given = one(module.@[*].fixed);}`, inner: twoOutputs},
				{declare: `module "@" {;count = length(module.@[*].fixed);CALL;}`, inner: twoOutputs},
				{declare: `module "@" {;CALL;given = terraform_data.@.id;};resource "terraform_data" "@" { input = module.@.fixed }`, inner: twoOutputs},
				{declare: `module "@" {;CALL;given = terraform_data.@.id;};resource "terraform_data" "@" { depends_on = [module.@] }`, inner: twoOutputs},
				{declare: `module "@" {;CALL;depends_on = [terraform_data.@];};resource "terraform_data" "@" { input = module.@.fixed }`, inner: twoOutputs},
			}),
	},
}
