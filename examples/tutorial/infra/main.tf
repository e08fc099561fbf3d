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
  node_count = 1 # in each zone

  node_config {
    machine_type = "e2-highmem-4"
  }
}
