package helmfile

import (
	"cmp"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// addPatches writes what helmfile does to a rendered release as a part of a kustomization.
func (r *release) addPatches() error {
	documents := map[string][]*yaml.Node{}
	for _, key := range []string{"strategicMergePatches", "jsonPatches", "transformers"} {
		for _, entry := range source.Elements(r.get(key)) {
			file, err := r.readEntry(entry, false)
			if err != nil {
				return err
			}
			r.result.Doubt = cmp.Or(r.result.Doubt, file.doubt)
			documents[key] = append(documents[key], file.roots...)
		}
	}
	patches := tree.List()
	for _, patch := range documents["strategicMergePatches"] {
		patches.Content = append(patches.Content, tree.Under(patch, "patch"))
	}
	// These have a target and a patch, as those of a kustomization do.
	patches.Content = append(patches.Content, documents["jsonPatches"]...)
	namespace := r.get("forceNamespace")
	if len(patches.Content)+len(documents["transformers"]) == 0 && namespace == nil {
		return nil
	}
	kustomization := mergeValues(
		tree.Under(patches, "patches"),
		tree.Under(tree.List(documents["transformers"]...), "transformers"),
		tree.Under(namespace, "namespace"),
	)
	kustomization.Line = r.spec.Line
	r.result.Patches = new(r.TextOf(kustomization))
	return nil
}
