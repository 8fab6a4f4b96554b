package main

import (
	"bytes"
	"io"
	"net/http"
	"path/filepath"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"tfknown-ls/internal/analysis/provider"
)

// The providers' settings are unusual, so that a planned value that comes from one is recognised.
const (
	awsRegion     = "ap-southeast-4"
	awsAccount    = "210987654321"
	googleProject = "sample-project"
	googleRegion  = "me-central2"
)

// ourOwn lists text that shows a value to come from the settings or the samples.
var ourOwn = []string{awsRegion, awsAccount, googleRegion, "sample", "providerfacts", "127.0.0.1"}

const callerIdentity = "<GetCallerIdentityResponse><GetCallerIdentityResult><Account>" + awsAccount + "</Account><Arn>arn:aws:iam::" +
	awsAccount + ":user/sample</Arn><UserId>SAMPLE</UserId></GetCallerIdentityResult></GetCallerIdentityResponse>"

// standIn answers the one request without which the AWS provider will not plan, and refuses all
// others. It is also the providers' proxy, so that they address nothing else.
func standIn() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if request, err := io.ReadAll(r.Body); err != nil || !bytes.Contains(request, []byte("GetCallerIdentity")) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		_, _ = io.WriteString(w, callerIdentity)
	})
}

// environment is all that a provider inherits: placeholders for credentials, and the stand-in for every service.
func environment(name, scratch, cloudURL string) []string {
	return []string{
		"HOME=" + scratch, "TMPDIR=" + scratch, "GOGC=300", "GOMAXPROCS=1",
		"HTTP_PROXY=" + cloudURL, "HTTPS_PROXY=" + cloudURL,
		// A provider formats a trace of every call unless it is told not to.
		"TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_FRAMEWORK=off", "TF_LOG_SDK_HELPER_SCHEMA=off",
		"TF_LOG_SDK_MUX=off", "TF_LOG_PROVIDER_" + strings.ToUpper(name) + "=off",

		"AWS_ENDPOINT_URL=" + cloudURL, "AWS_REGION=" + awsRegion, "AWS_ACCESS_KEY_ID=sample", "AWS_SECRET_ACCESS_KEY=sample",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_MAX_ATTEMPTS=1",
		"GOOGLE_OAUTH_ACCESS_TOKEN=sample", "GCE_METADATA_HOST=" + strings.TrimPrefix(cloudURL, "http://"),
		"GOOGLE_PROJECT=" + googleProject, "GOOGLE_REGION=" + googleRegion, "GOOGLE_ZONE=" + googleRegion + "-a",
		"KUBE_HOST=" + cloudURL, "VAULT_ADDR=" + cloudURL, "DOCKER_HOST=tcp://" + strings.TrimPrefix(cloudURL, "http://"),
	}
}

// writeCharts puts charts where helm_release, which reads its chart during the plan, finds them by the samples.
func writeCharts(scratch string) error {
	for _, name := range variations("sample#", 1) {
		if err := writeFile(filepath.Join(scratch, name, "Chart.yaml"), []byte("apiVersion: v2\nname: "+name+"\nversion: 1.0.0-sample\n")); err != nil {
			return err
		}
	}
	return nil
}

// settings returns the value of a provider block, or cty.NilVal to leave the provider unconfigured.
func settings(name string, block *tfjson.SchemaBlock, cloudURL string) cty.Value {
	schema := provider.FromBlock(block, provider.Managed)
	set := arguments{}
	switch name {
	case "azurerm", "azuread", "docker", "gitlab", "grafana", "keycloak", "oci", "postgresql", "vault":
		return cty.NilVal // they sign in when they are configured, and most of their types plan without that
	case "aws":
		// Releases before 5 read none of these from the environment.
		endpoints := schema.Attributes["endpoints"]
		services := arguments{}.with(endpoints.Nested, cty.StringVal(cloudURL), "sts", "iam", "ec2")
		set = set.with(schema, cty.StringVal("true"), "skip_metadata_api_check", "skip_region_validation", "max_retries")
		set["endpoints"], set["region"] = holding(endpoints.Type, services.object(endpoints.Nested)), cty.StringVal(awsRegion)
	case "github":
		set["base_url"] = cty.StringVal(cloudURL + "/")
	case "kubectl":
		set["host"], set["load_config_file"] = cty.StringVal(cloudURL), cty.False
	}
	return set.object(schema)
}
