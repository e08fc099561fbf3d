// Package inventory reads the cluster that manifests are placed on, and writes it in the short form.
//
// The table in format.go lists the formats that it reads, each of which has a format_*.go file.
// They all add to one reader (reader.go), which checks the nodes and builds the manifest.Inventory.
// The short form's pools and workloads are expanded into Nodes and Pods by pool.go and
// workload.go. Shorten goes the other way, with the write*.go files.
package inventory
