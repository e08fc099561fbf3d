// Package inventory reads the cluster that manifests are placed on, and writes it in the short form.
//
// The table in format.go lists the formats that it reads, each of which has a format_*.go file. They all add to
// one reader (reader.go), which checks the nodes and builds the manifest.Inventory.
//
// A pool is first a declaration in the keys of the short form, whichever format it comes from (declaration.go).
// The declarations of one name are merged, and completed from their machine type (machine_type.go). pool.go then
// expands the pool into Nodes and Pods, unless adopt.go finds that another input lists its nodes.
//
// Shorten goes the other way, with the write*.go files.
package inventory
