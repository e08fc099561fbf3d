package base

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
)

// ofFolder takes the folder as an older copy of the working folder or, if it
// is more like that, of the one folder that is checked.
func ofFolder(folder string, paths []string, fence disk.Fence) (Difference, error) {
	files, err := disk.New(nil)
	if err != nil {
		return Difference{}, err
	}
	files.Fence = fence
	folder, root := files.Abs(folder), files.Base
	old, err := workFiles(folder, noneTracked)
	if err != nil {
		return Difference{}, err
	}
	inCommon := func(dir string) int {
		return len(
			slices.DeleteFunc(
				slices.Clone(old),
				func(name string) bool { return !files.Exists(filepath.Join(dir, name)) },
			),
		)
	}
	if len(paths) == 1 && files.IsDir(paths[0]) {
		checked := files.Abs(paths[0])
		if !files.IsDir(filepath.Join(folder, files.Show(checked))) || !disk.Within(checked, root) ||
			inCommon(checked) > inCommon(root) {
			root = checked
		}
	}
	if disk.Within(root, folder) {
		return Difference{}, errors.New("this folder holds what is checked; name an older copy of it")
	}
	isTracked := noneTracked
	if top, found := files.Repository(root); found {
		tracked := disk.Tracked(top)
		isTracked = func(name string) bool { return tracked(filepath.Join(root, name)) }
	}
	old, err = workFiles(folder, isTracked)
	if err != nil {
		return Difference{}, err
	}
	current, err := workFiles(root, isTracked)
	d := Difference{Replace: map[string][]byte{}}
	inBase := map[string]bool{}
	for _, name := range old {
		path := filepath.Join(root, name)
		inBase[name] = true
		if !files.IsFile(filepath.Join(folder, name)) {
			continue
		}
		before, err := fence.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return d, fmt.Errorf("%s: %w", name, err)
		}
		if now, err := files.Read(path); err != nil || !bytes.Equal(before, now) {
			d.Replace[path] = before
		}
	}
	for _, name := range current {
		if path := filepath.Join(root, name); !inBase[name] {
			d.Absent = append(d.Absent, path)
		}
	}
	d.Folder = folder
	return d, err
}
