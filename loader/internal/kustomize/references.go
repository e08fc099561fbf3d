package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// References are the local paths that one kustomization names.
type References struct {
	// Component is set if the file is of that kind.
	Component bool
	// Unreadable is set when the file does not parse, so that it may name any
	// of the files around it.
	Unreadable bool
	// Paths are files, and the folders of kustomizations and charts.
	Paths []string
}

// ReadReferences reads the kustomization at path without building it.
func ReadReferences(files disk.FS, path string) References {
	k, failure := readKustomization(files, path)
	names := slices.Concat(k.Resources, k.Components, k.dataFiles(), k.patchFiles())
	charts, _ := k.inflations(files)
	for _, chart := range charts {
		names = append(names, chart.path(), chart.ValuesFile)
		names = append(names, chart.AdditionalValuesFiles...)
	}
	for _, entry := range k.plugins() {
		names = append(names, entry)
		names = append(names, filesOfPlugin(files, k.dir, entry)...)
	}
	references := References{Component: k.Kind == types.ComponentKind, Unreadable: failure != nil && k.root == nil}
	for _, name := range names {
		if name != "" && !isInline(name) {
			references.Paths = append(references.Paths, files.Join(k.dir, name))
		}
	}
	return references
}

// pluginConfigs parses an entry of generators, transformers or validators. It
// gives nothing for a folder, or for what does not parse.
func pluginConfigs(files disk.FS, dir, entry string) []*yaml.Node {
	data := []byte(entry)
	if !isInline(entry) {
		data, _ = files.Read(files.Join(dir, entry))
	}
	documents, _ := tree.Parse(data)
	return documents
}

func filesOfPlugin(files disk.FS, dir, entry string) []string {
	var names []string
	for _, document := range pluginConfigs(files, dir, entry) {
		if config, err := readPlugin(document); err == nil {
			names = append(names, config.files()...)
		}
	}
	return names
}
