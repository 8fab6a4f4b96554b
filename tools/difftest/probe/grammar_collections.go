package probe

const objectType = `object({ id = string, n = number })`

var collectionRules = map[kind]rule{
	// A list or tuple of strings.
	"list": {
		known: join(texts(1, `["a", "b"]`, `[]`, `var.zones`, `tolist(["a"])`, `random_pet.none[*].id`, `keys(random_pet.keyed)`),
			texts(2, `[<string>]`), texts(1, `var.untyped_zones`), unset(`default = []`)),
		unknown: join(texts(2, `random_shuffle.new.result`, `random_pet.pair[*].id`, `[random_id.new.hex, "a"]`),
			texts(1, `values(random_pet.keyed)[*].id`, `split(",", random_id.new.hex)`, `[random_id.new.hex]`, dynamic)),
		withheld: unseenTexts(`var.unseen_zones`, `var.unseen_empty`, `var.unseen_untyped_zones`,
			`concat(var.unseen_zones, [<string>])`, `concat([<string>], var.unseen_empty)`, `nonsensitive(concat(sensitive(var.unseen_zones), <list>))`),
		rare: texts(1, `sensitive(["a"])`, `[var.secret]`),
		inputs: join(variables(`<list>`, `type = list(string)`, `type = list(any)`, `type = list(string);default = [];nullable = false`),
			typedVariables(`<set>`, `type = list(string)`)),
		forms: join(anyKind,
			texts(6, `[<string>, <string>]`, `[<string>]`, `concat(<list>, <list>)`, `[for v in <list> : <string:v>]`, `(<bool> ? <list> : [])`),
			texts(3, `[for v in <list> : v if <bool:v>]`, `keys(<map>)`, `values(<map>)`, `tolist(<list>)`, `<objects>[*].id`,
				`compact([<maybe>, <string>])`, `flatten([<list>, <string>])`),
			texts(1, `[for v in <set> : <string:v>]`, `[for k, v in <map> : "${k}=${<string:v>}"]`, `[for i, v in <list> : tostring(i)]`,
				`[for v in [<maybe>, <maybe>] : v if v != null]`, `[for o in <objects> : o.id if o.n > 0]`,
				`[for o in <objects> : o.n == 1 ? <string> : o.id]`, `<maybe>[*]`, `<list>[*]`, `<objects>.*.id`,
				`<optional>[*].id`, `tolist(<set>)`, `compact(<list>)`, `distinct(<list>)`, `sort(<list>)`, `sort(<set>)`, `reverse(<list>)`,
				`slice(concat(<list>, [<string>]), 0, 1)`, `split(",", <string>)`, `formatlist("x-%s", <list>)`, `formatlist("%s-%s", ["a", "b"], <string>)`,
				`coalescelist(<list>, <list>, ["z"])`, `flatten([for v in <list> : [v, <string:v>]])`, `flatten([<set>, [<list>]])`,
				`flatten(chunklist(<list>, 1))`, `concat([<list>, <list>]...)`, `[for i in range(min(abs(<number>), 3)) : "n${i}"]`,
				`matchkeys([<string>, "b"], ["a", <string>], <list>)`, `regexall("a", <string>)`, `keys(<object>)`,
				`[for pair in setproduct(<list>, ["x"]) : join("-", pair)]`, `jsondecode(jsonencode(<list>))`,
				`cidrsubnets("10.0.0.0/16", 4, <bool> ? 4 : 8)`),
			[]*production{
				{text: `terraform_data.@[*].id`, declare: `resource "terraform_data" "@" { count = <bool> ? 2 : 0 }`},
				{text: `module.@[*].out`, declare: `module "@" {;count = 2;CALL;}`, inner: `output "out" { value = <string> }`, key: `"n${count.index}"`, weight: 2},
			}),
	},

	// A set of strings.
	"set": {
		known: texts(1, `toset(["a", "b"])`, `toset([])`, `var.members`, `toset([<string>])`),
		unknown: texts(1, `terraform_data.set.output`, `toset([random_id.new.hex])`, `toset([random_id.new.hex, "a"])`,
			`toset(random_shuffle.new.result)`),
		withheld: unseenTexts(`var.unseen_members`),
		rare:     texts(1, `toset([var.secret])`),
		inputs:   join(variables(`<set>`, `type = set(string)`), typedVariables(`<list>`, `type = set(string)`, `type = set(any)`)),
		forms: join(anyKind, texts(30, `toset(<list>)`), texts(5, `toset([<string>, <string>])`, `toset(keys(<map>))`),
			texts(2, `toset(<set>)`, `setunion(<set>, <list>)`, `setsubtract(<set>, <list>)`, `setintersection(<set>, <set>)`)),
	},

	// A map or object of strings.
	"map": {
		known: join(texts(1, `{ a = "x" }`, `{}`, `var.tags`, `tomap({ b = "y" })`), texts(2, `{ a = <string> }`),
			texts(1, `var.untyped_tags`), unset(`default = {}`)),
		unknown: join(texts(2, `terraform_data.map.output`, `{ a = random_id.new.hex, b = "y" }`),
			texts(1, `{ for k, pet in random_pet.keyed : k => pet.id }`, `{ (random_id.new.hex) = "x" }`, dynamic)),
		withheld: unseenTexts(`var.unseen_tags`, `var.unseen_untyped_tags`,
			`merge(var.unseen_tags, { b = <string> })`, `merge({ a = <string> }, var.unseen_tags)`),
		rare:   texts(1, `var.secrets`, `{ a = var.secret }`),
		inputs: variables(`<map>`, `type = map(string)`, `type = map(any)`, `type = map(string);default = {};nullable = false`),
		forms: join(anyKind,
			texts(6, `{ a = <string>, b = <string> }`, `merge(<map>, <map>)`, `{ for k, v in <map> : k => <string:v> }`, `(<bool> ? <map> : {})`),
			texts(3, `{ for i, v in <list> : i => <string:v> }`, `{ for v in <set> : v => <string:v> }`, `{ for k, v in <map> : k => v if <bool:v> }`,
				`tomap(<map>)`, `{ (<string>) = <string> }`),
			texts(1, `{ for v in distinct(<list>) : "k-${v}" => v }`, `{ for i, o in <objects> : "${o.id}${i}" => o.id }`,
				`{ for k, v in { a = <maybe>, b = <maybe> } : k => v if v != null }`, `zipmap(["a", "b"], [<string>, <string>])`,
				`zipmap([<string>], [<string>])`, `merge([for v in <list> : { (v) = <string:v> }]...)`, `merge(<map>, <bool> ? <map> : null)`,
				`jsondecode(jsonencode(<map>))`, `coalesce(<map>, {})`),
			shared(1, `<list>`, `zipmap(local.@, local.@)`, `{ for i in range(length(local.@)) : i => local.@[i] }`),
			[]*production{
				{
					text: `{ for k, m in module.@ : k => m.out }`, declare: `module "@" {;for_each = toset(["a", "b"]);CALL;}`,
					inner: `output "out" { value = <string> }`, key: "each.key", weight: 2,
				},
				{
					text:    `{ for k, r in terraform_data.@ : k => r.input }`,
					declare: `resource "terraform_data" "@" {;for_each = { a = <string>, b = "y" };input = <string:each.value>;}`,
				},
			}),
	},

	// An object with a string id and a number n.
	"object": {
		known:    texts(1, `{ id = "a", n = 1 }`, `{ id = <string>, n = <number> }`),
		unknown:  texts(1, `terraform_data.object.output`, `{ id = random_id.new.hex, n = 1 }`),
		withheld: unseenTexts(`var.unseen_object`, `var.unseen_untyped_object`),
		rare:     texts(1, `sensitive({ id = "a", n = 1 })`),
		inputs: join(variables(`<object>`, `type = `+objectType),
			typedVariables(`{ id = <maybe>, extra = <string> }`, `type = object({ id = optional(string, "d"), n = optional(number, 1) })`),
			typedVariables(`<optional>`, `type = `+objectType+`;default = { id = "d", n = 0 };nullable = false`)),
		forms: join(anyKind, texts(24, `{ id = <string>, n = <number> }`),
			texts(3, `merge(<object>, { id = <string> })`, `coalesce(<optional>, <object>)`, `concat(<objects>, [<object>])[0]`),
			[]*production{{text: `module.@`, declare: `module "@" {;CALL;}`, inner: `output "id" { value = <string> };output "n" { value = <number> }`, weight: 3}}),
	},

	// Such an object, or null.
	"optional": {
		known:  join(texts(2, `null`, `<object>`), unset(`default = null`, `type = `+objectType+`;default = null`)),
		inputs: variables(`<optional>`, `type = `+objectType, `type = object({ id = optional(string), n = optional(number, 1) });default = null`),
		forms:  join(texts(3, `<object>`, `(<bool> ? <object> : null)`), texts(1, `try(<objects>[0], null)`, `one([for o in [<object>] : o if <bool>])`)),
	},

	// A list or tuple of such objects.
	"objects": {
		known:    texts(1, `[{ id = "a", n = 1 }]`, `[]`, `[<object>]`),
		unknown:  texts(1, `terraform_data.objects.output`, `[for i, pet in random_pet.pair : { id = pet.id, n = i }]`),
		withheld: unseenTexts(`var.unseen_objects`, `var.unseen_untyped_objects`, `concat(var.unseen_objects, [<object>])`),
		inputs: join(variables(`<objects>`, `type = list(`+objectType+`)`, `type = list(object({ id = optional(string, "d"), n = optional(number, 1) }))`),
			[]*production{{text: `tolist(var.@)`, input: `<objects>`, declare: `variable "@" { type = set(` + objectType + `) }`}}),
		forms: join(anyKind, texts(10, `[<object>, <object>]`, `[for i, v in <list> : { id = <string:v>, n = i }]`),
			texts(3, `concat(<objects>, <objects>)`, `[for o in <objects> : o if o.id != ""]`, `<optional>[*]`, `tolist(<objects>)`,
				`flatten([for v in <set> : [{ id = v, n = <number:v> }]])`, `[for o in toset(<objects>) : o]`)),
	},
}
