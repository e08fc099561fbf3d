package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

const documentStart = "apiVersion: schedlint/v1\nkind: Inventory"

// writer lays the short form out as a person would write it.
type writer struct{ strings.Builder }

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *writer) header(state *manifest.Inventory, provider string, classes []*schedulingv1.PriorityClass) {
	w.line(documentStart)
	if state.KubeVersion != "" {
		w.line("kubeVersion: %q", state.KubeVersion)
	}
	if provider != "" {
		w.line("provider: %s", provider)
	}
	if len(state.Gates) > 0 {
		w.line("featureGates:")
	}
	for _, gate := range slices.Sorted(maps.Keys(state.Gates)) {
		w.line("  %q: %t", gate, state.Gates[gate])
	}
	// The classes of Kubernetes itself exist in every cluster.
	classes = slices.DeleteFunc(classes, func(class *schedulingv1.PriorityClass) bool {
		return class.Name == "system-cluster-critical" || class.Name == "system-node-critical"
	})
	if len(classes) > 0 {
		w.line("priorityClasses:")
	} else if state.ListsClasses {
		w.line("priorityClasses: {}")
	}
	for _, class := range classes {
		more := ""
		if class.PreemptionPolicy != nil && *class.PreemptionPolicy == corev1.PreemptNever {
			more += ", preemptionPolicy: Never"
		}
		if class.GlobalDefault {
			more += ", globalDefault: true"
		}
		if more == "" {
			w.line("  %s: %d", scalar(class.Name), class.Value)
		} else {
			w.line("  %s: {value: %d%s}", scalar(class.Name), class.Value, more)
		}
	}
}

// flow collects the entries of a mapping that is written on one line.
type flow []string

// add passes over an empty value.
func (f *flow) add(key, value string) {
	if value != "" {
		*f = append(*f, key+": "+value)
	}
}

func (f *flow) flag(key string, set bool) {
	if set {
		f.add(key, "true")
	}
}

func (f flow) String() string { return "{" + strings.Join(f, ", ") + "}" }

// mapping writes a map on one line, or gives "" for an empty one.
func mapping[K ~string, V any](entries map[K]V, write func(V) string) string {
	if len(entries) == 0 {
		return ""
	}
	var all flow
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		all.add(scalar(string(key)), write(entries[key]))
	}
	return all.String()
}

func resources(list corev1.ResourceList) string {
	return mapping(list, func(amount resource.Quantity) string { return amount.String() })
}

// inline writes any node on one line, without comments and anchors, so that a dump gives
// the same bytes as YAML and as JSON.
func inline(node *yaml.Node) string {
	var parts flow
	switch source.TypeOf(node) {
	case source.Null:
		return ""
	case source.String:
		return scalar(node.Value)
	case source.Mapping:
		for key, value := range source.Pairs(node) {
			parts.add(scalar(key.Value), inline(value))
		}
		slices.SortFunc(parts, namesFirst)
		return parts.String()
	case source.Sequence:
		for _, item := range node.Content {
			parts = append(parts, cmp.Or(inline(item), "null"))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return node.Value
}

// namesFirst orders the entries of a mapping so that a line starts with what it is about.
func namesFirst(a, b string) int {
	rank := func(entry string) int {
		return slices.IndexFunc(
			[]string{"namespace: ", "name: ", "metadata: "},
			func(key string) bool { return strings.HasPrefix(entry, key) },
		)
	}
	return cmp.Or(rank(b)-rank(a), strings.Compare(a, b))
}

// scalar quotes text unless it is plainly a string in any context.
func scalar(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./"
	if strings.Trim(text, safe) == "" && text != "-" &&
		source.TypeOf(&yaml.Node{Kind: yaml.ScalarNode, Value: text}) == source.String {
		return text
	}
	return strconv.Quote(text)
}
