# The shop's cluster as Terraform declares it: a node in each of three zones, and one that is kept for GPU work.
variable "machine_type" {
  default = "e2-standard-4"
}

resource "google_container_cluster" "shop" {
  name                     = "shop"
  location                 = "europe-west1"
  node_locations           = ["europe-west1-b", "europe-west1-c", "europe-west1-d"]
  min_master_version       = "1.34"
  remove_default_node_pool = true
  initial_node_count       = 1
}

resource "google_container_node_pool" "general" {
  name       = "general"
  cluster    = google_container_cluster.shop.id
  node_count = 1

  node_config {
    machine_type = var.machine_type
  }
}

resource "google_container_node_pool" "gpu" {
  name           = "gpu"
  cluster        = google_container_cluster.shop.id
  node_locations = ["europe-west1-b"]
  node_count     = 1

  node_config {
    machine_type = "n1-standard-8"
    labels       = { accelerator = "t4" }

    guest_accelerator {
      type  = "nvidia-tesla-t4"
      count = 1
    }
  }
}
