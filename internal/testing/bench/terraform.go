package bench

import "fmt"

const terraformCluster = `resource "google_container_cluster" "main" {
  name                     = "shop"
  location                 = "europe-west1"
  node_locations           = ["europe-west1-b", "europe-west1-c"]
  remove_default_node_pool = true
}

variable "environment" { default = "prod" }

locals {
  labels = { environment = var.environment, cluster = google_container_cluster.main.name }
}
`

const terraformPool = `variable "pool_%[1]d" {
  type    = object({ machine = string, most = optional(number, 5), taints = optional(list(string), ["a", "b"]) })
  default = { machine = "n2-standard-8" }
}

resource "google_container_node_pool" "pool_%[1]d" {
  name    = "pool-%[1]d"
  cluster = google_container_cluster.main.id

  autoscaling {
    min_node_count = 1
    max_node_count = var.pool_%[1]d.most
  }

  node_config {
    machine_type = var.pool_%[1]d.machine
    labels       = merge(local.labels, { for i in range(3) : "label-${i}" => "pool-%[1]d" })

    dynamic "taint" {
      for_each = var.pool_%[1]d.taints
      content {
        key    = taint.value
        value  = "true"
        effect = "NO_SCHEDULE"
      }
    }
  }
}
`

const terraformBucket = `resource "google_storage_bucket" "bucket_%[1]d_%[2]d" {
  for_each = toset(["logs", "data"])
  name     = "${var.environment}-${each.key}-%[1]d-%[2]d"
  location = "EU"
  labels   = local.labels

  lifecycle_rule {
    condition { age = 30 }
    action { type = "Delete" }
  }
}

`

// WriteTerraform writes a root module with four files for each pool, of which three hold other resources.
func WriteTerraform(folder string, pools int) error {
	files := map[string]string{"cluster.tf": terraformCluster}
	for i := range pools {
		files[fmt.Sprintf("pool_%d.tf", i)] = fmt.Sprintf(terraformPool, i)
	}
	for i := range 3*pools - 1 {
		for bucket := range 4 {
			files[fmt.Sprintf("buckets_%d.tf", i)] += fmt.Sprintf(terraformBucket, i, bucket)
		}
	}
	return writeAll(folder, files)
}
