package gitops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/fill"
	"github.com/schedlint/schedlint/loader/internal/trace"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// maxGenerated ends matrices that multiply beyond any real set.
const maxGenerated = 5000

// parameters are what a generator gives for one Application.
type parameters struct {
	root *yaml.Node
	// written are the documents that they come from.
	written []trace.Document
}

func (p parameters) flat() map[string]string { return flatten(p.root) }

// flatten gives each scalar of a tree under its dotted path.
func flatten(root *yaml.Node) map[string]string {
	flat := map[string]string{}
	for key, value := range tree.Scalars(root) {
		flat[strings.Join(key, ".")] = value.Value
	}
	return flat
}

func (p parameters) overriddenBy(stronger parameters) parameters {
	return parameters{root: tree.Merge(p.root, stronger.root), written: slices.Concat(p.written, stronger.written)}
}

// generate runs a generator. It is written at field, but may have had its templates filled in since.
func (r *resolver) generate(generator *yaml.Node, field source.Field) (results []parameters) {
	for kind, settings := range source.Pairs(generator) {
		if kind.Value != "selector" {
			results = append(results, r.generateKind(kind.Value, settings, field.Key(kind.Value))...)
		}
	}
	selector := r.selector(source.Get(generator, "selector"))
	return lists.Filter(results, func(p parameters) bool { return selector.Matches(labels.Set(p.flat())) })
}

func (r *resolver) generateKind(kind string, settings *yaml.Node, field source.Field) []parameters {
	switch kind {
	case "list":
		return r.listGenerator(settings, field)
	case "git":
		return r.withValues(r.gitGenerator(settings, field), settings)
	case "clusters":
		return r.withValues(r.clusterGenerator(settings), settings)
	case "matrix":
		return r.matrixGenerator(settings, field.Key("generators"))
	case "merge":
		return r.mergeGenerator(settings, field.Key("generators"))
	}
	r.gap(notGenerated, "its %s generator asks something outside the repository", source.Clip(kind))
	return nil
}

// selector reads a label selector. One that is absent matches everything.
func (r *resolver) selector(node *yaml.Node) labels.Selector {
	selector, err := parseSelector(cmp.Or(node, tree.Mapping()))
	if err != nil {
		r.gap(notGenerated, "its selector cannot be used: %s", source.Clip(err.Error()))
		return labels.Nothing()
	}
	return selector
}

func parseSelector(node *yaml.Node) (labels.Selector, error) {
	var written metav1.LabelSelector
	if err := jsonyaml.Unmarshal(tree.Emit(node), &written); err != nil {
		return nil, err
	}
	return metav1.LabelSelectorAsSelector(&written)
}

// withValues adds a generator's values, which are templates too.
func (r *resolver) withValues(results []parameters, settings *yaml.Node) []parameters {
	template := cmp.Or(tree.Under(source.Get(settings, "values"), "values"), tree.Mapping())
	for i, given := range results {
		values, err := r.filled(template, given)
		if err != nil {
			r.gap(notGenerated, "the values of its generator cannot be filled in: %s", source.Clip(err.Error()))
			return nil
		}
		results[i].root = tree.Merge(given.root, values)
	}
	return results
}

func (r *resolver) listGenerator(settings *yaml.Node, field source.Field) (results []parameters) {
	for i, element := range source.Elements(source.Get(settings, "elements")) {
		written := trace.Part(r.holder, field.Key("elements").Index(i))
		results = append(results, parameters{root: element, written: []trace.Document{written}})
	}
	documents, err := tree.Parse([]byte(source.GetString(settings, "elementsYaml")))
	if err != nil {
		r.gap(notGenerated, "its elementsYaml does not parse: %v", err)
	}
	for _, document := range documents {
		for _, element := range source.Elements(document) {
			results = append(results, parameters{root: element})
		}
	}
	return results
}

func (r *resolver) clusterGenerator(settings *yaml.Node) (results []parameters) {
	r.app.Waiting++ // Any object that is yet to be loaded may be the Secret of a cluster.
	clusters := r.clusters()
	selector := r.selector(source.Get(settings, "selector"))
	hasOwnSecret := slices.ContainsFunc(clusters, func(c cluster) bool { return c.Server == inCluster.Server })
	if selector.Empty() && !hasOwnSecret {
		clusters = append(clusters, cluster{Destination: inCluster})
	}
	if len(clusters) == 0 || isOn(source.Get(settings, "flatList")) {
		r.gap(notGenerated, "its clusters are not defined in this repository")
		return nil
	}
	for _, c := range clusters {
		given := c.parameters()
		if selector.Matches(labels.Set(flatten(source.Get(given.root, "metadata", "labels")))) {
			results = append(results, given)
		}
	}
	if len(results) == 0 {
		// The Secrets that were found may be those of another Argo CD.
		r.gap(notGenerated, "no cluster that this repository defines matches its selector")
	}
	return results
}

func (c cluster) parameters() parameters {
	root := tree.Mapping("name", c.Name, "nameNormalized", fill.Normalize(c.Name), "server", c.Server, "project", "")
	given := parameters{root: root}
	if c.secret == nil {
		return given
	}
	metadata := tree.Under(source.Get(c.secret.Node(), "metadata"), "metadata")
	return given.overriddenBy(parameters{root: metadata, written: []trace.Document{trace.Of(c.secret)}})
}

func (r *resolver) matrixGenerator(settings *yaml.Node, field source.Field) (results []parameters) {
	generators := source.Elements(source.Get(settings, "generators"))
	if len(generators) != 2 {
		const message = "has a matrix of %d generators, and Argo CD takes exactly 2"
		r.fault(field, "nest a further matrix in one of the two", message, len(generators))
		return nil
	}
	for _, first := range r.generate(generators[0], field.Index(0)) {
		// The second generator may use the parameters of the first.
		generator, err := r.filled(generators[1], first)
		if err == nil && len(results) > maxGenerated {
			err = fmt.Errorf("it gives more than %d Applications", maxGenerated)
		}
		if err != nil {
			r.gap(notGenerated, "its matrix cannot be filled in: %s", source.Clip(err.Error()))
			return nil
		}
		for _, second := range r.generate(generator, field.Index(1)) {
			results = append(results, second.overriddenBy(first))
		}
	}
	return results
}

// mergeGenerator lays what each later generator gives over the result of the first that has the same keys.
func (r *resolver) mergeGenerator(settings *yaml.Node, field source.Field) (results []parameters) {
	mergeKeys := source.Elements(source.Get(settings, "mergeKeys"))
	keyOf := func(p parameters) (key []string) {
		flat := p.flat()
		for _, name := range mergeKeys {
			key = append(key, flat[name.Value])
		}
		return key
	}
	for i, generator := range source.Elements(source.Get(settings, "generators")) {
		generated := r.generate(generator, field.Index(i))
		if i == 0 {
			results = generated
			continue
		}
		for _, given := range generated {
			key := keyOf(given)
			at := slices.IndexFunc(results, func(base parameters) bool { return slices.Equal(keyOf(base), key) })
			if at >= 0 {
				results[at] = results[at].overriddenBy(given)
			}
		}
	}
	return results
}
