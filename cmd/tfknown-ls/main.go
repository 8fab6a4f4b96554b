// Command tfknown-ls is a language server and checker that predicts which count and for_each
// arguments will fail a Terraform or OpenTofu plan.
package main

import (
	"os"

	"tfknown-ls/internal/cli"
)

// version is set by release builds, with -ldflags "-X main.version=...".
var version string

func main() { os.Exit(cli.Main(version)) }
