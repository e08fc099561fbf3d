package assumption

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

// A made-up release name can cause an error in one way: something that contains it fails to match
// something that does not, as a label misses a selector. So the other names worth trying are those
// that would make such a pair match.

// maxReleaseNames bounds the names that are tried.
const maxReleaseNames = 8

// referencedKinds gives the kind of the object that a field names.
var referencedKinds = map[string]string{
	"priorityClassName": "PriorityClass",
	"runtimeClassName":  "RuntimeClass",
	"storageClassName":  "StorageClass",
	"claimName":         "PersistentVolumeClaim",
	"volumeName":        "PersistentVolume",
	"nodeName":          "Node",
	"namespace":         "Namespace",
}

// mention is a text that may have to match another with the same topic, which is a key or a kind.
type mention struct{ topic, text string }

// releaseNameAlternatives gives one for each name that the release may well have.
func releaseNameAlternatives(in Input, c *cluster.Cluster) (alternatives []*Alternative) {
	const assumption = "the Helm release is named " + manifest.MadeUpRelease + "; state its name with --release-name"
	for _, name := range likelyReleaseNames(in, c) {
		alternative := newAlternative(in, always(assumption), func(other *Input) {
			other.Unit = withRelease(in.Unit, name)
			other.Base = withRelease(in.Base, name)
		})
		alternative.release = name
		alternatives = append(alternatives, alternative)
	}
	return alternatives
}

func likelyReleaseNames(in Input, c *cluster.Cluster) (names []string) {
	if !slices.ContainsFunc(in.Unit.Objects, (*manifest.Object).HasMadeUpRelease) {
		return nil
	}
	var mentions []mention
	for _, object := range slices.Concat(in.Unit.Objects, in.Unit.Shared) {
		if object.Value != nil {
			mentions = append(mentions, mentionsIn(object.Node())...)
			mentions = append(mentions, mention{topic: object.Ref.Kind, text: object.Ref.Name})
		}
	}
	madeUp := map[string][]string{}
	for _, own := range mentions {
		if strings.Contains(own.text, manifest.MadeUpRelease) && !slices.Contains(madeUp[own.topic], own.text) {
			madeUp[own.topic] = append(madeUp[own.topic], own.text)
		}
	}
	for _, other := range slices.Concat(mentions, mentionsOfCluster(in, c)) {
		for _, pattern := range madeUp[other.topic] {
			name, matches := nameThatGives(other.text, pattern)
			if matches && len(names) < maxReleaseNames && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// nameThatGives finds the release name with which a text that has the made-up one turns into another.
func nameThatGives(text, pattern string) (name string, matches bool) {
	before, after, _ := strings.Cut(pattern, manifest.MadeUpRelease)
	name, hasPrefix := strings.CutPrefix(text, before)
	name, hasSuffix := strings.CutSuffix(name, after)
	isOther := hasPrefix && hasSuffix && !strings.Contains(text, manifest.MadeUpRelease)
	return name, isOther && len(validation.IsDNS1123Subdomain(name)) == 0
}

// mentionsIn lists the labels, selectors and references of a manifest, among its other texts.
func mentionsIn(node *yaml.Node) (mentions []mention) {
	for _, item := range source.Elements(node) {
		mentions = append(mentions, mentionsIn(item)...)
	}
	for key, value := range source.Pairs(node) {
		topic := cmp.Or(referencedKinds[key.Value], key.Value)
		texts := []*yaml.Node{value}
		switch key.Value {
		case "name":
			topic = source.GetString(node, "kind")
		case "value", "values":
			topic = source.GetString(node, "key")
			texts = append(texts, source.Elements(value)...)
		}
		for _, text := range texts {
			if topic != "" && text.Value != "" {
				mentions = append(mentions, mention{topic: topic, text: text.Value})
			}
		}
		mentions = append(mentions, mentionsIn(value)...)
	}
	return mentions
}

// mentionsOfCluster lists the names, labels and taints that a manifest may refer to, those of nodes first.
func mentionsOfCluster(in Input, c *cluster.Cluster) (mentions []mention) {
	addLabels := func(labels map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			mentions = append(mentions, mention{topic: key, text: labels[key]})
		}
	}
	nodes := slices.Clone(c.Nodes)
	for _, pool := range c.Pools {
		nodes = append(nodes, pool.TemplateNodes...)
	}
	for _, node := range nodes {
		addLabels(node.Labels)
		for _, taint := range node.Spec.Taints {
			mentions = append(mentions, mention{topic: taint.Key, text: taint.Value})
		}
	}
	for _, class := range c.PriorityClasses.All {
		mentions = append(mentions, mention{topic: "PriorityClass", text: class.Name})
	}
	if in.Inventory == nil {
		return mentions
	}
	for _, object := range in.Inventory.Objects {
		if object.Value != nil {
			mentions = append(mentions, mention{topic: object.Ref.Kind, text: object.Ref.Name})
			addLabels(object.Value.GetLabels())
		}
	}
	return mentions
}

// withRelease returns nil for nil.
func withRelease(unit *manifest.Unit, name string) *manifest.Unit {
	if unit == nil {
		return nil
	}
	renamed := *unit
	renamed.Objects = make([]*manifest.Object, len(unit.Objects))
	for i, object := range unit.Objects {
		renamed.Objects[i] = manifest.WithRelease(object, name)
	}
	return &renamed
}
