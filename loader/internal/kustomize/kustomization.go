package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// IsFileName reports whether Kustomize takes a file of this name for its own.
func IsFileName(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// Find gives the path of a folder's kustomization.
func Find(files disk.FS, dir string) (string, bool) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		path := filepath.Join(dir, name)
		if !files.IsFile(path) {
			continue
		}
		// Flux's objects and ordinary manifests get saved under that name too.
		if data, _ := files.Read(path); !isManifest(data) {
			return path, true
		}
	}
	return "", false
}

var fluxKustomization = regexp.MustCompile(`(?m)^apiVersion:\s*["']?kustomize\.toolkit\.fluxcd\.io/`)

func isManifest(data []byte) bool { return fluxKustomization.Match(data) }

// kustomization is a file as Kustomize understands it, with its lines.
type kustomization struct {
	types.Kustomization
	dir  string
	path string
	root *yaml.Node
}

// read returns what could be understood even when it also returns a problem.
func read(files disk.FS, path string) (*kustomization, *problem.Problem) {
	k := &kustomization{dir: filepath.Dir(path), path: path}
	data, err := files.Read(path)
	if err != nil {
		return k, problem.At(path, 0, "cannot read this kustomization: %v", err)
	}
	documents, err := tree.Parse(data)
	if err != nil {
		return k, problem.Syntax(path, err)
	}
	if len(documents) == 0 {
		return k, nil
	}
	k.root = documents[0]
	text := tree.Emit(k.root)
	var invalid *problem.Problem
	if err := k.Unmarshal(text); err != nil {
		invalid = k.invalid(err)
		_ = jsonyaml.Unmarshal(text, &k.Kustomization) // Its references still tell which files are not manifests.
	}
	k.FixKustomization()
	foldCommonLabels(&k.Kustomization)
	if faults := k.EnforceFields(); invalid == nil && len(faults) > 0 {
		invalid = problem.At(path, k.root.Line, "Kustomize refuses this file: %s", strings.Join(faults, "; "))
	}
	return k, invalid
}

var namedField = regexp.MustCompile(`unknown field "([^"]+)"|struct field \w+\.(\w+)`)

func (k *kustomization) invalid(err error) *problem.Problem {
	reason := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "invalid Kustomization: "), "json: ")
	line := 0
	if match := namedField.FindStringSubmatch(reason); match != nil {
		line = k.lineOfText(match[1] + match[2])
	}
	return problem.At(k.path, line, "Kustomize refuses this file: %s", reason).Fix("correct the field's name or type")
}

// lineOfText finds the first key or value that is, or ends as, text.
func (k *kustomization) lineOfText(text string) int {
	for node := range tree.Walk(k.root) {
		if node.Kind == yaml.ScalarNode && (node.Value == text || strings.HasSuffix(node.Value, "="+text)) {
			return node.Line
		}
	}
	return 0
}

func (k *kustomization) lineOfField(field source.Field) int {
	key, value, depth := tree.Find(k.root, field)
	if depth == 0 {
		return 0
	}
	return tree.Start(key, value).Line
}

// dataFiles lists the references that Kustomize reads as they are.
func (k *kustomization) dataFiles() []string {
	paths := slices.Concat(k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, replacement := range k.Replacements {
		paths = append(paths, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		paths = append(paths, generatorFiles(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		paths = append(paths, generatorFiles(generator.KvPairSources)...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func generatorFiles(sources types.KvPairSources) []string {
	paths := slices.Clone(sources.EnvSources)
	for _, entry := range sources.FileSources {
		paths = append(paths, withoutKey(entry))
	}
	return paths
}

// withoutKey gives the path of a generator's "key=path".
func withoutKey(entry string) string {
	if _, path, hasKey := strings.Cut(entry, "="); hasKey && !IsRemote(entry) {
		return path
	}
	return entry
}

// isInline tells YAML from a path, in the fields that take either.
func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{")
}

// legacy points to the fields that Kustomize has deprecated but still builds.
type legacy struct {
	mergePatches *[]types.PatchStrategicMerge
	jsonPatches  *[]types.Patch
	labels       *map[string]string
}

func legacyOf(k *types.Kustomization) legacy {
	return legacy{
		&k.PatchesStrategicMerge,
		&k.PatchesJson6902,
		&k.CommonLabels,
	} //nolint:staticcheck // Users' files still have them.
}

// foldCommonLabels says the same with labels, of which Kustomize prints no warning.
func foldCommonLabels(k *types.Kustomization) {
	if common := legacyOf(k).labels; *common != nil {
		k.Labels = append(k.Labels, types.Label{Pairs: *common, IncludeSelectors: true})
		*common = nil
	}
}

// patchFiles lists the paths of patches, and the texts of old inline ones.
func (k *kustomization) patchFiles() []string {
	old := legacyOf(&k.Kustomization)
	var paths []string
	for _, patch := range slices.Concat(k.Patches, *old.jsonPatches) {
		paths = append(paths, patch.Path)
	}
	for _, patch := range *old.mergePatches {
		paths = append(paths, string(patch))
	}
	return paths
}
