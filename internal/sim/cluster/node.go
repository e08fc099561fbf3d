package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// Node is a node of the inventory, or one that could be added.
type Node struct {
	*corev1.Node
	Allocatable Resources
	Pool        *Pool
	// Added is set for a node that the inventory does not have.
	Added bool
	// Guessed is set for a shape in a zone that no file names.
	Guessed bool
	Spot    bool
	// AttachLimits bounds the volumes of each driver or, under "", of all that attach.
	AttachLimits map[string]int
	// Daemons are the inventory's DaemonSet pods that an added node also runs.
	Daemons []*ExistingPod
}

// Zone is the node's zone, or "".
func (n *Node) Zone() string {
	return cmp.Or(n.Labels[corev1.LabelTopologyZone], n.Labels[corev1.LabelFailureDomainBetaZone])
}

// Unreachable reports whether the inventory shows that the node's kubelet is silent.
func (n *Node) Unreachable() bool {
	return slices.ContainsFunc(
		n.Spec.Taints,
		func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnreachable },
	) ||
		slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionUnknown
		})
}

// RunsControlPlane reports whether the node has that role.
func (n *Node) RunsControlPlane() bool {
	return labels.Set(n.Labels).Has("node-role.kubernetes.io/control-plane") ||
		labels.Set(n.Labels).Has("node-role.kubernetes.io/master")
}

func (c *Cluster) readNodes(state *manifest.Inventory) {
	for _, object := range state.BesidePods() {
		if declared, ok := object.Value.(*corev1.Node); ok {
			c.Nodes = append(
				c.Nodes,
				&Node{
					Node:        declared,
					Allocatable: resourcesOf(declared.Status.Allocatable),
					Spot:        kube.IsSpot(declared.Labels),
				},
			)
		}
	}
	sortNodes(c.Nodes)
}

func sortNodes(nodes []*Node) {
	slices.SortFunc(nodes, func(a, b *Node) int { return cmp.Compare(a.Name, b.Name) })
}

// Zones lists the zones of the nodes, sorted.
func (c *Cluster) Zones() []string {
	var zones []string
	for _, node := range c.Nodes {
		if zone := node.Zone(); zone != "" && !slices.Contains(zones, zone) {
			zones = append(zones, zone)
		}
	}
	slices.Sort(zones)
	return zones
}

// Named returns a new node like the shape n.
func (n *Node) Named(name string) *Node {
	named := n.relabelled(labels.Set{corev1.LabelHostname: name})
	named.Name = name
	return named
}

// Fresh is Named without the states that a node passes through.
func (n *Node) Fresh(name string) *Node {
	fresh := n.Named(name)
	fresh.Spec.Unschedulable, fresh.Spec.Taints, fresh.Status.Conditions = false, lastingTaints(n), nil
	return fresh
}

// IsFresh reports whether Fresh changes nothing that a filter sees but the name.
func (n *Node) IsFresh() bool {
	return n.Labels[corev1.LabelHostname] != "" && !n.Spec.Unschedulable && len(lastingTaints(n)) == len(n.Spec.Taints)
}

func (n *Node) relabelled(added labels.Set) *Node {
	declared := *n.Node
	declared.Labels = labels.Merge(declared.Labels, added)
	changed := *n
	changed.Node, changed.Added, changed.Allocatable = &declared, true, n.Allocatable.Clone()
	return &changed
}

// WithNodes returns the cluster with more nodes, and with no autoscaler.
func (c *Cluster) WithNodes(added []*Node) *Cluster {
	changed := *c
	changed.Nodes = slices.Concat(c.Nodes, added)
	changed.Pools = nil
	sortNodes(changed.Nodes)
	return &changed
}

// TemplateNodes lists a node for each way in which an autoscaler can add one.
func (c *Cluster) TemplateNodes() []*Node {
	var shapes []*Node
	for _, pool := range c.Pools {
		if pool.MaxNewNodes > 0 {
			shapes = append(shapes, pool.TemplateNodes...)
		}
	}
	return shapes
}

// HasLabel reports whether a node has the label key, or could be added with it.
func (c *Cluster) HasLabel(key string) bool {
	has := func(n *Node) bool { return labels.Set(n.Labels).Has(key) }
	return slices.ContainsFunc(c.Nodes, has) || slices.ContainsFunc(c.TemplateNodes(), has)
}

// CountNodes sums nodes by pool and zone.
func CountNodes(nodes []*Node) []outcome.NodeCount {
	counts := []outcome.NodeCount{}
	for _, node := range nodes {
		i := slices.IndexFunc(
			counts,
			func(c outcome.NodeCount) bool { return c.Pool == node.Pool.Name && c.Zone == node.Zone() },
		)
		if i < 0 {
			i, counts = len(counts), append(counts, outcome.NodeCount{Pool: node.Pool.Name, Zone: node.Zone()})
		}
		counts[i].Count++
	}
	slices.SortFunc(counts, func(a, b outcome.NodeCount) int {
		return cmp.Or(cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Zone, b.Zone))
	})
	return counts
}
