package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

const karpenterPoolLabel = "karpenter.sh/nodepool"

// elasticSize is assumed for Karpenter's nodes, whose instance types cannot be
// listed offline. A pod that needs more gets a larger one.
var elasticSize = Resources{CPU: 16_000, Memory: 64 << 30, Pods: 110, Others: []Amount{{corev1.ResourceEphemeralStorage, Boundless}}}

func (c *Cluster) addKarpenterPool(name string, declared *manifest.NodePool) {
	i := slices.IndexFunc(c.Pools, func(p *Pool) bool { return p.Name == name })
	if i < 0 {
		i, c.Pools = len(c.Pools), append(c.Pools, &Pool{Name: name})
	}
	pool := c.Pools[i]
	var daemons []*Resident
	if len(pool.Shapes) > 0 {
		daemons = pool.Shapes[0].Daemons
	}
	pool.Elastic, pool.Room, pool.Shapes = true, kube.MostNodes, nil
	pool.Allowance = resourcesOf(filled(declared.Limits, corev1.ResourceList{corev1.ResourceCPU: boundlessQuantity(), corev1.ResourceMemory: boundlessQuantity()}))
	for _, node := range pool.Nodes {
		pool.Allowance.Add(&Resources{CPU: node.Allocatable.CPU, Memory: node.Allocatable.Memory}, -1)
	}
	seen := map[string]bool{}
	for _, pod := range c.elasticDemand() {
		size := sizeFor(pod)
		for _, nodeLabels := range c.karpenterLabels(name, declared, pod) {
			if key := fmt.Sprint(nodeLabels, size); !seen[key] {
				seen[key] = true
				node := &Node{Node: &corev1.Node{Spec: corev1.NodeSpec{Taints: declared.Taints}}, Allocatable: size, Pool: pool, Daemons: daemons}
				pool.Shapes = append(pool.Shapes, node.relabelled(nodeLabels).Named(unnamed))
			}
		}
	}
	c.Skipped = append(c.Skipped, finding.Skipped{Reason: "the instance types of Karpenter pool " + name +
		" are not known, so it is assumed to offer any size and device that a pod asks for"})
}

// elasticDemand lists the pods that Karpenter would make nodes for, after one
// that asks for nothing special.
func (c *Cluster) elasticDemand() []*Pod {
	pods := []*Pod{{Spec: &corev1.PodSpec{}}}
	for _, w := range c.Workloads {
		if w.Controller != DaemonSet && w.Simulated() {
			pods = append(pods, w.Pod)
		}
	}
	return pods
}

// sizeFor leaves a quarter of a large node for DaemonSets.
func sizeFor(pod *Pod) Resources {
	size := elasticSize.Clone()
	for pod.Requests.CPU > size.CPU/4*3 || pod.Requests.Memory > size.Memory/4*3 {
		size.CPU, size.Memory = min(size.CPU*2, 2*Boundless), min(size.Memory*2, 2*Boundless)
	}
	for _, other := range pod.Requests.Others {
		if other.Name != corev1.ResourceEphemeralStorage {
			size.add(other.Name, other.Value)
		}
	}
	return size
}

// karpenterLabels lists the label sets of the nodes that the pool could make
// for a pod: one for each of its node terms and each domain it spreads over.
func (c *Cluster) karpenterLabels(name string, pool *manifest.NodePool, pod *Pod) []labels.Set {
	spreadKeys := map[string]bool{corev1.LabelTopologyZone: true}
	for _, spread := range pod.Spreads {
		spreadKeys[spread.Key()] = true
	}
	for _, term := range pod.Terms {
		spreadKeys[term.Key()] = true
	}
	fixed := labels.Merge(pool.NodeLabels, labels.Set{karpenterPoolLabel: name, corev1.LabelHostname: unnamed})
	var all []labels.Set
	for _, term := range NodeTerms(pod.Spec) {
		sets := []labels.Set{fixed}
		open := openRequirements(pool, term, spreadKeys)
		for _, key := range slices.Sorted(maps.Keys(open)) {
			if fixed.Has(key) {
				continue
			}
			values := SatisfyingValues(open[key], c.usualValues(key))
			if !spreadKeys[key] {
				values = values[:min(len(values), 1)]
			}
			sets = withEach(sets, key, values)
		}
		all = append(all, sets...)
	}
	return all
}

// openRequirements groups by key what the pool and the pod ask of the labels
// that Karpenter is free to choose.
func openRequirements(pool *manifest.NodePool, term []corev1.NodeSelectorRequirement, spreadKeys map[string]bool) map[string][]corev1.NodeSelectorRequirement {
	open := map[string][]corev1.NodeSelectorRequirement{corev1.LabelOSStable: nil, corev1.LabelArchStable: nil}
	for key := range spreadKeys {
		if providerSets(key) {
			open[key] = nil
		}
	}
	for _, requirement := range pool.Requirements {
		open[requirement.Key] = append(open[requirement.Key], requirement)
	}
	for _, requirement := range term {
		if _, known := open[requirement.Key]; known || providerSets(requirement.Key) {
			open[requirement.Key] = append(open[requirement.Key], requirement)
		}
	}
	return open
}

func providerSets(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	return strings.HasPrefix(domain, "karpenter.") || strings.HasPrefix(domain, "topology.") || domain == "node.kubernetes.io" || domain == "eks.amazonaws.com"
}

// usualValues are tried first for a label that the pool leaves open.
func (c *Cluster) usualValues(key string) []string {
	switch key {
	case corev1.LabelOSStable:
		return []string{"linux"}
	case corev1.LabelArchStable:
		return []string{"amd64"}
	case corev1.LabelTopologyZone:
		if zones := c.Zones(); len(zones) > 0 {
			return zones
		}
		return []string{"zone-1", "zone-2", "zone-3"}
	}
	return []string{"any"}
}

// mostShapes bounds the combinations of spread labels for one pod.
const mostShapes = 64

func withEach(sets []labels.Set, key string, values []string) []labels.Set {
	if len(values) == 0 {
		return sets
	}
	var extended []labels.Set
	for _, set := range sets {
		for _, value := range values {
			extended = append(extended, labels.Merge(set, labels.Set{key: value}))
		}
	}
	slices.SortStableFunc(extended, func(a, b labels.Set) int {
		return cmp.Compare(a[corev1.LabelTopologyZone], b[corev1.LabelTopologyZone])
	})
	return extended[:min(len(extended), mostShapes)]
}
