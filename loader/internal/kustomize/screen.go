package kustomize

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// remote matches all that Kustomize would fetch or clone, and the addresses of
// other hosts that its older releases took.
var remote = regexp.MustCompile(`(?i)^(git::|https?:|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@|github\.com[/:]|[a-z0-9-]+(\.[a-z0-9-]+)+/.*(//|\?ref=|\.git))`)

// IsRemote reports whether a reference names something beyond this machine's files.
func IsRemote(reference string) bool { return remote.MatchString(reference) }

// credentials matches the user and password of an address, and its query.
var credentials = regexp.MustCompile(`(//)[^/@]*@|\?.*`)

// resolve screens a reference, and gives the path of what it names.
func (k *kustomization) resolve(files disk.FS, reference string) (string, error) {
	path := files.Join(k.dir, reference)
	isLocalFile := files.IsFile(path) && !strings.Contains(reference, ":")
	switch {
	case IsRemote(reference) && !isLocalFile:
		return "", k.offline(files, reference, "%s is remote, and schedlint never uses the network", credentials.ReplaceAllString(reference, "$1"))
	case reference == "" || !files.IsFile(path) && !files.IsDir(path):
		return "", problem.At(k.path, k.lineOfText(reference), "the kustomization names %q, but there is no such file or folder", reference).
			Fix("correct the path, which starts at the kustomization's folder")
	}
	return path, nil
}

// offline refuses something that only Kustomize itself can do.
func (k *kustomization) offline(files disk.FS, text, format string, args ...any) *problem.Problem {
	return problem.At(k.path, k.lineOfText(text), format, args...).
		Fix("pipe the result in: kustomize build %s | schedlint -", files.Show(k.dir))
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
	return p["apiVersion"] == "builtin" && kind != "HelmChartInflationGenerator" && !strings.HasSuffix(kind, "List")
}

func (p plugin) text() []byte {
	text, _ := json.Marshal(p) // It was decoded from JSON.
	return text
}

// files lists every string that a built-in plugin might load. Some are paths
// of fields, not of files.
func (p plugin) files() []string { return loadable(map[string]any(p), false) }

func loadable(value any, wanted bool) []string {
	var found []string
	switch value := value.(type) {
	case string:
		if wanted {
			found = append(found, value, withoutKey(value))
		}
	case []any:
		for _, item := range value {
			found = append(found, loadable(item, wanted)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, loadable(value[key], isFileKey(key))...)
		}
	}
	return found
}

// isFileKey ignores case, as Kustomize's decoder does.
func isFileKey(key string) bool {
	return slices.ContainsFunc([]string{"path", "paths", "files", "env", "envs", "targetFilePath"},
		func(name string) bool { return strings.EqualFold(name, key) })
}
