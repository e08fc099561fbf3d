// Package source reads YAML and JSON as people save them, and keeps track of where each value stands.
//
// Text decodes a file, Split cuts it into Documents, and Document.Parse turns one into a Tree
// of YAML nodes, or explains why it cannot (syntax.go). A Field is a path in a tree: Get reads
// the value there, and Tree.Locate gives its Location. A Location carries an excerpt of its
// line, unless that may hold a secret (secret.go).
package source
