package tanka

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/jsonnet"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// The files of a project.
const (
	// ProjectFile lists a project's libraries, and marks its top.
	ProjectFile = "jsonnetfile.json"
	// MainFile is where an environment starts.
	MainFile = "main.jsonnet"
	specFile = "spec.json"
	// vendorFolder is where the libraries are downloaded to.
	vendorFolder = "vendor"
)

// ProjectOf gives the top of the project that a folder lies in, or "".
func ProjectOf(files disk.FS, dir string) string {
	for _, marker := range []string{"tkrc.yaml", ProjectFile} {
		for folder := range disk.Upward(dir) {
			if files.Check(folder) != nil {
				break
			}
			if files.IsFile(filepath.Join(folder, marker)) {
				return folder
			}
		}
	}
	return ""
}

// IsVendored reports whether a path lies among downloaded libraries.
func IsVendored(path string) bool {
	return slices.Contains(strings.Split(filepath.ToSlash(path), "/"), vendorFolder)
}

// IsEnvironment reports whether a file is the main one of an environment, which has a spec.json or is inline.
func IsEnvironment(files disk.FS, path string) bool {
	if filepath.Base(path) != MainFile || IsVendored(files.Show(path)) {
		return false
	}
	dir := filepath.Dir(path)
	spec, _ := files.Read(filepath.Join(dir, specFile)) // An inline environment has none.
	code, _ := files.Read(path)                         // Evaluate reports what cannot be read.
	if strings.Contains(source.Text(spec)+source.Text(code), "tanka") {
		return true
	}
	project := ProjectOf(files, dir)
	return project != "" && disk.Within(dir, filepath.Join(project, "environments"))
}

// projectOptions also gives the Environment of spec.json, or nil.
func projectOptions(files disk.FS, dir string) (environment *yaml.Node, _ *jsonnet.Options) {
	const variable = "tanka.dev/environment"
	options := &jsonnet.Options{Built: map[string]string{"tk": `{env: std.extVar("` + variable + `")}`}}
	project := ProjectOf(files, dir)
	if project != "" {
		options.Libraries = []string{
			dir, filepath.Join(project, "lib"), filepath.Join(dir, vendorFolder), filepath.Join(project, vendorFolder),
		}
	}
	data, _ := files.Read(filepath.Join(dir, specFile)) // An inline environment has none.
	roots, _ := tree.Parse(data)                        // The file is also read as a manifest, which reports that.
	if len(roots) == 0 {
		return nil, options
	}
	defaults := tree.Under(tree.Mapping("namespace", "default"), "spec")
	name := tree.Under(tree.Mapping("name", disk.Relative(project, dir)), "metadata")
	environment = tree.Merge(defaults, roots[0], name)
	code, _ := jsonyaml.YAMLToJSON(tree.Emit(environment)) // It has just been parsed.
	options.External = []jsonnet.Variable{{Name: variable, Value: string(code), IsCode: true}}
	return environment, options
}

// isDownloaded reports whether an import that was not found is likely one of the project's libraries.
func isDownloaded(files disk.FS, dir, name string) bool {
	project := ProjectOf(files, dir)
	if project == "" || strings.HasPrefix(name, ".") {
		return false
	}
	host, _, hasSlash := strings.Cut(name, "/")
	return hasSlash && strings.Contains(host, ".") || !files.IsDir(filepath.Join(project, vendorFolder))
}
