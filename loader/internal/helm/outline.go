package helm

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
)

// IsChart reports whether dir is a chart's folder.
func IsChart(files disk.FS, dir string) bool { return files.IsFile(filepath.Join(dir, ChartFile)) }

// Outline is what a chart's folder says of itself, before it is loaded.
type Outline struct {
	Sibling
	// Local holds the folders that it names with file://, and Remote the names of
	// its other dependencies.
	Local, Remote []string
}

// ReadOutline leaves out what does not parse, which rendering reports.
func ReadOutline(files disk.FS, dir string) Outline {
	outline := Outline{Sibling: Sibling{Path: dir}}
	for _, name := range []string{ChartFile, requirementsFile} {
		data, _ := files.Read(filepath.Join(dir, name))
		var metadata chart.Metadata
		if data, err := singleDocument(data); err != nil || yaml.Unmarshal(data, &metadata) != nil {
			continue
		}
		outline.Name = cmp.Or(outline.Name, metadata.Name)
		outline.Version = cmp.Or(outline.Version, metadata.Version)
		for _, dependency := range metadata.Dependencies {
			if path, ok := localDependency(files, dir, dependency); ok {
				outline.Local = append(outline.Local, path)
			} else if isRemote(dependency) {
				outline.Remote = append(outline.Remote, dependency.Name)
			}
		}
	}
	return outline
}

// Variants lists the further values files that lie beside a chart.
func Variants(files disk.FS, dir string) []string {
	var variants []string
	for _, pattern := range []string{"ci/*-values.{yaml,yml}", "values{-,.}*.{yaml,yml}", "values/*.{yaml,yml}"} {
		variants = append(variants, files.Glob(dir, pattern)...)
	}
	return slices.DeleteFunc(variants, func(path string) bool {
		// A link may lead to the defaults, and a schema may be written in YAML.
		return path == filepath.Join(dir, ValuesFile) || strings.HasPrefix(filepath.Base(path), "values.schema.")
	})
}

// ReadFile gives a file of a chart's folder or archive, or nil.
func ReadFile(files disk.FS, path, name string) []byte {
	reader := chartReader{Library: &Library{}, files: files}
	reader.open(files)
	if read, err := reader.read(path); err == nil && rawFile(read, name) != nil {
		return rawFile(read, name).Data
	}
	return nil
}
