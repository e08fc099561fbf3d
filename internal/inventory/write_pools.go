package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// pools writes those that the inventory declares as they are, and makes more of its other
// nodes. It returns the labels that it has left out.
func (w *writer) pools(
	declared []manifest.Pool,
	nodes []*corev1.Node,
	isSelected func(label string) bool,
) (dropped []string) {
	if len(declared)+len(nodes) > 0 {
		w.line("pools:")
	}
	for _, pool := range declared {
		w.declaredPool(pool.Written)
	}
	var order []string
	groups := map[string][]nodeFacts{}
	for _, node := range nodes {
		facts := factsOf(node)
		for key, value := range facts.labels {
			if kube.IsAddress(value) && value != node.Name && key != corev1.LabelHostname && !isSelected(key) {
				delete(facts.labels, key)
				dropped = append(dropped, key)
			}
		}
		key := cmp.Or(
			kube.PoolOf(node.Labels),
			fmt.Sprint(node.Labels[corev1.LabelInstanceTypeStable], node.Status.Allocatable.Cpu(), node.Spec.Taints),
		)
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], facts)
	}
	for _, key := range order {
		name := kube.PoolOf(groups[key][0].Labels)
		if slices.ContainsFunc(declared, func(pool manifest.Pool) bool { return pool.Name == name }) {
			name = ""
		}
		w.listedPool(name, groups[key])
	}
	return slices.Compact(slices.Sorted(slices.Values(dropped)))
}

func (w *writer) declaredPool(pool *yaml.Node) {
	margin := "  - "
	for key, value := range source.Pairs(pool) {
		if slices.Contains([]string{"labels", "nodes"}, key.Value) && len(value.Content) > 0 {
			w.line("%s%s:", margin, key.Value)
			for name, below := range source.Pairs(value) {
				w.line("      %s: %s", scalar(name.Value), inline(below))
			}
		} else {
			w.line("%s%s: %s", margin, key.Value, inline(value))
		}
		margin = "    "
	}
}

// nodeFacts is a node, and what of it goes without saying taken out.
type nodeFacts struct {
	*corev1.Node
	labels map[string]string
	// allocatable and taints are as they are written.
	allocatable map[string]string
	taints      string
}

func factsOf(node *corev1.Node) nodeFacts {
	facts := nodeFacts{
		Node:        node,
		labels:      maps.Clone(node.Labels),
		allocatable: map[string]string{"cpu": "0", "memory": "0"},
	}
	usual := map[string]string{
		corev1.LabelHostname:   node.Name,
		corev1.LabelOSStable:   defaultOS,
		corev1.LabelArchStable: defaultArch,
	}
	maps.DeleteFunc(facts.labels, func(key, value string) bool {
		return value != "" && (value == usual[key] || key == corev1.LabelTopologyZone)
	})
	for name, amount := range node.Status.Allocatable {
		if !amount.IsZero() || name == corev1.ResourcePods {
			facts.allocatable[string(name)] = amount.String()
		}
	}
	var taints []string
	for _, taint := range node.Spec.Taints {
		if !node.Spec.Unschedulable || !isCordon(taint) {
			taints = append(taints, scalar(taint.ToString()))
		}
	}
	facts.taints = "[" + strings.Join(taints, ", ") + "]"
	return facts
}

// listedPool writes what most of the nodes share once, and then how each differs.
func (w *writer) listedPool(name string, nodes []nodeFacts) {
	labels := shared(nodes, func(n nodeFacts) map[string]string { return n.labels })
	allocatable := shared(nodes, func(n nodeFacts) map[string]string { return n.allocatable })
	taints, _ := commonest(nodes, func(n nodeFacts) string { return n.taints })
	// A pool may not set these, and a value that few nodes have is theirs alone.
	maps.DeleteFunc(labels, func(key, _ string) bool {
		_, count := commonest(nodes, func(n nodeFacts) string { return n.labels[key] })
		return key == corev1.LabelHostname || key == corev1.LabelTopologyZone || count <= len(nodes)/2
	})
	if name == "" {
		w.line("  - count: %d", len(nodes))
	} else {
		w.line("  - name: %s\n    count: %d", scalar(name), len(nodes))
	}
	w.line("    allocatable: %s", mapping(allocatable, asItIs))
	if len(labels) > 0 {
		w.line("    labels:")
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		w.line("      %s: %s", scalar(key), scalar(labels[key]))
	}
	if taints != "[]" {
		w.line("    taints: %s", taints)
	}
	w.line("    nodes:")
	for _, node := range nodes {
		var own flow
		if zone := node.Labels[corev1.LabelTopologyZone]; zone != "" {
			own.add("zone", scalar(zone))
		}
		own.flag("cordoned", node.Spec.Unschedulable)
		own.flag("unreachable", slices.ContainsFunc(node.Status.Conditions, isSilent))
		own.add("allocatable", mapping(beyond(node.allocatable, allocatable), asItIs))
		own.add("labels", mapping(beyond(node.labels, labels), scalar))
		if node.taints != taints {
			own.add("taints", node.taints)
		}
		w.line("      %s: %s", scalar(node.Name), own)
	}
}

func asItIs(text string) string { return text }

func isSilent(condition corev1.NodeCondition) bool {
	return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionUnknown
}

// shared gives the keys that all the nodes have, each with its commonest value.
func shared(nodes []nodeFacts, of func(nodeFacts) map[string]string) map[string]string {
	common := map[string]string{}
	for key := range of(nodes[0]) {
		lacksIt := func(n nodeFacts) bool { _, has := of(n)[key]; return !has }
		if !slices.ContainsFunc(nodes, lacksIt) {
			common[key], _ = commonest(nodes, func(n nodeFacts) string { return of(n)[key] })
		}
	}
	return common
}

func commonest(nodes []nodeFacts, of func(nodeFacts) string) (value string, count int) {
	counts := map[string]int{}
	for _, node := range nodes {
		counts[of(node)]++
		if counts[of(node)] > count {
			value, count = of(node), counts[of(node)]
		}
	}
	return value, count
}

// beyond gives the entries of own that common does not have.
func beyond(own, common map[string]string) map[string]string {
	own = maps.Clone(own)
	maps.DeleteFunc(own, func(key, value string) bool {
		theirs, has := common[key]
		return has && theirs == value
	})
	return own
}
