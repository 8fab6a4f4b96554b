# Common resources with realistic, known arguments, unlike the samples that the tables are measured with.

resource "aws_vpc" "x" { cidr_block = "10.0.0.0/16" }
resource "aws_internet_gateway" "x" { vpc_id = "vpc-12345678" }
resource "aws_eip" "x" { domain = "vpc" }
resource "aws_kms_key" "x" { description = "Backups" }
resource "aws_sns_topic" "x" { name = "alerts" }
resource "aws_sqs_queue" "x" { name = "jobs" }
resource "aws_s3_bucket" "x" { bucket = "example-logs" }
resource "aws_ecr_repository" "x" { name = "app" }
resource "aws_ecs_cluster" "x" { name = "app" }
resource "aws_route53_zone" "x" { name = "example.com" }
resource "aws_cloudwatch_log_group" "x" { name = "/app" }
resource "aws_secretsmanager_secret" "x" { name = "app" }
resource "aws_cognito_user_pool" "x" { name = "users" }
resource "aws_efs_file_system" "x" { encrypted = true }
resource "aws_api_gateway_rest_api" "x" { name = "app" }
resource "aws_iam_user" "x" { name = "deploy" }

resource "aws_subnet" "x" {
  vpc_id     = "vpc-12345678"
  cidr_block = "10.0.1.0/24"
  tags       = { Name = "private" }
}

resource "aws_security_group" "x" {
  name = "web"
  ingress {
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
}

resource "aws_vpc_security_group_ingress_rule" "x" {
  security_group_id = "sg-12345678"
  ip_protocol       = "-1"
  cidr_ipv4         = "10.0.0.0/8"
}

resource "aws_instance" "x" {
  ami           = "ami-12345678"
  instance_type = "t3.micro"
  root_block_device { volume_size = 20 }
}

resource "aws_launch_template" "x" {
  name_prefix = "app-"
  metadata_options { http_tokens = "required" }
}

resource "aws_autoscaling_group" "x" {
  min_size           = 1
  max_size           = 2
  availability_zones = ["us-east-1a"]
  launch_template { id = "lt-12345678" }
}

resource "aws_iam_role" "x" {
  name               = "app"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [] })
}

resource "aws_lambda_function" "x" {
  function_name = "app"
  role          = "arn:aws:iam::123456789012:role/app"
  filename      = "app.zip"
  handler       = "main.handler"
  runtime       = "python3.12"
  publish       = true
}

resource "aws_lb" "x" {
  name    = "web"
  subnets = ["subnet-12345678", "subnet-87654321"]
}

resource "aws_lb_target_group" "x" {
  port     = 80
  protocol = "HTTP"
  vpc_id   = "vpc-12345678"
  health_check { path = "/health" }
}

resource "aws_lb_listener" "x" {
  load_balancer_arn = "arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/app/web/1"
  port              = 80
  default_action {
    type             = "forward"
    target_group_arn = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/1"
  }
}

resource "aws_db_instance" "x" {
  engine            = "postgres"
  instance_class    = "db.t3.micro"
  allocated_storage = 20
}

resource "aws_dynamodb_table" "x" {
  name         = "locks"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_eks_cluster" "x" {
  name     = "app"
  role_arn = "arn:aws:iam::123456789012:role/eks"
  vpc_config { subnet_ids = ["subnet-12345678", "subnet-87654321"] }
}

resource "aws_ecs_service" "x" {
  name            = "app"
  task_definition = "app:1"
}

resource "aws_acm_certificate" "x" {
  domain_name       = "example.com"
  validation_method = "DNS"
}

resource "aws_ssm_parameter" "x" {
  name  = "/app/mode"
  type  = "String"
  value = "on"
}

resource "aws_ssm_parameter" "insecure" {
  name           = "/app/mode"
  type           = "String"
  insecure_value = "on"
}

resource "aws_s3_object" "x" {
  bucket  = "example-logs"
  key     = "a.txt"
  content = "a"
}

resource "aws_elasticache_replication_group" "x" {
  replication_group_id = "cache"
  description          = "Sessions"
  node_type            = "cache.t3.micro"
}

resource "google_service_account" "x" { account_id = "builder" }
resource "google_compute_network" "x" { name = "main" }
resource "google_compute_address" "x" { name = "web" }
resource "google_pubsub_topic" "x" { name = "events" }
resource "google_bigquery_dataset" "x" { dataset_id = "events" }
resource "google_project_service" "x" { service = "run.googleapis.com" }

resource "google_project" "x" {
  name       = "Example"
  project_id = "example-123"
}

resource "google_storage_bucket" "x" {
  name     = "example-logs"
  location = "EU"
  labels   = { team = "a" }
}

resource "google_storage_bucket_object" "x" {
  name    = "a.txt"
  bucket  = "example-logs"
  content = "a"
}

resource "google_compute_subnetwork" "x" {
  name          = "private"
  network       = "main"
  ip_cidr_range = "10.0.1.0/24"
}

resource "google_container_cluster" "x" {
  name               = "app"
  location           = "us-central1"
  initial_node_count = 1
  node_config { machine_type = "e2-medium" }
}

resource "google_sql_database_instance" "x" {
  database_version = "POSTGRES_15"
  settings { tier = "db-f1-micro" }
}

resource "google_cloud_run_v2_service" "x" {
  name     = "app"
  location = "us-central1"
  template {
    containers { image = "app" }
  }
}

resource "google_project_iam_custom_role" "x" {
  role_id     = "reader"
  title       = "Reader"
  permissions = ["iam.roles.list"]
}

resource "random_password" "x" {
  length  = 16
  numeric = false
}

resource "time_offset" "x" {
  base_rfc3339 = "2020-02-01T00:00:00Z"
  offset_days  = 1
}

resource "time_rotating" "x" {
  rfc3339       = "2020-02-01T00:00:00Z"
  rotation_days = 1
}

resource "time_static" "x" { rfc3339 = "2020-02-01T00:00:00Z" }
resource "tls_private_key" "x" { algorithm = "RSA" }
