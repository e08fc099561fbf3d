package discover

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/config"

	"github.com/schedlint/schedlint/internal/disk"
)

// AbsentSubmodules lists those of the nearest repository at or above a path whose files are not there.
func (f *Finder) AbsentSubmodules(path string) (folders []string) {
	for top := range disk.Upward(path) {
		data, err := f.files.Read(filepath.Join(top, ".gitmodules"))
		if err != nil {
			continue
		}
		declared := config.NewModules()
		_ = declared.Unmarshal(data) // Git, too, knows no submodule by a file that does not parse.
		for _, name := range slices.Sorted(maps.Keys(declared.Submodules)) {
			folder := filepath.Join(top, declared.Submodules[name].Path)
			if entries, _ := f.files.ReadDir(folder); len(entries) == 0 {
				folders = append(folders, folder)
			}
		}
		break
	}
	return folders
}
