package base

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
)

// ofFolder compares the work tree with an older copy of it.
func ofFolder(files disk.FS, folder string, paths []string) (Difference, error) {
	root, err := originalOf(files, folder, paths)
	if err != nil {
		return Difference{}, err
	}
	if disk.Within(root, folder) {
		return Difference{}, errors.New("this folder holds what is checked; name an older copy of it")
	}
	isTracked := noneTracked
	if top, found := files.Repository(root); found {
		tracked := disk.Tracked(top)
		isTracked = func(name string) bool { return tracked(filepath.Join(root, name)) }
	}
	old, err := workFiles(folder, isTracked)
	if err != nil {
		return Difference{}, err
	}

	d := Difference{Replace: map[string][]byte{}, Folder: folder}
	inBase := map[string]bool{}
	for _, name := range old {
		inBase[name] = true
		oldPath := filepath.Join(folder, name)
		if !files.IsFile(oldPath) {
			continue
		}
		before, err := files.Confinement.ReadFile(oldPath)
		if err != nil {
			return d, fmt.Errorf("%s: %w", name, err)
		}
		path := filepath.Join(root, name)
		if now, err := files.Read(path); err != nil || !bytes.Equal(before, now) {
			d.Replace[path] = before
		}
	}
	current, err := workFiles(root, isTracked)
	for _, name := range current {
		if !inBase[name] {
			d.Absent = append(d.Absent, filepath.Join(root, name))
		}
	}
	return d, err
}

// originalOf tells what a folder is an older copy of. That is the working folder, unless a single
// folder is checked and the copy is more like that one.
func originalOf(files disk.FS, folder string, paths []string) (string, error) {
	if len(paths) != 1 || !files.IsDir(files.Abs(paths[0])) {
		return files.Base, nil
	}
	checked := files.Abs(paths[0])
	hasCopyOfChecked := disk.Within(checked, files.Base) && files.IsDir(filepath.Join(folder, files.Show(checked)))
	if !hasCopyOfChecked {
		return checked, nil
	}
	old, err := workFiles(folder, noneTracked)
	inCommonWith := func(dir string) int {
		return len(lists.Filter(old, func(name string) bool { return files.Exists(filepath.Join(dir, name)) }))
	}
	if inCommonWith(checked) > inCommonWith(files.Base) {
		return checked, err
	}
	return files.Base, err
}
