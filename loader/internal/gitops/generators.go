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

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/fill"
	"github.com/schedlint/schedlint/loader/internal/trace"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// mostGenerated ends matrices that multiply beyond any real set.
const mostGenerated = 5000

// parameters are what a generator gives for one Application.
type parameters struct {
	root *yaml.Node
	// written are the documents that they come from.
	written []trace.Document
}

func (p parameters) flat() map[string]string {
	flat := map[string]string{}
	for key, value := range tree.Scalars(p.root) {
		flat[strings.Join(key, ".")] = value.Value
	}
	return flat
}

// under lays stronger parameters over these.
func (p parameters) under(stronger parameters) parameters {
	return parameters{tree.Merge(p.root, stronger.root), slices.Concat(p.written, stronger.written)}
}

// generate runs a generator, which is what stands at a field with its templates filled in.
func (r *resolver) generate(generator *yaml.Node, field source.Field) (results []parameters) {
	for key, settings := range source.Pairs(generator) {
		switch own := field.Key(key.Value); key.Value {
		case "selector":
		case "list":
			results = append(results, r.listed(settings, own)...)
		case "git":
			results = append(results, r.withValues(r.inGit(settings, own), settings)...)
		case "clusters":
			results = append(results, r.withValues(r.ofClusters(settings), settings)...)
		case "matrix":
			results = append(
				results,
				r.matrix(source.Elements(source.Get(settings, "generators")), own.Key("generators"))...)
		case "merge":
			results = append(results, r.merge(settings, own.Key("generators"))...)
		default:
			r.gap(notGenerated, "its %s generator asks something outside the repository", source.Clip(key.Value))
		}
	}
	selector := r.selector(source.Get(generator, "selector"))
	return slices.DeleteFunc(results, func(p parameters) bool { return !selector.Matches(labels.Set(p.flat())) })
}

func (r *resolver) selector(node *yaml.Node) labels.Selector {
	var written metav1.LabelSelector
	err := jsonyaml.Unmarshal(tree.Emit(cmp.Or(node, tree.Mapping())), &written)
	selector, invalid := metav1.LabelSelectorAsSelector(&written)
	err = cmp.Or(err, invalid)
	if err != nil {
		r.gap(notGenerated, "its selector cannot be used: %s", source.Clip(err.Error()))
		return labels.Nothing()
	}
	return selector
}

func (r *resolver) listed(settings *yaml.Node, field source.Field) (results []parameters) {
	for i, element := range source.Elements(source.Get(settings, "elements")) {
		results = append(
			results,
			parameters{element, []trace.Document{trace.Part(r.holder, field.Key("elements").Index(i))}},
		)
	}
	lists, err := tree.Parse([]byte(source.GetString(settings, "elementsYaml")))
	if err != nil {
		r.gap(notGenerated, "its elementsYaml does not parse: %v", err)
	}
	for _, elements := range lists {
		for _, element := range source.Elements(elements) {
			results = append(results, parameters{root: element})
		}
	}
	return results
}

// withValues adds a generator's values, which are templates too.
func (r *resolver) withValues(results []parameters, settings *yaml.Node) []parameters {
	for i, given := range results {
		values, err := r.filled(cmp.Or(tree.Under(source.Get(settings, "values"), "values"), tree.Mapping()), given)
		if err != nil {
			r.gap(notGenerated, "the values of its generator cannot be filled in: %s", source.Clip(err.Error()))
			return nil
		}
		results[i].root = tree.Merge(given.root, values)
	}
	return results
}

func (r *resolver) ofClusters(settings *yaml.Node) (results []parameters) {
	r.app.Waiting++ // Any object may yet be the Secret of a cluster.
	clusters := r.clusters()
	selector := r.selector(source.Get(settings, "selector"))
	if selector.Empty() &&
		!slices.ContainsFunc(clusters, func(c cluster) bool { return c.Server == InCluster.Server }) {
		clusters = append(clusters, cluster{Destination: InCluster})
	}
	for _, c := range clusters {
		given := parameters{
			root: tree.Mapping(
				"name",
				c.Name,
				"nameNormalized",
				fill.Normalize(c.Name),
				"server",
				c.Server,
				"project",
				"",
			),
		}
		if c.secret != nil {
			given = given.under(
				parameters{
					tree.Under(source.Get(c.secret.Node(), "metadata"), "metadata"),
					[]trace.Document{trace.Of(c.secret)},
				},
			)
		}
		if selector.Matches(labels.Set(parameters{root: source.Get(given.root, "metadata", "labels")}.flat())) {
			results = append(results, given)
		}
	}
	if len(results) == 0 && len(clusters) == 0 || isOn(source.Get(settings, "flatList")) {
		r.gap(notGenerated, "its clusters are not defined in this repository")
		return nil
	}
	return results
}

func (r *resolver) matrix(generators []*yaml.Node, field source.Field) (results []parameters) {
	if len(generators) != 2 {
		r.fault(
			field,
			"nest a further matrix in one of the two",
			"has a matrix of %d generators, and Argo CD takes exactly 2",
			len(generators),
		)
		return nil
	}
	for _, first := range r.generate(generators[0], field.Index(0)) {
		generator, err := r.filled(generators[1], first)
		if err == nil && len(results) > mostGenerated {
			err = fmt.Errorf("it gives more than %d Applications", mostGenerated)
		}
		if err != nil {
			r.gap(notGenerated, "its matrix cannot be filled in: %s", source.Clip(err.Error()))
			return nil
		}
		for _, second := range r.generate(generator, field.Index(1)) {
			results = append(results, second.under(first))
		}
	}
	return results
}

func (r *resolver) merge(settings *yaml.Node, field source.Field) (results []parameters) {
	keyOf := func(p parameters) (key []string) {
		for _, name := range source.Elements(source.Get(settings, "mergeKeys")) {
			key = append(key, p.flat()[name.Value])
		}
		return key
	}
	for i, generator := range source.Elements(source.Get(settings, "generators")) {
		for _, given := range r.generate(generator, field.Index(i)) {
			if i == 0 {
				results = append(results, given)
			} else if at := slices.IndexFunc(results, func(base parameters) bool { return slices.Equal(keyOf(base), keyOf(given)) }); at >= 0 {
				results[at] = results[at].under(given)
			}
		}
	}
	return results
}
