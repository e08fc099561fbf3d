package discover

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// Listing is what lies in some folders, before it is known what includes what.
type Listing struct {
	Charts []string
	// Kustomizations are folders.
	Kustomizations []string
	Files          []string
	Projects       []string
	Problems       []*problem.Problem
}

// isToolFolder reports whether a folder holds a tool's state or downloads.
// Other hidden folders are searched: teams keep manifests in .k8s and .helm.
func isToolFolder(name string) bool {
	return slices.Contains(
		[]string{
			".git",
			".hg",
			".svn",
			".jj",
			".terraform",
			".terragrunt-cache",
			".venv",
			".tox",
			".cache",
			".direnv",
			"node_modules",
		},
		name,
	)
}

// isChartPart reports whether a chart's subfolder holds only the chart's own files.
func isChartPart(name string) bool {
	return slices.Contains([]string{"templates", "charts", "crds", "files", "ci", "tests"}, name)
}

func isManifestName(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

// JsonnetProject is the file at the top of one.
const JsonnetProject = "jsonnetfile.json"

var helmfileReleases = regexp.MustCompile(`(?m)^(releases|helmfiles):`)

// isProject reports whether a file is that of a Jsonnet project, or a helmfile.
func (f *Finder) isProject(path string) bool {
	name := filepath.Base(path)
	dir := filepath.Dir(path)
	if name == JsonnetProject {
		return !strings.Contains(filepath.ToSlash(dir), "/vendor/")
	}
	if !isManifestName(strings.TrimSuffix(name, ".gotmpl")) ||
		!strings.Contains(filepath.Base(dir)+"/"+name, "helmfile") {
		return false
	}
	data, _ := f.files.Read(path) // It is then reported as any other file.
	return helmfileReleases.MatchString(source.Text(data))
}

type walker struct {
	*Finder
	root    string
	visited map[string]bool
	listing *Listing
}

// List searches a folder, but for what is excluded or ignored by git.
// As in git, no pattern ignores a file that is tracked.
func (f *Finder) List(root string) Listing {
	var listing Listing
	walker{f, root, map[string]bool{}, &listing}.walk(root, ignoresAbove(f.files, root), false)
	return listing
}

func (w walker) walk(dir string, ignored ignores, inChart bool) {
	if w.visited[dir] {
		return
	}
	w.visited[dir] = true
	entries, err := w.files.ReadDir(dir)
	if err != nil {
		w.listing.Problems = append(w.listing.Problems, problem.At(dir, 0, "cannot list this folder: %v", err))
		return
	}
	has := func(is func(string) bool) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return is(entry.Name()) })
	}
	if has(func(name string) bool { return name == ignoreFile }) {
		ignored = ignored.with(w.files, dir, filepath.Join(dir, ignoreFile))
	}
	isChart := has(func(name string) bool { return name == helm.ChartFile }) && helm.IsChart(w.files, dir)
	own := ""
	if isChart {
		w.addUnit(&w.listing.Charts, dir, filepath.Join(dir, helm.ChartFile))
	} else if has(kustomize.IsFileName) {
		own, _ = kustomize.Find(w.files, dir)
		w.addUnit(&w.listing.Kustomizations, dir, own)
	}
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); path != own && (!isChart || !isChartPart(entry.Name())) {
			w.visit(path, entry, ignored, inChart || isChart)
		}
	}
}

func (w walker) addUnit(list *[]string, dir, file string) {
	if file != "" && !w.Excluded(file) {
		*list = append(*list, dir)
	}
}

// visit passes over pipes, devices and links that lead nowhere.
func (w walker) visit(path string, entry fs.DirEntry, ignored ignores, inChart bool) {
	target := path
	isDir := entry.IsDir()
	isFile := entry.Type().IsRegular()
	if entry.Type()&fs.ModeSymlink != 0 {
		target = w.files.Real(path)
		isDir, isFile = w.files.IsDir(target), w.files.IsFile(target)
		if isDir && (disk.Within(w.root, target) || disk.Within(target, w.root)) {
			return // It leads back up, or to a folder that has its own turn.
		}
	}
	isProject := isFile && w.isProject(path)
	wanted := isDir && !isToolFolder(entry.Name()) && target != w.cache ||
		isFile && !inChart && isManifestName(entry.Name()) ||
		isProject
	switch {
	case !wanted || w.matches(path) || ignored.match(path, isDir) && !w.isTracked(path):
	case target != path && w.files.Fence.Check(target) != nil:
		w.listing.Problems = append(
			w.listing.Problems,
			problem.At(
				path,
				0,
				"cannot follow this link: %v",
				errors.Unwrap(w.files.Fence.Check(target)),
			).Fix(
				"remove the link, or exclude it",
			),
		)
	case isProject:
		w.listing.Projects = append(w.listing.Projects, target)
	case isDir:
		w.walk(target, ignored, inChart)
	default:
		w.listing.Files = append(w.listing.Files, target)
	}
}
