// Providerfacts writes the tables that package provider embeds. It installs the releases that
// releases.go lists from conda-forge, several GB, and asks each to plan each of its resource types.
//
// Usage:
//
//	go run ./tools/providerfacts [-v] [-install] [-out DIR] [-resume DIR [-for DURATION] [-types PATTERN]] [PROVIDER[=VERSION]...]
//
// A table is a zip file, which unzip -p prints.
//
// # Method
//
// It reads each schema through Terraform, then calls the provider's PlanResourceChange directly. It
// runs in a network namespace that has only loopback, where a stand-in answers AWS's
// GetCallerIdentity and refuses every other request. Providers that sign in when they are configured are left
// unconfigured. Sample values follow what the provider's validation asks for.
//
// For a new resource it plans:
//
//  1. The required arguments. Those that the provider refuses are unknown instead; the optional,
//     computed attributes of such a type are only assumed to be unknown.
//  2. Each argument set, and unknown, and each listed value of arguments such as load_balancer_type,
//     to find what depends on them.
//  3. Each nested block, with known and with unknown arguments, and switched off. Only what these
//     plans agree on is kept.
//  4. Untidy and empty strings, to find the arguments that the provider rewrites.
//
// A value counts as a default only if no plan changed it and it holds none of the samples or settings.
//
// For edits it makes a state from such a plan, then changes the arguments there and back, to
// unknown, and from and to unset. An argument counts as replacing, or as updating, only if all these
// plans agree. Where an update makes an attribute unknown, each argument is then changed alone.
//
// Types of over 4,000 attributes get one plan, and large types on the plugin framework 48. The early
// release of a major version is measured only for the types whose schema differs from the last one's.
// What plans cannot show is in rules.go and in package provider's exceptions.go, and rests on recorded cases.
//
// # Checks
//
// The tests with the engines tag compare the tables with real plans: of common resources with
// realistic arguments, and of random edits, which -releases, -edits and -seed choose.
package main
