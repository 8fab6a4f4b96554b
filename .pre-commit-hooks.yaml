- id: tfknown-ls
  name: tfknown-ls
  description: Finds count and for_each arguments that will fail a Terraform or OpenTofu plan.
  entry: tfknown-ls check
  language: golang
  # A data file can add an instance, as a variables file can.
  files: \.(tf|tofu|tfvars|hcl|json|ya?ml|csv|tftpl|tpl)$
  exclude: (^|/)\.terraform/
  # One process analyses each root once, however many of its files changed.
  require_serial: true
