package settings

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/dialect"
	"tfknown-ls/internal/analysis/rules"
	"tfknown-ls/internal/config"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/source"
)

// formatVersion is the newest format of the settings file.
const formatVersion = 1

func parse(view files.View, file *source.File) *Settings {
	settings := &Settings{
		Path:       file.Path,
		Severities: map[diag.Code]diag.Severity{},
		Roots:      map[string]*Root{},
	}
	body, problems := config.ParseBody(file)
	if len(problems) > 0 {
		settings.Problems = []config.Problem{{Range: problems[0].Range, Message: "The settings are not used: " + problems[0].Message + "."}}
		return settings
	}
	parser{settings, filepath.Dir(file.Path), view}.file(body)
	slices.SortStableFunc(settings.Problems, func(a, b config.Problem) int {
		return cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte)
	})
	return settings
}

type parser struct {
	*Settings
	dir  string
	view files.View
}

// resolve makes a path that was written in a folder absolute, in the case that the disk has it.
func (p parser) resolve(dir, written string) string {
	return p.view.Spelling(dir, files.Resolve(dir, written))
}

func (p parser) file(body hcl.Body) {
	content := p.content(body,
		[]string{"format_version", "engine", "first_apply", "since", "exclude", "provider_schemas", "severity", "workspaces"},
		"root", "module_source")
	if version := content.Attributes["format_version"]; version != nil {
		value, ok := p.constant(version.Expr, cty.Number, "a number")
		if ok && value.Equals(cty.NumberIntVal(formatVersion)).False() {
			p.reject(version.Expr.Range(), "This release reads only format_version %d; upgrade tfknown-ls.", formatVersion)
		}
	}
	p.Engine = p.engine(content.Attributes["engine"])
	if firstApply := content.Attributes["first_apply"]; firstApply != nil {
		value, ok := p.constant(firstApply.Expr, cty.Bool, "true or false")
		p.FirstApply = ok && value.True()
	}
	if since := content.Attributes["since"]; since != nil {
		p.Since, _ = p.text(since.Expr)
	}
	for _, element := range p.elements(content.Attributes["exclude"]) {
		switch pattern, ok := p.text(element); {
		case ok && doublestar.ValidatePattern(pattern):
			p.Patterns = append(p.Patterns, strings.TrimSuffix(strings.TrimPrefix(path.Clean(pattern), "/"), "/**"))
		case ok:
			p.reject(element.Range(), "%q is not a valid pattern.", pattern)
		}
	}
	p.Workspaces = p.workspaces(content.Attributes["workspaces"])
	p.SchemaFiles = p.files(p.dir, p.elements(content.Attributes["provider_schemas"])...)
	if severity := content.Attributes["severity"]; severity != nil {
		p.severities(severity.Expr)
	}
	for _, block := range content.Blocks {
		if block.Type == "root" {
			p.root(block)
		} else {
			p.moduleSource(block)
		}
	}
}

func (p parser) severities(expr hcl.Expression) {
	pairs, diagnostics := hcl.ExprMap(expr)
	if diagnostics.HasErrors() {
		p.reject(expr.Range(), `Write a map from codes to severities, such as { fragile-input = "off" }.`)
	}
	for _, pair := range pairs {
		code, codeOK := p.text(pair.Key)
		name, nameOK := p.text(pair.Value)
		severity, known := ParseSeverity(name)
		switch {
		case !codeOK || !nameOK:
		case !slices.Contains(rules.Codes(), diag.Code(code)):
			p.reject(pair.Key.Range(), "%q is not a code; `tfknown-ls explain` lists them.", code)
		case !known:
			p.reject(pair.Value.Range(), "%q is not a severity: write error, warning, info, hint or off.", name)
		default:
			p.Severities[diag.Code(code)] = severity
		}
	}
}

// ParseSeverity reads the name of a severity, or "off".
func ParseSeverity(name string) (diag.Severity, bool) {
	for severity := Off; severity <= diag.Error; severity++ {
		if severity.String() == name {
			return severity, true
		}
	}
	return Off, false
}

func (p parser) root(block *hcl.Block) {
	dir := p.resolve(p.dir, block.Labels[0])
	if p.Roots[dir] != nil {
		p.reject(block.DefRange, "The root %q is declared twice.", block.Labels[0])
		return
	}
	if !files.Within(p.dir, dir) {
		p.reject(block.DefRange, "The root %q is outside the folder of this file, which is all that it governs.", block.Labels[0])
		return
	}
	content := p.content(block.Body, []string{"engine", "var_files", "state", "workspace", "workspaces"}, "environment")
	root := &Root{
		Range:      block.DefRange,
		Engine:     p.engine(content.Attributes["engine"]),
		Shared:     p.environment(dir, "", content),
		Workspaces: p.workspaces(content.Attributes["workspaces"]),
	}
	for _, inner := range content.Blocks {
		name := inner.Labels[0]
		if name == "" || slices.ContainsFunc(root.Environments, func(e Environment) bool { return e.Name == name }) {
			p.reject(inner.DefRange, "Each environment of a root needs a name of its own.")
			continue
		}
		arguments := p.content(inner.Body, []string{"var_files", "state", "workspace"})
		root.Environments = append(root.Environments, p.environment(dir, name, arguments))
	}
	p.Roots[dir] = root
}

func (p parser) environment(dir, name string, content *hcl.BodyContent) Environment {
	environment := Environment{Name: name, VarFiles: p.files(dir, p.elements(content.Attributes["var_files"])...)}
	if state := content.Attributes["state"]; state != nil {
		if named := p.files(dir, state.Expr); len(named) > 0 {
			environment.State = named[0]
		}
	}
	if workspace := content.Attributes["workspace"]; workspace != nil {
		environment.Workspace, _ = p.text(workspace.Expr)
	}
	return environment
}

// workspaces reads one pattern, or a list of them.
func (p parser) workspaces(attribute *hcl.Attribute) []string {
	if attribute == nil {
		return nil
	}
	elements, diagnostics := hcl.ExprList(attribute.Expr)
	if diagnostics.HasErrors() {
		elements = []hcl.Expression{attribute.Expr}
	}
	var patterns []string
	for _, element := range elements {
		switch pattern, ok := p.text(element); {
		case !ok:
		case pattern == "" || strings.ContainsAny(strings.ReplaceAll(pattern, dirPlaceholder, ""), "{}*?/ "):
			p.reject(element.Range(), `Write a name such as "{dir}-production", where {dir} is the root's folder.`)
		default:
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func (p parser) moduleSource(block *hcl.Block) {
	checkout := p.content(block.Body, []string{"path"}).Attributes["path"]
	if checkout == nil {
		p.reject(block.DefRange, "A module_source block needs a path: the folder of the local checkout.")
		return
	}
	for _, file := range p.files(p.dir, checkout.Expr) {
		p.moduleSources = append(p.moduleSources, moduleSource{ParseSourceAddress(block.Labels[0]), file.Path})
	}
}

func (p parser) engine(attribute *hcl.Attribute) dialect.Engine {
	if attribute == nil {
		return dialect.Engine{}
	}
	name, ok := p.text(attribute.Expr)
	engine, err := dialect.Parse(name)
	if ok && err != nil {
		p.reject(attribute.Expr.Range(), "%v.", err)
	}
	return engine
}

// content reads a body that may have these arguments, and these blocks with one label each.
func (p parser) content(body hcl.Body, arguments []string, blocks ...string) *hcl.BodyContent {
	var schema hcl.BodySchema
	for _, name := range arguments {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: name})
	}
	for _, name := range blocks {
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: name, LabelNames: []string{"name"}})
	}
	content, diagnostics := body.Content(&schema)
	for _, diagnostic := range diagnostics {
		p.reject(*diagnostic.Subject, "%s", diagnostic.Detail)
	}
	return content
}

func (p parser) files(dir string, exprs ...hcl.Expression) []NamedFile {
	var named []NamedFile
	for _, expr := range exprs {
		if name, ok := p.text(expr); ok {
			named = append(named, NamedFile{p.resolve(dir, name), expr.Range()})
		}
	}
	return named
}

func (p parser) elements(attribute *hcl.Attribute) []hcl.Expression {
	if attribute == nil {
		return nil
	}
	elements, diagnostics := hcl.ExprList(attribute.Expr)
	if diagnostics.HasErrors() {
		p.reject(attribute.Expr.Range(), "Write a list of strings in square brackets here.")
	}
	return elements
}

func (p parser) text(expr hcl.Expression) (string, bool) {
	value, ok := p.constant(expr, cty.String, "a string in quotes")
	if !ok {
		return "", false
	}
	return value.AsString(), true
}

func (p parser) constant(expr hcl.Expression, want cty.Type, description string) (cty.Value, bool) {
	value, diagnostics := expr.Value(nil)
	if diagnostics.HasErrors() || value.Type() != want || value.IsNull() || !value.IsKnown() {
		p.reject(expr.Range(), "Write %s here.", description)
		return cty.NilVal, false
	}
	return value, true
}

func (p parser) reject(where hcl.Range, format string, arguments ...any) {
	p.Problems = append(p.Problems, config.Problem{Range: where, Message: fmt.Sprintf(format, arguments...)})
}
