package disk

import (
	"path/filepath"
)

// Tracked gives a test for the files that git tracks in a work tree, and for the folders
// that hold them. If the index cannot be read, it takes every path for tracked.
func Tracked(top string) func(path string) bool {
	entries, err := IndexEntries(GitStorage(top))
	if err != nil {
		return func(string) bool { return true }
	}
	tracked := map[string]bool{}
	for _, entry := range entries {
		for path := range Upward(filepath.Join(top, entry.Name)) {
			if tracked[path] || !Within(path, top) {
				break
			}
			tracked[path] = true
		}
	}
	return func(path string) bool { return tracked[path] }
}
