package store

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

const (
	// trimsPerFilling is how often a folder is trimmed, on average, while as much is written as it may hold.
	trimsPerFilling = 8
	// blockBytes is the least that a file takes on a disk.
	blockBytes = 4 << 10
)

var entryName = regexp.MustCompile(`^[0-9a-f]{64}$`)

// folder holds one file for each entry, and only its owner may open it.
type folder struct {
	root     *os.Root
	maxBytes int64
}

func openFolder(path string) (*folder, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	// This fails for a folder of another user, and on a disk that is read-only.
	if err := os.Chmod(path, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(path)
	return &folder{root: root, maxBytes: maxBytes}, err
}

func (f *folder) close() { f.root.Close() }

func (f *folder) read(name string) []byte {
	entry, _ := f.root.ReadFile(name) // One that cannot be read is absent.
	return entry
}

func (f *folder) write(name string, entry []byte) {
	size := max(int64(len(entry)), blockBytes)
	if size > f.maxBytes/trimsPerFilling || f.root.WriteFile(name, entry, 0o600) != nil {
		return
	}
	// Listing the folder is slow. Drawing lots for it needs no count that all runs would have to share.
	if rand.Int64N(f.maxBytes/trimsPerFilling) < size {
		f.trim()
	}
}

// trim removes the oldest entries, and no file of another name.
func (f *folder) trim() {
	listed, _ := fs.ReadDir(f.root.FS(), ".") // A later trim may see more.
	var entries []fs.FileInfo
	for _, file := range listed {
		if info, err := file.Info(); err == nil && entryName.MatchString(file.Name()) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, entry := range entries {
		size += max(entry.Size(), blockBytes)
		if size > f.maxBytes {
			_ = f.root.Remove(entry.Name()) // Another run may have been quicker.
		}
	}
}
