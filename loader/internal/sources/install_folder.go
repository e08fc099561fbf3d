package sources

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// installFolder is for a release whose chart is an overlay, or a folder of manifests.
func (i installer) installFolder() *Part {
	b := i.build()
	request := i.overlayRequest(&b)
	if _, isOverlay := kustomize.Find(b.files, request.Dir); !isOverlay {
		return i.buildFolder(request, b)
	}
	// The values of an overlay are settings for Kustomize.
	settings := tree.Mapping()
	for _, layer := range i.Values {
		roots, _ := tree.Parse(layer.YAML) // They parsed when the plan was made.
		for _, key := range []string{"namespace", "namePrefix", "nameSuffix", "images"} {
			settings = tree.Merge(settings, tree.Under(source.Get(tree.Merge(nil, roots...), key), key))
		}
	}
	if i.Namespace != "" {
		settings = tree.Merge(settings, tree.Mapping("namespace", i.Namespace))
	}
	request.Additions = slices.Insert(request.Additions, 0, kustomize.Addition{YAML: tree.Emit(settings)})
	return i.buildOverlay(request, b)
}

// overlayRequest lays the release's patches over its files, and tells the build where those are written.
func (i installer) overlayRequest(b *build) kustomize.Request {
	request := kustomize.Request{Dir: i.Chart.Path, FileToBlame: i.At.Path, Helm: i.chartSettings()}
	if i.Patches == nil {
		return request
	}
	b.holder = i.document(*i.Patches)
	// A kustomization has its patches and transformers as texts.
	root := yaml.CopyYNode(b.holder.Root())
	nested := source.Elements(source.Get(root, "transformers"))
	for _, entry := range source.Elements(source.Get(root, "patches")) {
		nested = append(nested, source.Get(entry, "patch"))
	}
	for _, node := range nested {
		if node != nil {
			*node = *tree.Text(string(tree.Emit(node)))
		}
	}
	request.Additions = []kustomize.Addition{{YAML: tree.Emit(root)}}
	return request
}
