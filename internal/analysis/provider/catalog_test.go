package provider

import (
	"bytes"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

// attributeAt finds an attribute such as data.aws_ami.filter.name in the newest release of its provider.
func attributeAt(t *testing.T, path string) *Attribute {
	t.Helper()
	key := ParseKey(path)
	steps := strings.Split(key.Name, ".")
	name, _, _ := strings.Cut(steps[0], "_")
	address := "hashicorp/" + name
	if name == "terraform" {
		address = "builtin/terraform"
	}
	attribute := &Attribute{Nested: newest(address).Schema(address, key.Mode, steps[0])}
	for _, step := range steps[1:] {
		if attribute.Nested == nil || attribute.Nested.Attributes[step] == nil {
			t.Fatalf("%s: no %s", path, step)
		}
		attribute = attribute.Nested.Attributes[step]
	}
	return attribute
}

func newest(provider string) Catalog {
	all := releasesOf(provider)
	return library.For(map[string]Requirement{provider: {Locked: all[len(all)-1].version.Original()}})
}

func TestBuiltinUnset(t *testing.T) {
	for want, paths := range map[Unset][]string{
		Null: {
			"random_string.override_special", "random_string.keepers", "local_file.source", "terraform_data.input",
			"aws_sqs_queue.kms_master_key_id", "aws_iam_role.tags", "aws_instance.launch_template",
			"tls_cert_request.subject", "tls_cert_request.subject.country", "azurerm_resource_group.tags",
			"data.cloudinit_config.part.filename", "data.aws_ami.filter",
		},
		Filled: {
			"aws_sqs_queue.region", "google_service_account.project", "google_pubsub_topic.effective_labels",
			"random_string.number", "helm_release.version", "aws_vpc_security_group_ingress_rule.tags_all",
		},
		Unknown: {
			"random_string.id", "random_string.result", "null_resource.id", "time_static.rfc3339", "local_file.content_md5",
			"aws_sqs_queue.arn", "aws_sqs_queue.policy", "aws_iam_role.name", "aws_s3_bucket.versioning",
			"aws_security_group.ingress", "aws_instance.root_block_device.encrypted", "aws_lb_target_group.name",
			"azurerm_resource_group.id", "kubernetes_namespace_v1.metadata.uid", "terraform_data.output",
			"data.cloudinit_config.base64_encode", "data.cloudinit_config.part.content_type", "data.external.result",
			"data.archive_file.output_md5", "data.terraform_remote_state.outputs", "ephemeral.random_password.result",
		},
		AssumedUnknown: {"azurerm_storage_account.access_tier"},
	} {
		for _, path := range paths {
			if got := attributeAt(t, path).Unset; got != want {
				t.Errorf("%s: Unset = %d, want %d", path, got, want)
			}
		}
	}
}

func TestBuiltinDefaults(t *testing.T) {
	for path, want := range map[string]cty.Value{
		"random_string.special":                                cty.True,
		"random_string.min_upper":                              cty.Zero,
		"local_file.file_permission":                           cty.StringVal("0777"),
		"aws_sqs_queue.delay_seconds":                          cty.Zero,
		"aws_iam_role.path":                                    cty.StringVal("/"),
		"aws_instance.root_block_device.delete_on_termination": cty.True,
		"google_compute_network.auto_create_subnetworks":       cty.True,
		"kubernetes_service_v1.spec.port.protocol":             cty.StringVal("TCP"),
	} {
		if got := attributeAt(t, path); got.Unset != Defaulted || !got.Default.RawEquals(want) {
			t.Errorf("%s: Unset = %d and Default = %#v, want %#v", path, got.Unset, got.Default, want)
		}
	}
}

func TestBuiltinKnownGiven(t *testing.T) {
	for path, want := range map[string][]string{
		"aws_iam_role.tags_all":                              {"tags"},
		"time_static.month":                                  {"rfc3339"},
		"time_offset.month":                                  nil,
		"google_service_account.email":                       {"account_id"},
		"google_service_account.member":                      {"account_id"},
		"google_service_account.name":                        nil,
		"google_secret_manager_secret.effective_annotations": {"annotations"},
	} {
		if got := attributeAt(t, path); got.Unset != Unknown || !slices.Equal(got.KnownGiven, want) {
			t.Errorf("%s: Unset = %d and KnownGiven = %v, want %v", path, got.Unset, got.KnownGiven, want)
		}
	}
}

func TestBuiltinFlags(t *testing.T) {
	at := func(path string) *Attribute { return attributeAt(t, path) }
	for claim, holds := range map[string]bool{
		"a password is sensitive":          at("random_password.result").Sensitive && !at("random_string.result").Sensitive,
		"only terraform_data refines":      at("terraform_data.id").NotNull && !at("null_resource.id").NotNull,
		"a new project hides an email":     slices.Equal(at("google_service_account.email").UnknownGiven, []string{"project"}),
		"default_tags fill tags_all":       at("aws_vpc.tags_all").KnownGivenSetting == "default_tags",
		"default_labels fill labels":       at("google_compute_forwarding_rule.effective_labels").KnownGivenSetting == "default_labels",
		"policies are normalised":          at("aws_iam_role.assume_role_policy").Rewritten && !at("aws_iam_role.name").Rewritten,
		"Azure locations are normalised":   at("azurerm_resource_group.location").Rewritten,
		"password_wo is write-only":        at("aws_db_instance.password_wo").WriteOnly,
		"the SDK is told":                  at("aws_vpc").Nested.Legacy && !at("random_id").Nested.Legacy,
		"measured types say so":            at("aws_vpc").Nested.Measured && !at("kubernetes_manifest").Nested.Measured,
		"ingress may be written as blocks": !at("aws_security_group.ingress").IsBlock && at("aws_security_group.ingress.from_port").Type == cty.Number,
	} {
		if !holds {
			t.Errorf("not so: %s", claim)
		}
	}
}

func TestBuiltinLookUp(t *testing.T) {
	for _, test := range []struct {
		provider string
		key      Key
		found    bool
	}{
		{"hashicorp/google-beta", Key{Managed, "google_project"}, true},
		{"opentofu/random", Key{Managed, "random_id"}, true},
		{"hashicorp/random", Key{Data, "random_id"}, false},
		{"hashicorp/random", Key{Managed, "random_i"}, false},
		{"hashicorp/aws", Key{Managed, "a"}, false},
		{"hashicorp/aws", Key{Managed, "zzz"}, false},
		{"hashicorp/aws", Key{}, false},
		{"acme/aws", Key{Managed, "aws_vpc"}, false},
		{"../tables/hashicorp/aws", Key{Managed, "aws_vpc"}, false},
		{"", Key{}, false},
	} {
		if got := library.For(nil).Schema(test.provider, test.key.Mode, test.key.Name); (got != nil) != test.found {
			t.Errorf("%s %s: found = %t", test.provider, test.key, got != nil)
		}
	}
}

func TestEveryEmbeddedTypeDecodes(t *testing.T) {
	files, err := fs.Glob(tables, "tables/*/*/*.zip")
	if err != nil || len(files) == 0 {
		t.Fatalf("tables: %v, %v", files, err)
	}
	size := 0
	for _, file := range files {
		encoded, _ := tables.ReadFile(file)
		size += len(encoded)
		if _, err := DecodeTable(encoded); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		opened, _ := openEmbedded(file)
		for _, page := range opened.pages {
			content, _ := inflate(page)
			if bytes.Contains(content, []byte("sample1")) {
				t.Errorf("%s holds one of the generator's sample values, after %s", file, page.Name)
			}
			lines := slices.Collect(bytes.Lines(content))
			last, _, _ := bytes.Cut(lines[len(lines)-1], []byte(" "))
			if _, err := opened.record(ParseKey(string(last))); err != nil {
				t.Errorf("%s: %s, the last of its page: %v", file, last, err)
			}
		}
	}
	if size > 10<<20 {
		t.Errorf("the tables take %d KiB, which is over 10 MiB", size>>10)
	}
}

var commonTypes = strings.Fields(`aws_vpc aws_subnet aws_route aws_route_table aws_eip aws_nat_gateway aws_security_group
	aws_instance aws_launch_template aws_autoscaling_group aws_lb aws_lb_listener aws_lb_target_group aws_iam_role
	aws_iam_policy aws_kms_key aws_s3_bucket aws_sqs_queue aws_sns_topic aws_lambda_function aws_db_instance
	aws_dynamodb_table aws_ecs_service aws_eks_cluster aws_eks_node_group aws_route53_record aws_acm_certificate
	aws_cloudfront_distribution aws_cloudwatch_log_group aws_wafv2_web_acl`)

func loadCommonTypes(tb testing.TB) Catalog {
	tb.Helper()
	catalog := new(Library).For(nil)
	for _, name := range commonTypes {
		if catalog.Schema("hashicorp/aws", Managed, name) == nil {
			tb.Fatalf("no %s", name)
		}
	}
	return catalog
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestOnlyTheTypesInUseAreKept(t *testing.T) {
	before := liveHeap()
	catalog := loadCommonTypes(t)
	kept := liveHeap() - before
	runtime.KeepAlive(catalog)
	t.Logf("%d types keep %d KiB", len(commonTypes), kept>>10)
	if kept > 2<<20 {
		t.Error("that is over 2 MiB")
	}
}

func TestConcurrentCallersShareOneSchema(t *testing.T) {
	catalog := new(Library).For(nil)
	schemas := make([]*Schema, 8)
	var group sync.WaitGroup
	for i := range schemas {
		group.Go(func() { schemas[i] = catalog.Schema("hashicorp/aws", Managed, "aws_instance") })
	}
	group.Wait()
	if distinct := slices.Compact(schemas); len(distinct) != 1 || distinct[0] == nil {
		t.Errorf("got %v", distinct)
	}
}

func BenchmarkCommonTypes(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		loadCommonTypes(b)
	}
}
