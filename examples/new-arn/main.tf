provider "aws" {}

resource "aws_iam_policy" "orders" {
  name = "orders"
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sqs:ReceiveMessage", Resource = "*" }]
  })
}

module "role" {
  source     = "./modules/role"
  name       = "orders"
  policy_arn = aws_iam_policy.orders.arn
}
