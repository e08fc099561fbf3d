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
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// IsKustomizationFile reports whether Kustomize takes a file of this name for a kustomization.
func IsKustomizationFile(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// Find gives the path of a folder's kustomization.
func Find(files disk.FS, dir string) (string, bool) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		path := filepath.Join(dir, name)
		if !files.IsFile(path) {
			continue
		}
		// Flux's own Kustomization objects get saved under that name too.
		if data, _ := files.Read(path); !fluxKustomization.Match(data) {
			return path, true
		}
	}
	return "", false
}

var fluxKustomization = regexp.MustCompile(`(?m)^apiVersion:\s*["']?kustomize\.toolkit\.fluxcd\.io/`)

// kustomization is a file as Kustomize understands it.
type kustomization struct {
	types.Kustomization
	dir  string
	path string
	// root is the file as it is written, for its lines. It is nil if there is no such YAML.
	root *yaml.Node
}

// readKustomization returns what could be understood even when it also returns a problem.
func readKustomization(files disk.FS, path string) (*kustomization, *problem.Problem) {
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
		invalid = k.decodingProblem(err)
		// A lenient decoder still finds the references, which tell what is not a plain manifest.
		_ = jsonyaml.Unmarshal(text, &k.Kustomization)
	}
	k.FixKustomization()
	foldCommonLabels(&k.Kustomization)
	if faults := k.EnforceFields(); invalid == nil && len(faults) > 0 {
		invalid = problem.At(path, k.root.Line, "Kustomize refuses this file: %s", strings.Join(faults, "; "))
	}
	return k, invalid
}

// namedField matches the two ways in which the decoder names a field.
var namedField = regexp.MustCompile(`unknown field "([^"]+)"|struct field \w+\.(\w+)`)

func (k *kustomization) decodingProblem(err error) *problem.Problem {
	reason := strings.TrimPrefix(err.Error(), "invalid Kustomization: ")
	reason = strings.TrimPrefix(reason, "json: ")
	line := 0
	if match := namedField.FindStringSubmatch(reason); match != nil {
		line = k.lineOfText(match[1] + match[2])
	}
	return problem.At(k.path, line, "Kustomize refuses this file: %s", reason).Fix("correct the field's name or type")
}

// lineOfText finds the first key or value that is text, or a generator's "key=text". It is 0 if none is.
func (k *kustomization) lineOfText(text string) int {
	for node := range tree.Walk(k.root) {
		matches := node.Value == text || strings.HasSuffix(node.Value, "="+text)
		if matches && node.Kind == yaml.ScalarNode {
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
	return lists.Without(paths, "")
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

// deprecatedFields points to those that Kustomize has deprecated but still builds.
type deprecatedFields struct {
	mergePatches *[]types.PatchStrategicMerge
	jsonPatches  *[]types.Patch
	commonLabels *map[string]string
}

//nolint:staticcheck // Users' files still have them.
func deprecatedIn(k *types.Kustomization) deprecatedFields {
	return deprecatedFields{
		mergePatches: &k.PatchesStrategicMerge,
		jsonPatches:  &k.PatchesJson6902,
		commonLabels: &k.CommonLabels,
	}
}

// foldCommonLabels rewrites commonLabels as labels, so that Kustomize prints no warning.
func foldCommonLabels(k *types.Kustomization) {
	if common := deprecatedIn(k).commonLabels; *common != nil {
		k.Labels = append(k.Labels, types.Label{Pairs: *common, IncludeSelectors: true})
		*common = nil
	}
}

// patchFiles lists the paths of patches, and the texts of inline patchesStrategicMerge.
func (k *kustomization) patchFiles() []string {
	deprecated := deprecatedIn(&k.Kustomization)
	var paths []string
	for _, patch := range slices.Concat(k.Patches, *deprecated.jsonPatches) {
		paths = append(paths, patch.Path)
	}
	for _, patch := range *deprecated.mergePatches {
		paths = append(paths, string(patch))
	}
	return paths
}

// plugins lists the entries that configure a plugin, each a path or inline YAML.
func (k *kustomization) plugins() []string {
	return slices.Concat(k.Generators, k.Transformers, k.Validators)
}
