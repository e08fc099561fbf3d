// Package manifest turns YAML documents into typed Kubernetes objects that know where they came from.
//
// Read (read.go) cuts a file into documents, and documents.go finds the objects in each. The
// decoder (decode.go) fills the k8s.io/api types that kinds.go lists, and records a Fault for each
// unknown field or wrong type. A custom resource is decoded by its row in custom.go; each
// operator_*.go file turns one operator's resource into sets of pods. Unit and Inventory are the
// two collections of objects that the rest of the program works on.
package manifest
