package gitops

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/fill"
	"github.com/schedlint/schedlint/loader/internal/trace"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

var notGenerated = finding.Gap{
	Cause:  "only the cluster can generate their Applications",
	Remedy: "pipe the Applications in: argocd appset generate FILE -o yaml | schedlint -",
}

func (r *resolver) applicationSet() {
	for _, field := range r.items(spec("generators")) {
		layers := []trace.Layer{{Document: trace.Part(r.holder, spec("template"))}}
		for kind := range source.Pairs(r.get(field)) {
			if own := field.Key(kind.Value, "template"); r.states(own) {
				layers = append(layers, trace.Layer{Document: trace.Part(r.holder, own)})
			}
		}
		for _, given := range r.generate(r.get(field), field) {
			if err := r.addApplication(layers, given); err != nil {
				r.gap(notGenerated, "its template cannot be filled in: %s", source.Clip(err.Error()))
			}
		}
	}
}

func (r *resolver) addApplication(layers []trace.Layer, given parameters) error {
	template := layers[0].Root()
	for _, layer := range layers[1:] {
		template = tree.Merge(template, withoutEmpty(layer.Root()))
	}
	filled, err := r.filled(cmp.Or(template, tree.Mapping()), given)
	if err != nil {
		return err
	}
	if text := r.get(spec("templatePatch")); text != nil {
		text, err = r.filled(text, given)
		if err != nil {
			return err
		}
		patches, err := tree.Parse([]byte(text.Value))
		if err != nil {
			return err
		}
		for _, patch := range patches {
			if source.TypeOf(patch) == source.Mapping {
				filled, layers = tree.Merge(
					filled,
					patch,
				), append(
					layers[:len(layers):len(layers)],
					trace.TextLayer(r.holder, spec("templatePatch"), patch),
				)
			}
		}
	}
	filled = tree.Merge(
		filled,
		tree.Mapping("apiVersion", "argoproj.io/v1alpha1", "kind", "Application"),
		tree.Under(tree.Text(r.object.Ref.Namespace), "metadata", "namespace"),
	)
	for _, object := range manifest.Read(r.object.Origin.File(), tree.Emit(filled), manifest.Options{Rendered: true}).Objects {
		trace.Merged{
			Result:     filled,
			Layers:     layers,
			Parameters: given.written,
			Shared:     true,
		}.Adopt(
			object,
			r.object.Origin.File(),
		)
		object.Ignores = r.object.Ignores
		object.Assumption = r.object.Assumption
		r.app.Generated = append(r.app.Generated, object)
	}
	return nil
}

// withoutEmpty drops what a generator's template has only because the schema demands it.
func withoutEmpty(node *yaml.Node) *yaml.Node {
	if node.Kind != yaml.MappingNode {
		return node
	}
	kept := tree.Mapping()
	for key, value := range source.Pairs(node) {
		if value.Kind != yaml.ScalarNode || value.Value != "" && source.TypeOf(value) != source.Null {
			kept.Content = append(kept.Content, key, withoutEmpty(value))
		}
	}
	return kept
}

// filled gives a copy in which each string, keys too, is filled in by itself.
func (r *resolver) filled(template *yaml.Node, given parameters) (*yaml.Node, error) {
	copied := yaml.CopyYNode(template)
	var nodes []*yaml.Node
	var texts []string
	for node := range tree.Walk(copied) {
		if node.Kind == yaml.ScalarNode && strings.Contains(node.Value, "{{") {
			nodes = append(nodes, node)
			texts = append(texts, node.Value)
		}
	}
	if r.isOn(spec("goTemplate")) && len(texts) > 0 {
		data, err := jsonyaml.YAMLToJSON(tree.Emit(given.root))
		if err == nil {
			texts, err = r.Fill(
				fill.Request{Texts: texts, Parameters: data, Options: r.texts(spec("goTemplateOptions"))},
			)
		}
		if err != nil {
			return nil, err
		}
	} else {
		flat := given.flat()
		for i, text := range texts {
			texts[i] = fill.Plain(text, flat)
		}
	}
	for i, node := range nodes {
		*node = *tree.Text(texts[i])
	}
	return copied, nil
}
