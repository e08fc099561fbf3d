package disk

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk/atomicfile"
)

// Projects gives the folders that a run on some paths is confined to by default: the git
// work tree of each or, outside git, the folder that holds it and the working folder.
func Projects(paths ...string) []string {
	working := atomicfile.Target(".")
	var projects []string
	for _, path := range paths {
		if top := WorkTreeOf(path); top != "" {
			projects = append(projects, top)
		} else {
			projects = append(projects, outsideGit(working, path)...)
		}
	}
	if len(projects) == 0 {
		return []string{cmp.Or(WorkTreeOf("."), working)}
	}
	slices.Sort(projects)
	return slices.Compact(projects)
}

func outsideGit(working, path string) []string {
	files := FS{}
	target := atomicfile.Target(path)
	if slices.Contains(foldersAlong(path), working) {
		return []string{working}
	}
	if !files.IsDir(target) && !files.IsFile(target) {
		return nil
	}
	// The folder that both share must not open the home folder, nor a repository's surroundings.
	for above := range Upward(working) {
		if Within(target, above) && !holdsHome(above) && WorkTreeOf(working) == "" {
			return []string{above}
		}
	}
	if files.IsDir(target) {
		return []string{target}
	}
	if folder := filepath.Dir(target); !holdsHome(folder) && !Within(working, folder) {
		return []string{folder}
	}
	return nil
}

func holdsHome(dir string) bool {
	home, err := os.UserHomeDir()
	return dir == filepath.Dir(dir) || err == nil && Within(atomicfile.Target(home), dir)
}

// WorkTreeOf finds the innermost git work tree on the way to a path, or "". A link that
// leads out of a work tree ends the way, since the repository decides where it leads.
func WorkTreeOf(path string) (top string) {
	for _, folder := range foldersAlong(path) {
		if top != "" && !Within(folder, top) {
			break
		}
		if found, ok := (FS{}).Repository(folder); ok {
			top = found
		}
	}
	return top
}

// foldersAlong follows a path from the top of the disk, and gives where each step leads.
func foldersAlong(path string) (folders []string) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(atomicfile.Target("."), path)
	}
	for step := range Upward(filepath.Clean(path)) {
		folders = append(folders, atomicfile.Target(step))
	}
	slices.Reverse(folders)
	return folders
}
