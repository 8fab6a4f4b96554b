variable "name" {
  type = string
}

variable "policy_arn" {
  type    = string
  default = null
}

resource "aws_iam_role_policy_attachment" "extra" {
  count      = var.policy_arn != null ? 1 : 0
  role       = var.name
  policy_arn = var.policy_arn
}
