- id: tfknown-ls
  name: tfknown-ls
  description: Finds count and for_each arguments that will fail a Terraform or OpenTofu plan.
  entry: tfknown-ls check
  language: golang
  files: (\.(tf|tofu|tfvars)(\.json)?|(^|/)\.terraform\.lock\.hcl|(^|/)\.tfknown\.hcl)$
  exclude: (^|/)\.terraform/
  # One process analyses each root once, however many of its files changed.
  require_serial: true
