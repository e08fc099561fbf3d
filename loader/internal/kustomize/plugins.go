package kustomize

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// addPlugins stages the configurations of generators, transformers and validators.
func (s *stage) addPlugins(k *kustomization) error {
	for _, entries := range [][]string{k.Generators, k.Transformers, k.Validators} {
		for i, entry := range entries {
			name, err := s.addPluginEntry(k, entry)
			if err != nil {
				return err
			}
			entries[i] = name
		}
	}
	return nil
}

func (s *stage) addPluginEntry(k *kustomization, entry string) (string, error) {
	documents, err := s.pluginDocuments(k, entry)
	if err != nil {
		return "", err
	}
	var text []byte
	for _, document := range documents {
		config, err := s.screenPlugin(k, entry, document)
		if err != nil {
			return "", err
		}
		text = fmt.Appendf(text, "---\n%s\n", config)
	}
	return s.stageFile(k, text, k.lineOfText(entry)), nil
}

// pluginDocuments gives the configurations of an entry, which is inline YAML, a file or a folder to build.
func (s *stage) pluginDocuments(k *kustomization, entry string) ([]*yaml.Node, error) {
	if isInline(entry) {
		documents, err := tree.Parse([]byte(entry))
		if err != nil {
			return nil, k.at(entry).problem("this inline plugin does not parse: %v", err)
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
		return nil, k.at(entry).problem("Kustomize cannot build %s: %s", entry, briefCause(err))
	}
	var documents []*yaml.Node
	for _, resource := range built.Resources() {
		takeStamps(resource.YNode())
		documents = append(documents, resource.YNode())
	}
	return documents, nil
}

// screenPlugin gives the text of a configuration that is safe to hand to Kustomize.
func (s *stage) screenPlugin(k *kustomization, entry string, document *yaml.Node) ([]byte, error) {
	config, err := readPlugin(document)
	if err != nil {
		return nil, k.at(entry).problem("this entry is not the configuration of a plugin")
	}
	if !config.isBuiltin() {
		kind := source.GetString(document, "kind")
		return nil, k.at(entry).problem("the plugin %s is another program, and schedlint starts none", kind).
			Fix("pipe the result in: kustomize build %s | schedlint -", s.files.Show(k.dir))
	}
	// Most of what might be a path is that of a field, which need not exist as a file.
	needsScreening := func(reference string) bool {
		if IsRemote(reference) {
			return true
		}
		path := s.files.Join(k.dir, reference)
		return s.files.IsFile(path) && s.request.Helm.Remotes.Escapes(k.dir, path)
	}
	return s.localize(k, config.text(), lists.Filter(config.files(), needsScreening))
}

// plugin is the configuration of a generator, a transformer or a validator.
// Kustomize is handed this very value, so it sees nothing that was not screened.
type plugin map[string]any

func readPlugin(document *yaml.Node) (plugin, error) {
	var config plugin
	err := jsonyaml.Unmarshal(tree.Emit(document), &config)
	return config, err
}

// isBuiltin reports whether the plugin runs without starting a program.
func (p plugin) isBuiltin() bool {
	kind, _ := p["kind"].(string)
	return p["apiVersion"] == "builtin" && kind != inflationKind && !strings.HasSuffix(kind, "List")
}

func (p plugin) text() []byte {
	text, _ := json.Marshal(p) // It was decoded from JSON.
	return text
}

// files lists every string that a built-in plugin might load. Some are paths
// of fields, not of files.
func (p plugin) files() []string { return underFileKeys(map[string]any(p), false) }

// underFileKeys lists the strings in a value whose nearest key is one of fileKeys.
func underFileKeys(value any, hasFileKey bool) []string {
	var found []string
	switch value := value.(type) {
	case string:
		if hasFileKey {
			found = append(found, value, withoutKey(value))
		}
	case []any:
		for _, item := range value {
			found = append(found, underFileKeys(item, hasFileKey)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, underFileKeys(value[key], isFileKey(key))...)
		}
	}
	return found
}

// fileKeys are those under which a built-in plugin takes the path of a file.
var fileKeys = []string{"path", "paths", "files", "env", "envs", "targetFilePath"}

// isFileKey ignores case, as Kustomize's decoder does.
func isFileKey(key string) bool {
	return slices.ContainsFunc(fileKeys, func(name string) bool { return strings.EqualFold(name, key) })
}
