- id: tfknown-ls
  name: tfknown-ls
  description: Finds the changes that will fail a Terraform or OpenTofu plan.
  # It gets every changed file, since a plan may read one of any kind.
  entry: tfknown-ls check --scope change
  language: golang
  exclude: (^|/)\.terraform/
  # One process analyses each root once, however many of its files changed.
  require_serial: true
