package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Shorten writes an inventory in the short form. It keeps what placing new
// pods depends on, and returns a phrase for each kind of thing that it left
// out, such as "12 pods that belong to no DaemonSet".
func Shorten(state *manifest.ClusterState) (text []byte, leftOut []string) {
	s := shortener{daemons: map[string][]*corev1.Pod{}, omitted: map[string]int{}, attachLimits: map[string]int32{}, droppedLabels: map[string]bool{}}
	objects := slices.SortedStableFunc(slices.Values(state.Objects), func(a, b *manifest.Object) int {
		return cmp.Or(cmp.Compare(a.Ref.Kind, b.Ref.Kind), cmp.Compare(a.Ref.Namespace, b.Ref.Namespace), cmp.Compare(a.Ref.Name, b.Ref.Name))
	})
	for _, object := range objects {
		s.sort(object)
	}
	var out writer
	out.header(state, cmp.Or(state.Provider, kube.ProviderOf("", s.nodes).Name), s.classes)
	out.pools(s.groups(state.Pools))
	for _, object := range s.kept {
		out.object(object)
	}
	if state.Scheduler != nil {
		out.fields(state.Scheduler, source.Field{"profiles"})
		// An extender's address and certificates stay out, but that there is one matters.
		if len(source.Elements(source.Get(state.Scheduler.Node(), "extenders"))) > 0 {
			out.line("extenders: [{}]")
		}
	}
	// Only quoted text holds these, and there the escape keeps a CI from obeying it.
	return []byte(strings.ReplaceAll(out.String(), "##", `#\x23`)), s.leftOut()
}

type shortener struct {
	nodes   []*corev1.Node
	classes []*schedulingv1.PriorityClass
	// daemons holds the DaemonSet and static pods of each node.
	daemons map[string][]*corev1.Pod
	// kept are the objects that follow the short form as they are.
	kept    []*manifest.Object
	omitted map[string]int
	// attachLimits holds the lowest of any driver on each node.
	attachLimits  map[string]int32
	droppedLabels map[string]bool
	renamed       bool
}

func (s *shortener) sort(object *manifest.Object) {
	switch value := object.Value.(type) {
	case *corev1.Node:
		s.nodes = append(s.nodes, value)
	case *schedulingv1.PriorityClass:
		s.classes = append(s.classes, value)
	case *storagev1.CSINode:
		for _, driver := range value.Spec.Drivers {
			if lowest, known := s.attachLimits[value.Name]; driver.Allocatable != nil && driver.Allocatable.Count != nil && (!known || *driver.Allocatable.Count < lowest) {
				s.attachLimits[value.Name] = *driver.Allocatable.Count
			}
		}
	case *corev1.Pod:
		if value.Spec.NodeName == "" || value.Status.Phase == corev1.PodSucceeded || value.Status.Phase == corev1.PodFailed {
			return
		}
		if daemonName(value) == "" {
			s.omitted["Pod"]++
		} else {
			s.daemons[value.Spec.NodeName] = append(s.daemons[value.Spec.NodeName], value)
		}
	default:
		if _, kept := keptFields[object.Ref.Kind]; kept {
			s.kept = append(s.kept, object)
		} else {
			s.omitted[object.Ref.Kind]++
		}
	}
}

// daemonName names the DaemonSet of a pod, or a static pod without its node.
// It is empty for any other pod.
func daemonName(pod *corev1.Pod) string {
	if _, static := pod.Annotations[corev1.MirrorPodAnnotationKey]; static {
		return strings.TrimSuffix(pod.Name, "-"+pod.Spec.NodeName)
	}
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == "DaemonSet" {
		return owner.Name
	}
	return ""
}

// groups keeps the pools that the inventory has, and makes more of its nodes.
func (s *shortener) groups(pools []manifest.Pool) []*group {
	var groups []*group
	taken, poolOf := map[string]bool{}, map[string]*group{}
	for _, pool := range pools {
		g := groupOf(pool.Template, s.droppedLabels)
		g.name, g.nodes, g.zones, g.maxCount, g.daemons = pool.Name, nil, pool.Zones, pool.MaxCount, pool.Daemons
		g.spot, g.attachLimit, g.upgrade = pool.Spot, pool.AttachLimit, pool.Upgrade
		for _, name := range pool.Nodes {
			poolOf[name] = g
		}
		groups, taken[g.name] = append(groups, g), true
	}
	var loose []*corev1.Node
	for _, node := range s.nodes {
		if g := poolOf[node.Name]; g != nil {
			g.nodes, g.cordoned = append(g.nodes, node), node.Spec.Unschedulable
		} else {
			loose = append(loose, node)
		}
	}
	for _, g := range groups {
		g.keepShares()
	}
	made := groupNodes(loose, s.droppedLabels)
	nameUniquely(made, taken)
	for _, g := range made {
		if g.daemons = s.daemonsOf(g.nodes); kube.IsSpot(g.labels) {
			g.spot = new(true)
		}
		for _, node := range g.nodes {
			if limit, known := s.attachLimits[node.Name]; known && (g.attachLimit == nil || limit < *g.attachLimit) {
				g.attachLimit = &limit
			}
		}
	}
	s.renamed = len(made) > 0
	slices.SortFunc(made, func(a, b *group) int { return cmp.Compare(a.name, b.name) })
	return append(groups, made...)
}

// keepShares restores the repeats in the zones of a pool of the short form,
// from the zones that its nodes were dealt.
func (g *group) keepShares() {
	slices.SortStableFunc(g.nodes, func(a, b *corev1.Node) int { return len(a.Name) - len(b.Name) })
	var dealt []string
	for _, node := range g.nodes {
		dealt = append(dealt, zoneOf(node))
	}
	for _, zone := range g.zones {
		if !slices.Contains(dealt, zone) {
			dealt = append(dealt, zone)
		}
	}
	for period := 1; len(g.zones) > 0; period++ {
		if slices.Equal(dealt[period:], dealt[:len(dealt)-period]) {
			g.zones = dealt[:period]
			return
		}
	}
}

// daemonsOf returns a pod of each DaemonSet that runs on any of the nodes.
func (s *shortener) daemonsOf(nodes []*corev1.Node) []*corev1.Pod {
	byName := map[string]*corev1.Pod{}
	for _, node := range nodes {
		for _, pod := range s.daemons[node.Name] {
			key := pod.Namespace + "/" + daemonName(pod)
			byName[key] = cmp.Or(byName[key], pod)
		}
	}
	var pods []*corev1.Pod
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		pods = append(pods, byName[key])
	}
	return pods
}

func (s *shortener) leftOut() []string {
	var phrases []string
	for _, kind := range slices.Sorted(maps.Keys(s.omitted)) {
		phrase := fmt.Sprintf("%d %s", s.omitted[kind], kind)
		if s.omitted[kind] > 1 {
			phrase += "s"
		}
		if kind == "Pod" {
			phrase += " of no DaemonSet, whose room now counts as free"
		}
		phrases = append(phrases, phrase)
	}
	if s.renamed {
		phrases = append(phrases, "the names of the nodes")
	}
	if len(s.droppedLabels) > 0 {
		phrases = append(phrases, "the node labels "+strings.Join(slices.Sorted(maps.Keys(s.droppedLabels)), ", "))
	}
	return phrases
}
