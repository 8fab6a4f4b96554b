package probe

import "fmt"

// TaintSuffix ends the name of each resource that is to be tainted between the apply and the plan.
const TaintSuffix = "_tainted"

func resource(weight int, typeName, body string) *production {
	return &production{text: typeName + ".@", declare: fmt.Sprintf(`resource %q "@" {;%s;}`, typeName, body), weight: weight}
}

// undecidable marks a change whose effect the analyser cannot tell, such as update or replacement.
func undecidable(p *production) *production {
	p.unseen = true
	return p
}

// repeated is an attribute of a resource whose instance keys change, with or without a moved block.
func repeated(repetition, key, moved string) *production {
	return &production{text: `random_pet.@` + key + `.id`, declare: `resource "random_pet" "@" {;` + repetition + `;keepers = { a = <argument> };};` + moved}
}

// readdressed is an output of a module whose address changes, with or without a moved block.
func readdressed(name, repetition, key, moved string) *production {
	return &production{
		text:    `module.` + name + key + `.out`,
		declare: `module "` + name + `" {;` + repetition + `;CALL;};` + moved,
		inner:   `output "out" { value = <attribute> }`,
	}
}

func moved(from, to string) string { return `«→moved {;from = ` + from + `;to = ` + to + `;};»` }

const (
	renamed        = `«@_old→@»`
	countToForEach = `«count = 1→for_each = toset(["a"])»`
	forEachToCount = `«for_each = toset(["a"])→count = 1»`
)

var stateRules = map[kind]rule{
	// A block, added after the apply, whose repetition needs a value: the root of a probe.
	"observer": {
		wrapper: true,
		known: []*production{
			{declare: `locals { @ = <observed> };«→resource "terraform_data" "@" { count = local.@ != "" ? 1 : 0 }»`, weight: 3},
			{declare: `locals { @ = <observed> };«→resource "terraform_data" "@" { for_each = toset([local.@]) }»`},
		},
		forms: modulesAround,
	},

	"observed": {
		inputs: variables(`<observed>`, `type = string`),
		forms: join(texts(9, `<attribute>`), []*production{
			fetch(``), fetch(`depends_on = [<dependency>]`), fetch(`depends_on = [<resource>]`), fetch(`inputs = { a = <argument> }`),
			{text: `module.@.out`, declare: `module "@" {;CALL;depends_on = [<dependency>];}`, inner: `output "out" { value = <observed> }`},
		}),
	},

	// A string that may change between the apply and the plan, or follow another resource.
	"argument": {
		known:  join(texts(6, `"a"`), texts(3, `«"a"→"b"»`), texts(1, `«"a"→lower("A")»`, `«"1"→tostring(1)»`, `var.name`)),
		rare:   texts(1, `timestamp()`),
		inputs: variables(`<argument>`, `type = string`),
		forms:  join(texts(8, `<argument>`), texts(4, `<attribute>`), texts(1, `"x-${<attribute>}"`, `«"a"→<attribute>»`)),
	},

	// The address of a resource that has one instance.
	"resource": {
		known: []*production{
			resource(2, "terraform_data", ``),
			resource(3, "terraform_data", `input = <argument>`),
			resource(2, "terraform_data", `triggers_replace = [<argument>]`),
			resource(2, "random_pet", `keepers = { a = <argument> }`),
			resource(2, "null_resource", `triggers = { a = <argument> }`),
			resource(1, "random_pet", `«→length = 2»`),
			resource(1, "random_pet", `«→length = 3»`),
			resource(1, "random_pet", `«prefix = "a"→»`),
			resource(1, "random_id", `byte_length = «4→8»`),
			resource(1, "random_integer", `min = 1;max = 9;seed = <argument>`),
			resource(1, "time_static", `triggers = { a = <argument> }`),
			resource(1, "random_pet", `prefix = <argument>;lifecycle { create_before_destroy = true }`),
			resource(1, "random_pet", `keepers = { a = <argument> };lifecycle { ignore_changes = [keepers] }`),
			resource(1, "null_resource", `triggers = { a = «"a"→"b"», b = <argument> };lifecycle { ignore_changes = [triggers["a"]] }`),
			resource(1, "terraform_data", `triggers_replace = <argument>;lifecycle { ignore_changes = all }`),
			undecidable(resource(1, "time_offset", `base_rfc3339 = "2020-01-01T00:00:00Z";offset_days = «1→2»`)),
			undecidable(resource(1, "local_file", `filename = "${path.module}/@.txt";content = <argument>`)),
			{text: `random_pet.@` + TaintSuffix, declare: `resource "random_pet" "@` + TaintSuffix + `" {}`},
			{text: `random_pet.` + renamed, declare: `resource "random_pet" "` + renamed + `" {}`},
			{text: `random_pet.` + renamed, declare: `resource "random_pet" "` + renamed + `" { prefix = <argument> };` + moved(`random_pet.@_old`, `random_pet.@`)},
			{
				text:    `random_pet.` + renamed,
				declare: `resource "random_pet" "` + renamed + `" {};` + moved(`random_pet.@_old`, `random_pet.@_between`) + moved(`random_pet.@_between`, `random_pet.@`),
			},
		},
		forms: []*production{
			{text: `<resource>`, weight: 10},
			resource(2, "random_pet", `lifecycle { replace_triggered_by = [<resource>] }`),
			resource(1, "random_pet", `lifecycle { replace_triggered_by = [<resource>.id] }`),
			resource(1, "random_pet", `«→lifecycle { replace_triggered_by = [<resource>] }»`),
			resource(1, "terraform_data", `depends_on = [<dependency>]`),
		},
	},

	// A computed string of a resource.
	"attribute": {
		inputs: variables(`<attribute>`, `type = string`),
		known: []*production{
			{text: `<resource>.id`, weight: 14},
			{text: `terraform_data.@.output`, declare: `resource "terraform_data" "@" { input = <argument> }`, weight: 3},
			{text: `terraform_data.@.output`, declare: `resource "terraform_data" "@" {;input = <argument>;lifecycle { ignore_changes = [input] };}`},
			repeated(`count = «1→2»`, `[0]`, ``),
			repeated(`count = «1→2»`, `[«0→1»]`, ``),
			repeated(`for_each = toset(«["a"]→["a", "b"]»)`, `["a"]`, ``),
			repeated(`for_each = toset(«["a"]→["a", "b"]»)`, `[«"a"→"b"»]`, ``),
			repeated(`«→count = 1»`, `«→[0]»`, ``),
			repeated(`«count = 1→»`, `«[0]→»`, ``),
			repeated(`«→count = 2»`, `«→[0]»`, moved(`random_pet.@`, `random_pet.@[1]`)),
			repeated(`«→for_each = toset(["a"])»`, `«→["a"]»`, ``),
			repeated(countToForEach, `[«0→"a"»]`, ``),
			repeated(countToForEach, `[«0→"a"»]`, moved(`random_pet.@[0]`, `random_pet.@["a"]`)),
			repeated(forEachToCount, `[«"a"→0»]`, ``),
			repeated(forEachToCount, `[«"a"→0»]`, moved(`random_pet.@["a"]`, `random_pet.@[0]`)),
		},
		forms: []*production{
			{text: `<attribute>`, weight: 16},
			readdressed(`@`, `«→count = 1»`, `«→[0]»`, ``),
			readdressed(`@`, `«→count = 1»`, `«→[0]»`, moved(`module.@`, `module.@[0]`)),
			readdressed(`@`, `«count = 1→»`, `«[0]→»`, ``),
			readdressed(`@`, `count = «1→2»`, `[0]`, ``),
			readdressed(`@`, countToForEach, `[«0→"a"»]`, moved(`module.@[0]`, `module.@["a"]`)),
			readdressed(renamed, ``, ``, ``),
			readdressed(renamed, ``, ``, moved(`module.@_old`, `module.@`)),
			{
				text:    `«random_pet.@.id→module.@.out»`,
				declare: `«resource "random_pet" "@" {}→module "@" {;CALL;}»;` + moved(`random_pet.@`, `module.@.random_pet.inside`),
				inner:   `resource "random_pet" "inside" {};output "out" { value = random_pet.inside.id }`,
			},
		},
	},
}
