package inventory

import (
	"path/filepath"

	"github.com/schedlint/schedlint/internal/inventory/infra"
)

// isJsonnet goes by the name, since no text is sure not to be Jsonnet.
func isJsonnet(in input) bool {
	extension := filepath.Ext(in.path)
	return in.readErr == nil && (extension == ".jsonnet" || extension == ".libsonnet")
}

func (r *reader) readJsonnet(in input) {
	r.current.isGenerated = true
	r.readDocuments(in.name, r.evaluate(infra.Request{Path: in.path, Name: in.name}).Documents)
}
