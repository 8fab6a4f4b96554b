package main

import (
	"maps"
	"slices"
	"strings"

	"tfknown-ls/internal/testing/oracle"
)

// builtin is the provider that is part of the engine.
var builtin = oracle.Release{Source: "builtin/terraform", Version: engineVersion}

// measured lists, for each major version that has a table, the last release that conda-forge has. An early
// release beside it shows what changed within that major version.
var measured = map[string]string{
	"hashicorp/aws":        "3.74.1 4.67.0 5.16.0 5.100.0 6.0.0 6.46.0",
	"hashicorp/google":     "3.90.0 4.84.0 5.0.0 5.42.0 6.0.1 6.49.2 7.0.0 7.33.0",
	"hashicorp/azurerm":    "2.99.0 3.62.1 4.74.0",
	"hashicorp/azuread":    "2.53.1 3.0.0 3.8.0",
	"hashicorp/kubernetes": "2.38.0 3.1.0",
	"hashicorp/helm":       "2.8.0 2.17.0 3.0.0 3.1.2",
	"integrations/github":  "4.31.0 5.45.0",
	"gitlabhq/gitlab":      "16.4.1",
	"grafana/grafana":      "4.29.0",
	"hashicorp/vault":      "5.9.0",
	"keycloak/keycloak":    "4.4.0 5.7.0",
	"kreuzwerker/docker":   "2.23.1 3.9.0 4.2.0",
	"oracle/oci":           "8.3.0",
	"alekc/kubectl":        "2.1.3",
	"cyrilgdn/postgresql":  "1.26.0",
	"hashicorp/archive":    "2.8.0",
	"hashicorp/cloudinit":  "2.4.0",
	"hashicorp/external":   "2.4.0",
	"hashicorp/http":       "3.6.0",
	"hashicorp/local":      "2.9.0",
	"hashicorp/null":       "3.3.0",
	"hashicorp/random":     "3.9.0",
	"hashicorp/time":       "0.14.0",
	"hashicorp/tls":        "4.3.0",
	builtin.Source:         builtin.Version,
}

// releases returns those that names such as aws or aws=5.100.0 select, or all of them for no name, newest first.
func releases(names ...string) []oracle.Release {
	var found []oracle.Release
	for _, source := range slices.Sorted(maps.Keys(measured)) {
		for _, version := range slices.Backward(strings.Fields(measured[source])) {
			r := oracle.Release{Source: source, Version: version}
			if len(names) == 0 || slices.Contains(names, r.Name()) || slices.Contains(names, r.Name()+"="+version) {
				found = append(found, r)
			}
		}
	}
	return found
}

func lastOfMajor(r oracle.Release) oracle.Release {
	major, _, _ := strings.Cut(r.Version, ".")
	all := releases(r.Name())
	return all[slices.IndexFunc(all, func(other oracle.Release) bool { return strings.HasPrefix(other.Version, major+".") })]
}
