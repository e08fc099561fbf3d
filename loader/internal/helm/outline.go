package helm

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
)

// IsChart reports whether dir is a chart's folder.
func IsChart(files disk.FS, dir string) bool { return files.IsFile(filepath.Join(dir, ChartFile)) }

// Outline is what a chart's folder says of itself, before it is loaded.
type Outline struct {
	LocalChart
	// Local holds the folders that it names with file://, and Remote the names of
	// its other dependencies.
	Local, Remote []string
}

// ReadOutline reads a chart's metadata. It passes over a file that does not parse, which rendering reports.
func ReadOutline(files disk.FS, dir string) Outline {
	outline := Outline{LocalChart: LocalChart{Path: dir}}
	for _, name := range []string{ChartFile, requirementsFile} {
		metadata, err := readMetadata(files, filepath.Join(dir, name))
		if err != nil {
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

func readMetadata(files disk.FS, path string) (metadata chart.Metadata, err error) {
	data, _ := files.Read(path) // A file that is absent says nothing.
	data, err = singleDocument(data)
	if err != nil {
		return metadata, err
	}
	err = jsonyaml.Unmarshal(data, &metadata)
	return metadata, err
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
	loaded, err := new(ChartCache).newReader(files, Request{}).read(files, path)
	if err != nil {
		return nil
	}
	if file := rawFile(loaded, name); file != nil {
		return file.Data
	}
	return nil
}
