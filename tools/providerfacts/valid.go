package main

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// samples has values that an argument, or each of its elements, is known to take.
type samples map[*provider.Attribute][]cty.Value

// pick returns a function that gives each argument its i-th sample.
func (s samples) pick(i int) func(*provider.Attribute) cty.Value {
	return func(attribute *provider.Attribute) cty.Value {
		return numbered(attribute.Type, s[attribute], i)
	}
}

func numbered(t cty.Type, choices []cty.Value, i int) cty.Value {
	switch {
	case t.IsCollectionType():
		return holding(t, numbered(t.ElementType(), choices, i))
	case len(choices) > 0:
		return choices[i%len(choices)]
	case t == cty.Bool:
		return cty.BoolVal(i%2 == 0)
	case t == cty.Number:
		return cty.NumberIntVal(int64(i + 1))
	}
	return sampleValue(t, cty.StringVal("sample"+strconv.Itoa(i+1)))
}

// required returns the arguments that a block cannot do without.
func (s samples) required(schema *provider.Schema) arguments {
	return s.first(schema, namesWhere(schema, isRequired))
}

func (s samples) first(schema *provider.Schema, names []string) arguments {
	set := arguments{}
	for _, name := range names {
		if attribute := schema.Attributes[name]; attribute.Nested == nil {
			set[name] = s.pick(0)(attribute)
		} else {
			set[name] = holding(attribute.Type, s.first(attribute.Nested, smallestBlocks(attribute.Nested)[0]).object(attribute.Nested))
		}
	}
	return set
}

var (
	// The old SDK names the argument in its text, and its diagnostic's path stops at a set.
	namedArgument = regexp.MustCompile(`^(?:expected (?:length of )?"?|")([a-z0-9_.]+)`)
	elementIndex  = regexp.MustCompile(`\.\d+\b`)
	listedValues  = regexp.MustCompile(`(?i)(?:one of:?|valid values:) \[([^\]]+)\]`)
	lowerBound    = regexp.MustCompile(`(?:range \(|at least \(?|between )(\d+)`)
	exampleID     = regexp.MustCompile(`> (/\S+)`)
)

// formats has, for words in a complaint, the text that answers it. # stands for the sample's number.
var formats = []struct {
	asks *regexp.Regexp
	text string
}{
	{regexp.MustCompile(`(?i)container_?definitions`), `[{"name":"sample","image":"sample#"}]`},
	{regexp.MustCompile(`(?i)json`), `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:sample#","Resource":"*"}]}`},
	{regexp.MustCompile(`\b(ARN|arn)\b`), "arn:aws:iam::" + awsAccount + ":role/sample#"},
	{regexp.MustCompile(`(?i)ipv6.*cidr`), "2001:db8:#00::/56"},
	{regexp.MustCompile(`CIDR`), "10.#.0.0/16"},
	{regexp.MustCompile(`\bIP(v4)?\b`), "10.0.0.#"},
	{regexp.MustCompile(`RFC ?3339`), "2031-02-0#T04:05:06Z"},
	{regexp.MustCompile(`UUID`), "00000000-0000-4000-8000-00000000000#"},
	{regexp.MustCompile(`(?i)\b(url|uri|host)\b`), "https://sample#.invalid"},
	{regexp.MustCompile(`(?i)account id`), "21098765432#"},
	{regexp.MustCompile(`(?i)ISO ?8601`), "PT#H"},
	{regexp.MustCompile(`(?i)duration`), "#h"},
	{regexp.MustCompile(`(?i)base ?64`), "c2FtcGxlIDA#"},
}

// learn takes from a provider's complaints the values that it wants instead.
func (s samples) learn(schema *provider.Schema, found []complaint) {
	for _, c := range found {
		attribute := c.at.attribute(schema)
		if named := namedArgument.FindStringSubmatch(c.text); named != nil && (attribute == nil || attribute.Nested != nil) {
			attribute = path(elementIndex.ReplaceAllString(named[1], "")).attribute(schema)
		}
		if attribute == nil || len(s[attribute]) > 0 {
			continue
		}
		t := attribute.Type
		if t.IsCollectionType() {
			t = t.ElementType()
		}
		for _, text := range wanted(c.text, t) {
			if t == cty.String {
				s[attribute] = append(s[attribute], cty.StringVal(text))
			} else if number, err := cty.ParseNumberVal(text); err == nil && t == cty.Number {
				s[attribute] = append(s[attribute], number)
			}
		}
	}
}

// wanted lists the values that a complaint asks for.
func wanted(text string, t cty.Type) []string {
	if listed := listedValues.FindStringSubmatch(text); listed != nil {
		return strings.FieldsFunc(listed[1], func(r rune) bool { return strings.ContainsRune(`", `, r) })
	}
	if bound := lowerBound.FindStringSubmatch(text); bound != nil && t == cty.Number {
		least, _ := strconv.Atoi(bound[1]) // a number too large for that is no use as a sample
		return variations("#", least)
	}
	if example := exampleID.FindStringSubmatch(text); example != nil {
		return variations(example[1]+"sample#", 1)
	}
	for _, format := range formats {
		if format.asks.MatchString(text) {
			return variations(format.text, 1)
		}
	}
	return nil
}

// variations returns two samples to measure with, and two more to check the result with.
func variations(text string, from int) []string {
	texts := make([]string, 4)
	for i := range texts {
		texts[i] = strings.ReplaceAll(text, "#", strconv.Itoa(from+i))
	}
	return texts
}
