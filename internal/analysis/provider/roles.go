package provider

import (
	"cmp"
	"regexp"
	"slices"
)

// The tables in this file serve fixes. tools/providerfacts confirms each of MeasuredEchoes by an apply,
// and a test here that every attribute is computed and every argument can be set. The rest cannot be
// measured, since it rests on what a cloud service answers, and is model-labelled.

// identifiers has the attributes, besides id, arn and self_link, that every object of a type has.
var identifiers = map[string][]string{
	"aws_iam_policy_document":   {"json", "minified_json"},
	"aws_kms_key":               {"key_id"},
	"aws_route53_zone":          {"zone_id"},
	"azuread_application":       {"client_id", "object_id"},
	"azuread_group":             {"object_id"},
	"azuread_service_principal": {"object_id"},
	"google_service_account":    {"email", "member"},
	"random_id":                 {"hex", "dec", "b64_std", "b64_url"},
	"random_uuid":               {"result"},
}

// Identifies reports whether an attribute is never null or empty in an object that exists. One such
// as kms_key_id, which names another object, may well be.
func Identifies(typeName, attribute string) bool {
	return attribute == "id" || attribute == "arn" || attribute == "self_link" || slices.Contains(identifiers[typeName], attribute)
}

var nameLike = regexp.MustCompile(`(^|_)(id|arn|self_link|hex|email|name|json|fqdn|url|uri|endpoint|identity|rendered)$`)

// LooksLikeName reports whether an attribute or output is called as those are that name an object or
// render a document. It is a guess, so a fix that rests on it is not safe.
func LooksLikeName(attribute string) bool { return nameLike.MatchString(attribute) }

// Echo is a computed attribute that repeats an argument.
type Echo struct {
	Computed, Configured string
	// Caveat says when the two differ, and is empty if they never do.
	Caveat string
}

// MeasuredEchoes has the attributes that the provider copies from the argument by itself.
var MeasuredEchoes = map[string]Echo{
	"terraform_data":               {"output", "input", ""},
	"aws_autoscaling_group":        {"id", "name", ""},
	"aws_cloudwatch_log_group":     {"id", "name", ""},
	"aws_dynamodb_table":           {"id", "name", ""},
	"aws_lambda_function":          {"id", "function_name", ""},
	"aws_s3_bucket":                {"id", "bucket", ""},
	"aws_ses_domain_identity":      {"id", "domain", ""},
	"aws_ssm_parameter":            {"id", "name", ""},
	"aws_elasticache_subnet_group": {"id", "name", "the two differ if the name has capital letters"},
}

// answeredEchoes has those that it takes from the service's answer.
var answeredEchoes = map[string]Echo{
	"aws_db_parameter_group":   {"id", "name", ""},
	"aws_db_subnet_group":      {"id", "name", ""},
	"aws_ecr_repository":       {"id", "name", ""},
	"aws_eks_cluster":          {"id", "name", ""},
	"aws_iam_group":            {"id", "name", ""},
	"aws_iam_instance_profile": {"id", "name", ""},
	"aws_iam_role":             {"id", "name", ""},
	"aws_iam_user":             {"id", "name", ""},
	"aws_key_pair":             {"id", "key_name", ""},
	"google_storage_bucket":    {"id", "name", ""},
	"aws_route53_record":       {"fqdn", "name", "the two differ unless the name is written in full"},
}

// EchoOf returns the zero Echo for a resource type that has none.
func EchoOf(typeName string) Echo { return cmp.Or(MeasuredEchoes[typeName], answeredEchoes[typeName]) }

// Members is a computed list of the objects that join a cluster: resources of a Type, by their argument Name.
type Members struct{ Attribute, Type, Name string }

var members = map[string]Members{
	"aws_docdb_cluster":   {"cluster_members", "aws_docdb_cluster_instance", "identifier"},
	"aws_neptune_cluster": {"cluster_members", "aws_neptune_cluster_instance", "identifier"},
	"aws_rds_cluster":     {"cluster_members", "aws_rds_cluster_instance", "identifier"},
}

// MembersOf returns the zero Members for a resource type that has none.
func MembersOf(typeName string) Members { return members[typeName] }

// KeepsCreationTime reports whether an attribute is the time at which its object was created, as
// timestamp() writes it.
func KeepsCreationTime(typeName, attribute string) bool {
	return typeName == "time_static" && (attribute == "rfc3339" || attribute == "id")
}

// FixedLength tells how long a computed list will be: as long as an Argument, or else Length.
// It does not hold if the block sets Unless.
type FixedLength struct{ Attribute, Argument, Length, Unless string }

var fixedLengths = map[string]FixedLength{
	"aws_vpc_endpoint":    {Attribute: "network_interface_ids", Argument: "subnet_ids"},
	"random_shuffle":      {Attribute: "result", Argument: "input", Unless: "result_count"},
	"aws_ses_domain_dkim": {Attribute: "dkim_tokens", Length: "3"},
	"aws_route53_zone":    {Attribute: "name_servers", Length: "4"},
}

// FixedLengthOf returns the zero FixedLength for a resource type that has none.
func FixedLengthOf(typeName string) FixedLength { return fixedLengths[typeName] }

var (
	// calculators are the data sources that look nothing up, so that it cannot matter when they are read.
	calculators = []string{
		"aws_iam_policy_document", "aws_arn", "google_iam_policy", "cloudinit_config",
		"template_cloudinit_config", "template_file", "null_data_source", "tls_public_key", "kubectl_file_documents",
	}
	// ambient are the data sources that tell where and as whom the provider runs, which no apply changes.
	ambient = []string{
		"aws_partition", "aws_region", "aws_caller_identity", "aws_availability_zones", "aws_default_tags",
		"aws_service_principal", "aws_iam_session_context", "google_client_config", "azurerm_client_config", "azuread_client_config",
	}
	// granters are the resources that let the provider see objects that it could not see before.
	granters = []string{
		"aws_ram_principal_association", "aws_ram_resource_association", "aws_ram_resource_share_accepter", "google_project_service",
	}
	// programs are the data sources that run a program or call an address, and so may read anything.
	programs = []string{"external", "local_command", "shell_script", "http"}
	// fileReaders and fileWriters are the types that use the disk of the machine that runs the engine.
	fileReaders = []string{
		"local_file", "local_sensitive_file", "archive_file", "sops_file", "helm_template",
		"kubectl_path_documents", "kubectl_filename_list", "kustomization_build", "kustomization_overlay",
	}
	fileWriters = []string{"local_file", "local_sensitive_file", "archive_file", "template_dir", "external", "local_command", "shell_script"}
)

// OnlyCalculates reports whether a data source looks nothing up.
func OnlyCalculates(dataType string) bool { return slices.Contains(calculators, dataType) }

// IsTimeless reports whether a data source gives the same result before and after any apply.
func IsTimeless(dataType string) bool {
	return OnlyCalculates(dataType) || slices.Contains(ambient, dataType)
}

// MayRead reports whether a data source may read what a resource, or another data source, makes.
func MayRead(dataType, producerType string, producer Mode) bool {
	switch {
	case slices.Contains(programs, dataType):
		return true
	case slices.Contains(fileReaders, dataType):
		return slices.Contains(fileWriters, producerType)
	case producer == Managed && slices.Contains(granters, producerType):
		return true
	}
	return producer == Managed && slices.Contains([]string{producerType, producerType + "s", producerType + "_ids"}, dataType)
}
