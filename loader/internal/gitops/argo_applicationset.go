package gitops

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/fill"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/trace"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// ApplicationSet generates the Applications of an ApplicationSet of Argo CD.
func ApplicationSet(object *manifest.Object, context Context) App {
	r := newResolver(object, context)
	for _, field := range r.items(spec("generators")) {
		// A generator may have a template of its own, which is laid over that of the set.
		layers := []trace.Layer{{Document: trace.Part(r.holder, spec("template"))}}
		for kind := range source.Pairs(r.get(field)) {
			if own := field.Key(kind.Value, "template"); r.hasSettings(own) {
				layers = append(layers, trace.Layer{Document: trace.Part(r.holder, own)})
			}
		}
		for _, given := range r.generate(r.get(field), field) {
			if err := r.addApplication(layers, given); err != nil {
				r.gap(notGenerated, "its template cannot be filled in: %s", source.Clip(err.Error()))
			}
		}
	}
	return r.app
}

// addApplication fills in the layers of a template with one set of parameters.
func (r *resolver) addApplication(layers []trace.Layer, given parameters) error {
	template := layers[0].Root()
	for _, layer := range layers[1:] {
		template = tree.Merge(template, withoutEmpty(layer.Root()))
	}
	application, err := r.filled(cmp.Or(template, tree.Mapping()), given)
	if err != nil {
		return err
	}
	patches, err := r.templatePatches(given)
	if err != nil {
		return err
	}
	for _, patch := range patches {
		application = tree.Merge(application, patch)
		layers = append(slices.Clip(layers), trace.TextLayer(r.holder, spec("templatePatch"), patch))
	}
	kind := tree.Mapping("apiVersion", "argoproj.io/v1alpha1", "kind", "Application")
	namespace := tree.Under(tree.Text(r.object.Ref.Namespace), "metadata", "namespace")
	application = tree.Merge(application, kind, namespace)

	file := r.object.Origin.File()
	origin := trace.Merged{Result: application, Layers: layers, Parameters: given.written, Shared: true}
	for _, object := range manifest.Read(file, tree.Emit(application), manifest.Options{Rendered: true}).Objects {
		origin.SetOrigin(object, file)
		object.Ignores = r.object.Ignores
		object.Assumption = r.object.Assumption
		r.app.Generated = append(r.app.Generated, object)
	}
	return nil
}

// templatePatches fills in the set's templatePatch, and parses it.
func (r *resolver) templatePatches(given parameters) ([]*yaml.Node, error) {
	template := r.get(spec("templatePatch"))
	if template == nil {
		return nil, nil
	}
	text, err := r.filled(template, given)
	if err != nil {
		return nil, err
	}
	documents, err := tree.Parse([]byte(text.Value))
	isMapping := func(document *yaml.Node) bool { return source.TypeOf(document) == source.Mapping }
	return lists.Filter(documents, isMapping), err
}

// withoutEmpty drops what a generator's template has only because the schema demands it.
func withoutEmpty(node *yaml.Node) *yaml.Node {
	if node.Kind != yaml.MappingNode {
		return node
	}
	kept := tree.Mapping()
	for key, value := range source.Pairs(node) {
		if value.Kind != yaml.ScalarNode || !isEmpty(value) {
			kept.Content = append(kept.Content, key, withoutEmpty(value))
		}
	}
	return kept
}

// filled gives a copy of a template in which each string, keys too, is filled in by itself.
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
	texts, err := r.fillTexts(texts, given)
	if err != nil {
		return nil, err
	}
	for i, node := range nodes {
		*node = *tree.Text(texts[i])
	}
	return copied, nil
}

func (r *resolver) fillTexts(texts []string, given parameters) (filled []string, err error) {
	if len(texts) == 0 {
		return nil, nil
	}
	if !r.isOn(spec("goTemplate")) {
		flat := given.flat()
		for _, text := range texts {
			filled = append(filled, fill.Placeholders(text, flat))
		}
		return filled, nil
	}
	data, err := jsonyaml.YAMLToJSON(tree.Emit(given.root))
	if err != nil {
		return nil, err
	}
	task := fillTask{Request: fill.Request{Texts: texts, Parameters: data, Options: r.texts(spec("goTemplateOptions"))}}
	result := r.Runner.Run(render.Job{Files: r.Files.FS, Task: task})
	if result.Problem != nil {
		return nil, result.Problem
	}
	return result.Output.([]string), nil
}

// fillTask runs Go templates under the limits of a renderer, because they can loop.
type fillTask struct{ Request fill.Request }

func init() { render.Register(fillTask{}, []string{}) }

func (t fillTask) Run(disk.FS, render.ChartRenderer) (render.Result, error) {
	filled, err := fill.GoTemplates(t.Request)
	return render.Result{Output: filled}, err
}

// Describe names no file, as the failure is reported at the ApplicationSet.
func (fillTask) Describe() render.Description { return render.GoTemplates("") }
