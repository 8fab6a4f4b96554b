# Most of the language, laid out as `terraform fmt` would.
terraform {
  required_version = ">= 1.5"
  backend "s3" {
    bucket = "state"
  }
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 5.0"
    }
  }
}

variable "subnets" {
  description = <<-EOT
    Subnets by name, for example from:
resource "in_heredoc" "never" {}
  EOT
  type = map(object({
    cidr   = string
    public = optional(bool, false)
  }))
  default = {}

  validation {
    condition     = alltrue([for s in var.subnets : can(cidrhost(s.cidr, 0))])
    error_message = "Größe: \"${length(var.subnets)}\" costs $${5} or 100%."
  }
}

/*
resource "in_comment" "never" {
  count = 1
}
*/

locals {
  public = { for name, s in var.subnets : name => s... if s.public }
  tags = merge([{
    Name = "vpc-${terraform.workspace}"
  }]...)
  script = <<EOT
%{for id in aws_subnet.this[*].id~}
echo ${id} %{if id != ""}é%{else}👍🏽%{endif}
%{endfor~}
EOT
  size   = -(1.5e3 + 2) * 3 % 4 >= 5 && !true // a comment with " and {
}

resource "aws_subnet" "this" {
  count      = length(local.public) > 0 ? 2 : 0
  cidr_block = values(var.subnets)[count.index].cidr
  names      = "${local.public.*.name.0}"

  dynamic "timeouts" {
    for_each = provider::time::rfc3339_parse("x")["y"]
    content {
      create = timeouts.value[*]["a"][*].b
    }
  }

  lifecycle {
    ignore_changes = [tags["Name"]]
  }
}

data "aws_region" "current" {}

module "app" {
  source     = "./app"
  subnet_ids = aws_subnet.this[*].id
  depends_on = [aws_subnet.this]
}

output "ids" { value = module.app.ids }
