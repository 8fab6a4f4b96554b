package probe

// dynamic is unknown in type as well as in value.
const dynamic = `jsondecode(random_id.new.dec)`

// anyKind holds the forms that every kind of value has.
var anyKind = join(
	texts(12, `(<bool> ? <same> : <same>)`),
	texts(2, `try(<same>, <same>)`),
	texts(1,
		`[<same>, <same>][1]`, `{ a = <same>, b = <string> }.a`, `one([<same>])`, `element([<same>, <same>], 2)`,
		`lookup({ a = <same>, b = <same> }, "a", null)`, `try({ a = <string> }.b, <same>)`, `nonsensitive(sensitive(<same>))`),
)

var scalarRules = map[kind]rule{
	"string": {
		known: join(
			texts(2, `"a"`, `"b"`, `""`, `"arn:x"`, `"a,b"`), texts(6, `BOUND`),
			texts(1, `var.name`, `var.fallback`, `terraform.workspace`, `random_pet.keyed["a"].prefix`, `random_pet.pair[0].separator`),
			texts(1, `var.untyped_name`), unset(`default = "a"`)),
		unknown: join(
			texts(5, `random_id.new.hex`),
			texts(1, `random_pet.pair[1].id`, `terraform_data.flag.id`, `"arn:${random_id.new.hex}"`, `coalesce(random_id.new.hex)`,
				`terraform_data.object.output.id`, `timestamp()`, `uuid()`, dynamic)),
		withheld: unseenTexts(`var.unseen_name`, `var.unseen_blank`, `var.unseen_object.id`, `var.unseen_untyped_name`),
		rare:     texts(1, `var.secret`, `sensitive("a")`, `random_password.new.result`),
		inputs: variables(`<string>`, `type = string`, `type = any`, `type = string;default = "d";nullable = false`,
			`type = string;validation {;condition = var.@ != "never";error_message = "Never.";}`),
		forms: join(anyKind,
			texts(3, `"${<string>}"`, `"arn:${<string>}"`, `"${<string>}/*"`, `"a${<string>}-${<number>}"`, `coalesce(<maybe>, <string>, "z")`,
				`<object>.id`, `lookup(<map>, <string>, <string>)`, `tostring(<string>)`, `join(",", <list>)`, `try(<list>[0], "")`),
			texts(1,
				`"%{ if <bool> }a%{ else }${<string>}%{ endif }"`, `"id-%{ for v in <list> }${<string:v>}%{ endfor }"`,
				`format("arn:%s", <string>)`, `format("%s-%v", <string>, <number>)`, `lower(<string>)`, `upper(<string>)`, `title(<string>)`,
				`trimspace(<string>)`, `trim(<string>, "a")`, `trimprefix(<string>, <string>)`, `trimsuffix(<string>, "b")`, `chomp(<string>)`,
				`strrev(<string>)`, `indent(2, <string>)`, `replace(<string>, "a", <string>)`, `substr(<string>, 0, 2)`, `regex(".?", <string>)`,
				`md5(<string>)`, `sha1(<string>)`, `sha256(<string>)`, `base64sha256(<string>)`, `base64encode(<string>)`, `base64gzip(<string>)`,
				`base64decode(base64encode(<string>))`, `textencodebase64(<string>, "UTF-16LE")`, `urlencode(<string>)`,
				`basename(<string>)`, `dirname(<string>)`, `uuidv5("dns", <string>)`, `jsonencode(<map>)`, `jsonencode(<string>)`,
				`yamlencode(<object>)`, `jsondecode(jsonencode(<object>)).id`, `yamldecode(yamlencode(<object>)).id`,
				`cidrsubnet("10.0.0.0/16", 8, length(<list>))`, `cidrhost("10.0.0.0/16", length(<string>))`,
				`formatdate("YYYY", timeadd("2020-01-01T00:00:00Z", "${length(<string>)}h"))`,
				`tostring(<number>)`, `tostring(<bool>)`, `element(concat(<list>, [""]), 0)`, `concat(<list>, [<string>])[0]`,
				`try(<map>["a"], <string>)`, `try(<map>[<string>], "")`, `["a", "b"][<bool> ? 0 : 1]`, `try(<objects>[0].id, "")`,
				`join("", <objects>[*].id)`, `join("-", <set>)`, `coalesce(tostring(<maybe>), "z")`, `sensitive(<string>)`),
			shared(3, `<maybe>`, `(local.@ != null ? local.@ : <string>)`, `(local.@ == null ? "" : "x-${local.@}")`),
			[]*production{
				{text: `<fetched>`, unseen: true, weight: 6},
				{text: `templatestring(local.@, { a = <string>, b = <string> })`, declare: `locals { @ = "x-$${a}" }`, terraform: 9, openTofu: 7},
				{text: `null_resource.@.triggers.a`, declare: `resource "null_resource" "@" { triggers = { a = <string>, b = <string> } }`},
			}),
	},

	// A string that may be null.
	"maybe": {
		known: join(texts(2, `null`, `"a"`), unset(`default = null`),
			texts(1, `var.absent`, `var.settings.id`, `one(random_pet.none[*].id)`, `random_pet.pair[0].prefix`)),
		unknown:  texts(1, `random_id.new.hex`, `try(random_pet.pair[0].id, null)`, `one(random_id.new[*].hex)`, dynamic),
		withheld: unseenTexts(`var.unseen_name`),
		inputs:   variables(`<maybe>`, `type = string`, `type = string;default = "d"`, `type = string;default = "d";nullable = false`),
		forms: join(anyKind, texts(20, `<string>`), texts(8, `(<bool> ? <string> : null)`, `(<bool> ? null : <string>)`),
			texts(2, `lookup(<map>, "a", null)`, `try(<list>[1], null)`, `try(<optional>.id, null)`, `tostring(<maybe>)`,
				`one([for v in [<string>] : v if <bool:v>])`, `one(<optional>[*].id)`)),
	},

	"number": {
		known:    texts(1, `1`, `0`, `2`, `var.size`, `var.settings.n`, `random_integer.new.max`, `length(random_pet.pair)`),
		unknown:  join(texts(4, `random_integer.new.result`), texts(2, `(terraform_data.flag.output ? 1 : 2)`), texts(1, dynamic)),
		withheld: unseenTexts(`var.unseen_size`, `var.unseen_zero`, `var.unseen_untyped_size`),
		rare:     texts(1, `sensitive(1)`),
		inputs:   variables(`<number>`, `type = number`, `type = number;default = 1;nullable = false`),
		forms: join(anyKind,
			texts(8, `length(<list>)`, `length(<set>)`, `length(<map>)`), texts(4, `length(<string>)`, `length(<objects>)`, `<object>.n`),
			texts(1, `(<number> + <number>)`, `(<number> * <number>)`, `(<number> % 2)`, `min(<number>, <number>)`, `max(<number>, 1)`,
				`max(0, <objects>[*].n...)`, `abs(-<number>)`, `ceil(<number> / 2)`, `floor(<number>)`, `signum(<number>)`, `pow(<number>, 2)`,
				`sum([<number>, <number>])`, `tonumber(tostring(<number>))`, `parseint("1${length(<list>)}", 10)`, `coalesce(<number>, 1)`,
				`length(<object>)`, `length(<optional>[*])`, `length(<maybe>[*])`, `index(concat(<list>, ["a"]), "a")`,
				`length(regexall("a", <string>))`, `length(setproduct(<list>, <set>))`, `length(chunklist(<list>, 2))`,
				`length(transpose({ a = <list> }))`, `length({ for v in <list> : <string:v> => v... })`),
			[]*production{{text: `(<number> - <number>)`, byValue: true}}),
	},

	"bool": {
		known:    join(texts(2, `true`, `false`, `var.on`, `var.off`), unset(`default = true`)),
		unknown:  join(texts(2, `terraform_data.flag.output`), texts(1, `(random_id.new.hex != null)`, `(random_integer.new.result > 1)`)),
		withheld: unseenTexts(`var.unseen_on`, `var.unseen_off`, `var.unseen_untyped_on`, `(var.unseen_name == "a")`, `(length(var.unseen_zones) > 0)`),
		rare:     texts(1, `sensitive(true)`, `(var.secret != "")`),
		inputs:   variables(`<bool>`, `type = bool`, `type = bool;default = true;nullable = false`),
		forms: join(anyKind,
			texts(10, `(<maybe> != null)`, `(<string> != "")`, `(<bool> && <bool>)`, `(<bool> || <bool>)`, `(<number> > 0)`),
			texts(4, `(!<bool>)`, `(<maybe> == null)`, `(<string> == <string>)`, `(<optional> != null)`, `contains(<list>, <string>)`),
			texts(2, `(<list> != null)`, `(<map> == null)`, `(<set> != null)`, `(<number> != null)`, `(<bool> != null)`, `(<string> != null)`,
				`(<number> == <number>)`, `(<number> >= 1)`, `(<number> < 3)`, `(<number> <= <number>)`, `startswith(<string>, "arn")`),
			texts(1, `(<list> == [])`, `(<list> == <list>)`, `(<map> != {})`, `(<object> == <object>)`, `(<set> == <set>)`, `(<bool> == true)`,
				`(<string> == 1)`, `endswith(<string>, "a")`, `strcontains(<string>, <string>)`, `contains(<set>, "a")`,
				`contains(keys(<map>), "a")`, `alltrue([<bool>, <bool>])`, `anytrue([<bool>, <bool>])`, `alltrue([for v in <list> : <bool:v>])`,
				`anytrue([for v in <set> : <bool:v>])`, `can(<map>.a)`, `can(<list>[1])`, `can(<optional>.n)`, `can(regex("^a", <string>))`,
				`can(<string>)`, `tobool(<bool>)`, `coalesce(<bool>, false)`),
			shared(2, `<bool>`, `(local.@ && !local.@)`, `(local.@ ? <bool> : !local.@)`, `(local.@ && (local.@ ? true : <bool>))`),
			shared(2, `<maybe>`, `(local.@ != null && local.@ != "")`, `(local.@ == local.@)`),
			shared(2, `<optional>`, `(local.@ != null && local.@.n > 0)`, `(local.@ == null ? false : local.@.id != "")`),
			[]*production{{text: `issensitive(<string>)`, terraform: 8, openTofu: 7}}),
	},
}
