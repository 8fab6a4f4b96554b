package probe

import "tfknown-ls/internal/analysis/dialect"

func dynamicParts(meta, forEach, content string) string {
	return `data "cloudinit_config" "@" {;` + meta + `;part { content = "first" };dynamic "part" {;for_each = ` + forEach +
		`;content { content = ` + content + ` };};}`
}

const zonedProvider = `provider "null" {;alias = "@";for_each = toset(["a"]);}`

var argumentRules = map[kind]rule{
	// The root of a probe of what a plan refuses outside count and for_each.
	"refusal": {
		known: []*production{
			{declare: `<position>`, weight: 40},
			{declare: `resource "terraform_data" "@" {};import {;to = terraform_data.@;id = <maybe>;}`, weight: 3, terraform: 7},
			{declare: `resource "terraform_data" "@" { for_each = toset(["a"]) };import {;for_each = { a = <maybe> };to = terraform_data.@[each.key];id = each.value;}`, terraform: 7, openTofu: 7},
			{declare: `resource "terraform_data" "@" { for_each = toset(["a"]) };import {;to = terraform_data.@[<instancekey>];id = "x";}`, weight: 2, terraform: dialect.Never, openTofu: 7},
			{declare: zonedProvider + `;resource "null_resource" "@" { provider = null.@[<instancekey>] }`, terraform: dialect.Never, openTofu: 9},
			{declare: `provider "null" {;alias = "@";for_each = <each>;}`, terraform: dialect.Never, openTofu: 9},
		},
	},

	// A block or value in which a null may break something.
	"position": {
		wrapper: true,
		known: []*production{
			{declare: `resource "terraform_data" "@" { input = <use> }`, weight: 10},
			{declare: `locals { @ = <use> }`, weight: 6},
			{declare: `output "@" {;value = <use>;sensitive = true;}`, weight: 4},
			{declare: `resource "terraform_data" "@" {;count = <bool> ? 1 : 0;input = <use>;}`, weight: 4},
			{declare: `resource "terraform_data" "@" {;for_each = { a = <maybe> };input = "a${each.value}";}`, weight: 2},
			{declare: `resource "terraform_data" "@" {;lifecycle {;precondition {;condition = length([<use>]) > 0;error_message = "Never.";};};}`},
			{declare: `resource "terraform_data" "@" {;provisioner "local-exec" { command = "a${<maybe>}" };}`},
			{declare: `module "@" {;CALL;given = <use>;}`, inner: `variable "given" {}`, weight: 3},
			{declare: `module "@" {;CALL;given = <maybe>;}`, inner: `variable "given" { nullable = false }`, weight: 3},
			{declare: dynamicParts(``, `<bool> ? <list> : null`, `"a"`), weight: 3},
			{declare: dynamicParts(``, `<each>`, `"a"`), weight: 2},
			{declare: dynamicParts(``, `<maybe>[*]`, `"a${part.value}"`)},
			{declare: dynamicParts(`count = <bool> ? 1 : 0`, `[<maybe>]`, `"a${part.value}"`), weight: 2},
			{declare: `ephemeral "random_password" "@" {;count = <count>;length = 8;}`, terraform: 10, openTofu: 11},
		},
		forms: join(modulesAround, []*production{{declare: `module "@" {;count = <bool> ? 1 : 0;CALL;}`, inner: `<position>`}}),
	},

	// An operation on something that may be null.
	"use": {
		forms: join(
			texts(6, `"a${<maybe>}"`, `<optional>.id`, `upper(<maybe>)`),
			texts(2, `(<bool> ? "a${<maybe>}" : "")`, `{ a = <maybe>, b = [lower(<maybe>)] }`, `join(",", [<string>, <maybe>])`,
				`length(<bool> ? <list> : null)`, `[for v in (<bool> ? null : <list>) : v]`, `(<bool> ? <map> : null)["a"]`,
				`((<bool> ? null : <number>) + 1)`, `((<bool> ? <bool> : null) ? 1 : 0)`, `try(<optional>.id, "a${<maybe>}")`),
			texts(1, `{ (<maybe>) = 1 }`, `coalesce(<maybe>, <maybe>)`, `format("%s", <maybe>)`, `merge(<optional>, {})`, `jsonencode(<maybe>)`,
				`[for o in [<optional>] : o.n]`, `can(<optional>.id)`, `!(<bool> ? null : <bool>)`),
			shared(2, `<optional>`, `(local.@ != null && local.@.n > 0)`, `(local.@ == null ? "" : local.@.id)`, `(local.@ != null ? "" : local.@.id)`)),
	},

	// The instance key "a", unless it is null, unknown or sensitive.
	"instancekey": {forms: texts(1, `(<bool> ? "a" : null)`, `substr("a${<string>}", 0, 1)`)},
}
