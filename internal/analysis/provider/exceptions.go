package provider

import "strings"

// exceptions has, by type, what no table records. The cases in testdata/cases show each of them.
var exceptions = map[Key]func(*Schema){
	{Managed, "terraform_data"}: func(s *Schema) {
		s.Exact, s.InEngine = true, true
		s.changes(Updates, s.Names...)
		s.changes(Replaces, "triggers_replace")
		s.edit("input", func(a *Attribute) { a.NotImported = true })
		s.edit("triggers_replace", func(a *Attribute) { a.NotImported = true })
		s.edit("output", func(a *Attribute) { a.Prediction = TypeOf{"input"} })
	},
	{Data, "terraform_remote_state"}: func(s *Schema) { s.InEngine = true },
	{Managed, "aws_acm_certificate"}: func(s *Schema) {
		s.edit("domain_validation_options", func(a *Attribute) {
			a.Prediction = OnePerName{
				First: "domain_name", Others: "subject_alternative_names", Key: "domain_name",
				Switch: "validation_method", On: "DNS",
			}
		})
	},
	{Managed, "time_static"}:          func(s *Schema) { s.Exact = true; s.changes(Replaces, s.Names...) },
	{Managed, "time_offset"}:          updatedButForTriggers,
	{Managed, "time_sleep"}:           updatedButForTriggers,
	{Managed, "time_rotating"}:        func(s *Schema) { s.changes(Replaces, "triggers") },
	{Managed, "null_resource"}:        alwaysReplaced,
	{Managed, "local_file"}:           alwaysReplaced,
	{Managed, "local_sensitive_file"}: alwaysReplaced,
	{Managed, "tls_private_key"}:      alwaysReplaced,
}

func alwaysReplaced(s *Schema) { s.changes(Replaces, s.Names...) }

func updatedButForTriggers(s *Schema) {
	s.changes(Updates, s.Names...)
	s.changes(Replaces, "triggers")
	for name, attribute := range s.Attributes {
		attribute.Reworked = attribute.Computed && name != "id"
	}
}

func randomValue(s *Schema) {
	alwaysReplaced(s)
	s.edit("keepers", func(a *Attribute) { a.NotImported = true })
	s.edit("override_special", func(a *Attribute) { a.OnceStoredEmpty = true })
	s.edit("number", func(a *Attribute) { a.HasTwin = true })
	s.edit("numeric", func(a *Attribute) { a.HasTwin = true })
}

// withExceptions completes a schema that nobody shares yet.
func withExceptions(key Key, s *Schema) *Schema {
	switch apply := exceptions[key]; {
	case s == nil:
	case apply != nil:
		apply(s)
	case key.Mode == Managed && strings.HasPrefix(key.Name, "random_"):
		randomValue(s)
	}
	return s
}

func (s *Schema) changes(change Change, names ...string) {
	s.Strict = true
	for _, name := range names {
		s.edit(name, func(a *Attribute) { a.Change = change })
	}
}

// edit passes over an attribute that this release of the provider lacks.
func (s *Schema) edit(name string, apply func(*Attribute)) {
	if attribute := s.Attributes[name]; attribute != nil {
		apply(attribute)
	}
}
