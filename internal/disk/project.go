package disk

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk/atomicfile"
)

// ConfineToProjects is the default confinement of a run on some paths. It has the git work tree of
// each path or, outside git, a folder that holds it.
func (d Dir) ConfineToProjects(paths ...string) Confinement {
	var projects []string
	for _, path := range paths {
		if project := d.projectOf(path); project != "" {
			projects = append(projects, project)
		}
	}
	if len(projects) == 0 {
		projects = []string{d.projectOf(".")}
	}
	slices.Sort(projects)
	return Confinement{Dir: d, Roots: slices.Compact(projects)}
}

// projectOf is empty for a path outside git that does not exist, or whose folder holds too much.
func (d Dir) projectOf(path string) string {
	if top := d.WorkTreeOf(path); top != "" {
		return top
	}
	working := d.Target(".")
	if slices.Contains(d.foldersAlong(path), working) {
		return working
	}
	target := d.Target(path)
	if !d.IsDir(target) && !d.IsFile(target) {
		return ""
	}
	// The folder that the path shares with the working folder serves, unless that would open the
	// home folder, or the surroundings of a repository.
	if d.WorkTreeOf(working) == "" {
		for above := range Upward(working) {
			if Within(target, above) && !d.holdsHome(above) {
				return above
			}
		}
	}
	if d.IsDir(target) {
		return target
	}
	if folder := filepath.Dir(target); !d.holdsHome(folder) && !Within(working, folder) {
		return folder
	}
	return ""
}

func (d Dir) holdsHome(folder string) bool {
	if isWholeDisk := folder == filepath.Dir(folder); isWholeDisk {
		return true
	}
	home, err := os.UserHomeDir()
	return err == nil && Within(d.Target(home), folder)
}

// WorkTreeOf finds the innermost git work tree on the way to a path, or "". A link that
// leads out of a work tree ends the way, since the repository decides where it leads.
func (d Dir) WorkTreeOf(path string) (top string) {
	for _, folder := range d.foldersAlong(path) {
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
func (d Dir) foldersAlong(path string) (folders []string) {
	for step := range Upward(filepath.Clean(d.Path(path))) {
		folders = append(folders, atomicfile.Target(step))
	}
	slices.Reverse(folders)
	return folders
}
