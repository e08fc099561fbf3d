package inventory

import (
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Load is Read for a path.
func Load(files disk.FS, path string) (*manifest.Inventory, []finding.Finding) {
	path = files.Abs(path)
	data, err := files.ReadNamed(path)
	in := input{name: files.Show(path), path: path, files: files, readErr: err}
	if err == nil {
		in.text = source.Text(data)
	}
	return read(in)
}

// Read reads a file in any of the formats, or in several of them. The findings are of the rules
// load-error, duplicate-key and quantity-suspicious. The inventory is nil if any of them is an error.
func Read(path string, data []byte) (*manifest.Inventory, []finding.Finding) {
	return read(input{name: path, text: source.Text(data)})
}

func read(in input) (*manifest.Inventory, []finding.Finding) {
	r := reader{
		inventory: &manifest.Inventory{Path: in.name},
		seen:      map[finding.Object]*manifest.Object{},
		copies:    map[string][]string{},
	}
	r.readInput(in)
	if !r.failed {
		r.finish()
	}
	if r.failed {
		return nil, r.problems[:min(len(r.problems), maxProblems)]
	}
	return r.inventory, r.problems
}
