package probe

// changeRules has what only the Change family adds to stateRules. With no state in sight, most of
// what an object holds is opaque, so these put opaque values in arguments and instance keys.
var changeRules = map[kind]rule{
	"observer": {known: []*production{
		{declare: `locals { @ = <observed> };«→resource "terraform_data" "@" { count = local.@ != null ? 1 : 0 }»`},
	}},

	"argument": {
		known: join(
			texts(1, `«"a"→format("%s", "a")»`, `«"a-${var.name}"→"a-web"»`, `«var.name→"a"»`),
			unseenTexts(`var.unseen_name`, `«var.unseen_name→"a"»`, `«"b"→var.unseen_name»`, `«var.unseen_name→upper(var.unseen_name)»`,
				`«var.unseen_name→lower(var.unseen_name)»`, `"${var.unseen_name}«-a→-b»"`, `«"${var.unseen_name}-a"→"a-${var.unseen_name}"»`,
				`var.unseen_on ? "a" : «"b"→"c"»`, `var.unseen_off ? "a" : «"b"→"c"»`, `var.unseen_zones[«0→1»]`, `join("«-→+»", var.unseen_zones)`),
			[]*production{
				{text: `local.@`, declare: `locals { @ = «"a"→"b"» }`},
				{text: `local.@.a`, declare: `locals { @ = { a = "a", b = «"a"→"b"» } }`},
				{text: `data.null_data_source.@.outputs.a`, declare: `data "null_data_source" "@" { inputs = { a = «"a"→"b"» } }`, unseen: true},
			},
		),
		forms: join(
			texts(1, `"${<attribute>}«-a→-b»"`, `upper(<attribute>)`, `jsonencode({ a = <argument>, b = «1→2» })`, `try(<attribute>, «"a"→"b"»)`),
			unseenTexts(`«<attribute>→"a"»`, `«<attribute>→<attribute>»`, `md5("${<attribute>}«a→b»")`),
		),
	},

	"resource": {known: []*production{
		resource(1, "random_pet", `keepers = { a = <argument>«→, b = <argument>» }`),
		resource(1, "random_pet", `keepers = «{ a = "a", b = "b" }→{ b = "b", a = "a" }»`),
		resource(1, "random_pet", `keepers = { a = "a"«→, b = null» }`),
		resource(1, "random_pet", `«keepers = {}→»`),
		resource(1, "null_resource", `«→triggers = { a = <argument> }»`),
		resource(1, "terraform_data", `triggers_replace = «["a", "b"]→["b", "a"]»`),
		resource(1, "terraform_data", `triggers_replace = toset(«["a", "b"]→["b", "a"]»)`),
		resource(1, "random_string", `length = 8;«→special = true»`),
		resource(1, "random_string", `length = 8;«special = false→»`),
		resource(1, "random_pet", `prefix = «"a"→"b"»;«→lifecycle { ignore_changes = [prefix] }»`),
		undecidable(resource(1, "random_pet", `prefix = <argument>;«lifecycle { ignore_changes = [prefix] }→»`)),
	}},

	"attribute": {known: []*production{
		repeated(`count = <switch> ? 1 : 0`, `[0]`, ``),
		repeated(`count = «<switch> ? 1 : 0→1»`, `[0]`, ``),
		repeated(`«→count = <switch> ? 1 : 0»`, `«→[0]»`, ``),
		repeated(`«count = <size>→»`, `«[0]→»`, ``),
		repeated(`count = <size>«→ + 1»`, `[«0→1»]`, ``),
		repeated(`for_each = <members>`, `["a"]`, ``),
		repeated(`for_each = «<members>→setunion(<members>, ["z"])»`, `[«"a"→"z"»]`, ``),
		repeated(`«count = <size>→for_each = toset(["a"])»`, `[«0→"a"»]`, moved(`random_pet.@[0]`, `random_pet.@["a"]`)),
	}},

	// Withheld values that decide instances.
	"switch":  {known: unseenTexts(`var.unseen_on`)},
	"size":    {known: unseenTexts(`var.unseen_size`)},
	"members": {known: unseenTexts(`var.unseen_members`)},

	"dependency": {known: []*production{
		{text: `module.@`, declare: `module "@" {;CALL;}`, inner: `«resource "terraform_data" "@" {}→»;output "out" { value = 1 }`},
		{text: `module.@`, declare: `module "@" {;CALL;}`, inner: `«→resource "terraform_data" "@" {}»;output "out" { value = 1 }`},
		{
			text: `module.@`, declare: `module "@" {;CALL;}`, terraform: 7, openTofu: 10,
			inner: `«resource "terraform_data" "@" {}→removed {;from = terraform_data.@;lifecycle { destroy = false };}»;output "out" { value = 1 }`,
		},
		{text: `terraform_data.@`, declare: `resource "terraform_data" "@" { input = <argument> }`, weight: 2},
		{text: `terraform_data.@`, declare: `resource "terraform_data" "@" { for_each = toset(«["a", "b"]→["b"]») }`},
	}},
}
