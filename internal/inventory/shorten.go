package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Shorten writes an inventory in the short form, with all that scheduling depends on. It
// returns a sentence for each thing that the user should know to be missing from it.
func Shorten(state *manifest.Inventory) (text []byte, remarks []string) {
	s := sortObjects(state)
	var out writer
	out.header(state, cmp.Or(state.Provider, kube.ProviderOf("", s.nodes).Name), s.classes)
	dropped := out.pools(state.Pools, s.nodes, s.selectedLabels())
	out.workloads(groupPods(s.pods))
	out.objects(
		slices.DeleteFunc(slices.Clone(s.others), func(object *manifest.Object) bool { return !s.matters(object) }),
	)
	out.scheduler(state.Scheduler)
	// Only quoted text holds these, and there the escape keeps a CI from obeying it.
	return []byte(strings.ReplaceAll(out.String(), "##", `#\x23`)), s.remarks(state, dropped)
}

// sorted holds an inventory's objects, but for those that its pools make.
type sorted struct {
	nodes   []*corev1.Node
	pods    []*corev1.Pod
	classes []*schedulingv1.PriorityClass
	// others keep the order of the file, which decides between two of a kind.
	others []*manifest.Object
	// owners holds the kind and name of each pod's owner, in its namespace.
	owners map[finding.Object]bool
}

func sortObjects(state *manifest.Inventory) sorted {
	s := sorted{owners: map[finding.Object]bool{}}
	for _, object := range state.BesidePods() {
		switch value := object.Value.(type) {
		case *corev1.Node:
			if !isOfPool(object) {
				s.nodes = append(s.nodes, value)
			}
		case *schedulingv1.PriorityClass:
			s.classes = append(s.classes, value)
		default:
			s.others = append(s.others, object)
		}
	}
	slices.SortFunc(s.nodes, func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	for _, object := range state.Pods() {
		pod, isPod := object.Value.(*corev1.Pod)
		if !isPod || isOfPool(object) || pod.Status.Phase == corev1.PodSucceeded ||
			pod.Status.Phase == corev1.PodFailed {
			continue
		}
		named := *pod
		named.Namespace = object.Ref.Namespace
		named.Name = object.Ref.Name
		s.pods = append(s.pods, &named)
		for _, owner := range pod.OwnerReferences {
			s.owners[finding.Object{Kind: owner.Kind, Namespace: named.Namespace, Name: owner.Name}] = true
		}
	}
	return s
}

// matters reports whether the simulation would consult an object.
func (s sorted) matters(object *manifest.Object) bool {
	switch value := object.Value.(type) {
	case *corev1.Service:
		return len(value.Spec.Selector) > 0
	case *appsv1.ReplicaSet:
		return s.owners[finding.Object{Kind: "ReplicaSet", Namespace: object.Ref.Namespace, Name: value.Name}]
	}
	return keptFields[object.Ref.Kind] != nil
}

// selectedLabels gives a test for the node labels that a pod or a volume may select.
func (s sorted) selectedLabels() func(key string) bool {
	selectors := sync.OnceValue(func() string {
		var all strings.Builder
		for _, pod := range s.pods {
			fmt.Fprint(&all, pod.Spec.NodeSelector, pod.Spec.Affinity, pod.Spec.TopologySpreadConstraints)
		}
		for _, object := range s.others {
			if volume, ok := object.Value.(*corev1.PersistentVolume); ok {
				fmt.Fprint(&all, volume.Spec.NodeAffinity)
			}
		}
		return all.String()
	})
	known := map[string]bool{}
	return func(key string) bool {
		if _, asked := known[key]; !asked {
			known[key] = strings.Contains(selectors(), key)
		}
		return known[key]
	}
}

func (s sorted) remarks(state *manifest.Inventory, droppedLabels []string) (remarks []string) {
	for _, gap := range state.Skipped {
		remarks = append(remarks, gap.Reason)
	}
	if len(s.nodes) > 0 && len(s.pods) == 0 {
		remarks = append(remarks, "The dump has no pods, so its nodes count as empty. Take it with "+kube.DumpCommand)
	}
	if len(droppedLabels) > 0 {
		remarks = append(remarks, "Left out the node labels that hold an address: "+strings.Join(droppedLabels, ", "))
	}
	if slices.ContainsFunc(s.nodes, func(node *corev1.Node) bool { return len(node.Status.Images) > 0 }) {
		remarks = append(
			remarks,
			"Left out the images that nodes have pulled, so no node is preferred for having a pod's image",
		)
	}
	return remarks
}
