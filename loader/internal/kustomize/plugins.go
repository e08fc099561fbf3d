package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// addPlugins stages the configurations of generators, transformers and validators.
func (s *stage) addPlugins(k *kustomization) error {
	for _, entries := range [][]string{k.Generators, k.Transformers, k.Validators} {
		for i, entry := range entries {
			documents, err := s.pluginDocuments(k, entry)
			if err != nil {
				return err
			}
			var text []byte
			for _, document := range documents {
				config, err := s.screenPlugin(k, entry, document)
				if err != nil {
					return err
				}
				text = append(append(append(text, "---\n"...), config...), '\n')
			}
			entries[i] = s.put(k, text, k.lineOfText(entry))
		}
	}
	return nil
}

func (s *stage) pluginDocuments(k *kustomization, entry string) ([]*yaml.Node, error) {
	if isInline(entry) {
		documents, err := tree.Parse([]byte(entry))
		if err != nil {
			return nil, problem.At(k.path, k.lineOfText(entry), "this inline plugin does not parse: %v", err)
		}
		return documents, nil
	}
	path, err := s.resolve(k, entry)
	if err != nil {
		return nil, err
	}
	if !s.files.IsDir(path) {
		return s.parseFile(path)
	}
	// Only the built folder tells what its configurations name.
	if _, err := s.addFolder(k, entry, path, ""); err != nil {
		return nil, err
	}
	built, err := s.run(path)
	if err != nil {
		return nil, problem.At(k.path, k.lineOfText(entry), "Kustomize cannot build %s: %s", entry, cause(err))
	}
	var documents []*yaml.Node
	for _, resource := range built.Resources() {
		takeStamps(resource.YNode())
		documents = append(documents, resource.YNode())
	}
	return documents, nil
}

func (s *stage) screenPlugin(k *kustomization, entry string, document *yaml.Node) ([]byte, error) {
	config, err := readPlugin(document)
	if err != nil {
		return nil, problem.At(k.path, k.lineOfText(entry), "this entry is not the configuration of a plugin")
	}
	if !config.isBuiltin() {
		return nil, k.offline(
			s.files,
			entry,
			"the plugin %s is another program, and schedlint starts none",
			source.GetString(document, "kind"),
		)
	}
	// Most of what might be a path is that of a field, which need not exist as a file.
	return s.localize(k, config.text(), slices.DeleteFunc(config.files(), func(reference string) bool {
		path := s.files.Join(k.dir, reference)
		return !IsRemote(reference) && (!s.files.IsFile(path) || !s.request.Helm.Remotes.Escapes(k.dir, path))
	}))
}
