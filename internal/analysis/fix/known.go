package fix

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfknown-ls/internal/analysis/diag"
	"tfknown-ls/internal/analysis/value"
	"tfknown-ls/internal/config"
)

// useKnownValue puts something that the plan has in place of what it lacks.
func (p *problem) useKnownValue() []candidate {
	return slices.Concat(p.configuredAttribute(), p.conditionForTest(), p.promisedLength(), p.lengthOfSource(), p.spelledTest())
}

// echo is a computed attribute that repeats an argument.
type echo struct {
	computed, configured string
	// caveat says when the two differ, and is empty if they never do.
	caveat string
}

var echoes = map[string]echo{
	"terraform_data":               {"output", "input", ""},
	"aws_autoscaling_group":        {"id", "name", ""},
	"aws_cloudwatch_log_group":     {"id", "name", ""},
	"aws_db_parameter_group":       {"id", "name", ""},
	"aws_db_subnet_group":          {"id", "name", ""},
	"aws_dynamodb_table":           {"id", "name", ""},
	"aws_ecr_repository":           {"id", "name", ""},
	"aws_eks_cluster":              {"id", "name", ""},
	"aws_iam_group":                {"id", "name", ""},
	"aws_iam_instance_profile":     {"id", "name", ""},
	"aws_iam_role":                 {"id", "name", ""},
	"aws_iam_user":                 {"id", "name", ""},
	"aws_key_pair":                 {"id", "key_name", ""},
	"aws_lambda_function":          {"id", "function_name", ""},
	"aws_s3_bucket":                {"id", "bucket", ""},
	"aws_ses_domain_identity":      {"id", "domain", ""},
	"aws_ssm_parameter":            {"id", "name", ""},
	"google_storage_bucket":        {"id", "name", ""},
	"aws_elasticache_subnet_group": {"id", "name", "the two differ if the name has capital letters"},
	"aws_route53_record":           {"fqdn", "name", "the two differ unless the name is written in full"},
}

func (p *problem) configuredAttribute() []candidate {
	for _, reference := range p.expressionsAt(value.Reference) {
		expr := p.whole(reference)
		block, _ := p.blockOf(expr)
		if block == nil || block.Kind != config.Managed || !p.readsOwnAttribute(expr) {
			continue
		}
		if e := echoes[block.Type]; e.computed == lastName(expr) && block.Body.Attributes[e.configured] != nil {
			if e.caveat == "" && p.hop(value.Deferred) >= 0 {
				e.caveat = "a data source is then read during the plan, before " + block.Address + " exists"
			}
			return propose(e.caveat == "", one(replace(lastStep(expr).SourceRange(), "."+e.configured)),
				"Use the configured %s of %s in place of its %s%s", e.configured, block.Address, e.computed, unless(e.caveat == "", e.caveat))
		}
	}
	return nil
}

// conditionForTest replaces a test of a computed value with the condition under which there is one.
func (p *problem) conditionForTest() []candidate {
	for _, comparison := range p.expressionsAt(value.NullTest, value.EmptyTest, value.Comparison) {
		t := p.testAt(comparison)
		if t == nil {
			continue
		}
		condition := p.presence(t.subject, t, 0)
		if condition == always || condition == never || condition == t.given(p.operand(t.subject)) {
			continue
		}
		var effects []string
		if p.assumingNothing().presence(t.subject, t, 0) != condition {
			effects = append(effects, "the result changes if it exists and is null or empty")
		}
		if block := p.lastBlockBefore(comparison); block != nil && !strings.Contains(condition, block.Address) && !p.stillWaitsFor(block, t) {
			effects = append(effects, "the test no longer waits for "+block.Address)
		}
		safe := len(effects) == 0

		count, isLength := strings.CutSuffix(condition, ") > 0")
		switch isLength = isLength && !strings.Contains(count, " "); {
		case isLength && !t.positive:
			condition = count + ") == 0"
		case !t.positive:
			condition = "!" + parenthesised(condition)
		case !isLength:
			condition = parenthesised(condition)
		}
		return propose(safe, one(replace(t.span, condition)), "Test the condition under which %s exists, not its value%s",
			p.brief(t.subject), unless(safe, strings.Join(effects, "; ")))
	}
	return nil
}

// lastBlockBefore returns the block of a test's own module that the failing value last came from, or nil.
func (p *problem) lastBlockBefore(comparison hclsyntax.Expression) *config.Block {
	var last *config.Block
	for _, reference := range p.expressionsAt(value.Reference) {
		if block, _ := p.blockOf(reference); block != nil && p.moduleOf(reference) == p.moduleOf(comparison) {
			last = block
		}
		if covers(comparison.Range(), reference.Range()) {
			break
		}
	}
	return last
}

// stillWaitsFor reports whether the block that holds a test also uses another block outside it.
func (p *problem) stillWaitsFor(block *config.Block, t *test) bool {
	holder := p.topBlock(t.subject)
	return holder.Type != "locals" && slices.ContainsFunc(p.usesIn(holder.Range()), func(use *hclsyntax.ScopeTraversalExpr) bool {
		return !covers(t.span, use.Range()) && p.refersTo(use, block, 0)
	})
}

// spelledTest writes signum(length(x)) and min(length(x), 1) as the tests that they are, which other
// recipes can answer.
func (p *problem) spelledTest() []candidate {
	for _, expr := range p.expressionsAt(value.Function) {
		parent, length := p.outer(expr)
		if callOf(expr, "length") == nil || !isCallOf(parent, "signum", "min") {
			continue
		}
		call := parent.(*hclsyntax.FunctionCallExpr)
		limits := slices.DeleteFunc(slices.Clone(call.Args), func(argument hclsyntax.Expression) bool { return argument == length })
		if call.Name == "signum" || len(limits) == 1 && p.text(limits[0]) == "1" {
			return propose(true, one(p.substitute(call, p.text(expr)+" > 0 ? 1 : 0")), "Write %s as a test", p.brief(call))
		}
	}
	return nil
}

// promise tells the length of a computed list: it is that of an argument, or a constant.
type promise struct{ attribute, argument, length string }

var promises = map[string]promise{
	"aws_vpc_endpoint":    {attribute: "network_interface_ids", argument: "subnet_ids"},
	"random_shuffle":      {attribute: "result", argument: "input"},
	"aws_ses_domain_dkim": {attribute: "dkim_tokens", length: "3"},
	"aws_route53_zone":    {attribute: "name_servers", length: "4"},
}

// lengthOf writes the length that a computed list will have, or "" if nothing promises one.
func (p *problem) lengthOf(list hclsyntax.Expression) string {
	list = p.resolve(list)
	if call := callOf(list, "toset", "tolist", "sort"); call != nil {
		list = p.resolve(call.Args[0])
	}
	block, _ := p.blockOf(list)
	if block == nil || block.Kind != config.Managed || isSplat(list) || !p.readsOwnAttribute(list) {
		return ""
	}
	promised := promises[block.Type]
	argument := block.Body.Attributes[promised.argument]
	switch {
	case promised.attribute != lastName(list) || block.Body.Attributes["result_count"] != nil:
		return ""
	case argument == nil:
		return promised.length
	}
	at := argument.Expr.Range()
	if !p.editable(at) || len(p.usesIn(at, "each")) > 0 || len(p.usesIn(at, "count")) > 0 {
		return ""
	}
	return "length(" + p.slice(at) + ")"
}

const onTrust = "this relies on what the service is known to return"

func (p *problem) promisedLength() []candidate {
	for _, expr := range p.expressionsAt(value.Function) {
		if call := callOf(expr, "length"); call != nil {
			if length := p.lengthOf(call.Args[0]); length != "" {
				return propose(false, one(replace(call.Range(), length)), "Write the length that %s will have: %s", p.brief(call.Args[0]), onTrust)
			}
		}
	}
	return nil
}

// lengthOfSource counts a list before it is sorted, compacted or made a set.
func (p *problem) lengthOfSource() []candidate {
	r := p.newRoute()
	r.keepLists(nil)
	edits, ok := r.confined()
	isCounted := slices.ContainsFunc(p.Hops, func(hop diag.Hop) bool { return hop.Kind == value.Function && hop.Name == "length" })
	for _, source := range p.expressionsAt(value.ForSource) {
		if loop, ok := p.parent(source).(*hclsyntax.ForExpr); ok && loop.KeyVar == "" && loop.KeyExpr != nil {
			isCounted = true
		}
	}
	// A set that is not just counted or looped over gives keys, and to change those is for staticKeys.
	if !ok || len(edits) == 0 || len(r.changes) > 0 && !isCounted {
		return nil
	}
	return propose(len(r.effects) == 0, edits, "Keep the length known by %s%s", strings.Join(r.actions, " and "),
		unless(len(r.effects) == 0, strings.Join(r.effects, ", and ")))
}

// usePlanTimestamp reads the time during the plan.
func (p *problem) usePlanTimestamp() []candidate {
	for _, expr := range p.expressionsAt(value.Impure) {
		if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "timestamp" && p.target.Engine.Since(5, 0) {
			return propose(false, one(replace(call.NameRange, "plantimestamp")), "Use plantimestamp(): the time is that of the plan, not of the apply")
		}
	}
	return nil
}
