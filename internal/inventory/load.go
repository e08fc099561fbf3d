package inventory

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Load is Read for a file. The inventory is nil if any of the problems is an error.
func Load(files disk.FS, path string) (*manifest.Inventory, []finding.Finding) {
	path = files.Abs(path)
	data, err := files.ReadNamed(path)
	if err != nil {
		at := source.Location{Path: files.Show(path), Line: 1, Column: 1}
		return nil, []finding.Finding{
			manifest.LoadError(
				&source.Error{
					Location: at,
					Message:  fmt.Sprintf("cannot read the inventory %s: %v", at.Path, err),
					Remedy:   "correct the path",
				},
			),
		}
	}
	state, problems := Read(files.Show(path), data)
	if state == nil {
		return nil, problems
	}
	return state, problems
}
