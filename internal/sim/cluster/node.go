package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/pools"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// Node is a node of the inventory, or one that could be added.
type Node struct {
	pools.Machine
	Pool *Pool
	// Daemons are the inventory's DaemonSet pods that an added node also runs.
	Daemons []*ExistingPod
}

// Named returns an added node that is like n but for its name.
func (n *Node) Named(name string) *Node {
	return &Node{Machine: n.Machine.Named(name), Pool: n.Pool, Daemons: n.Daemons}
}

// Fresh is Named without the states that a node passes through.
func (n *Node) Fresh(name string) *Node {
	return &Node{Machine: n.Machine.Fresh(name), Pool: n.Pool, Daemons: n.Daemons}
}

func (b *builder) readNodes() {
	csiNodes := map[string]*storagev1.CSINode{}
	for _, csiNode := range visibleOfType[*storagev1.CSINode](b) {
		csiNodes[csiNode.Name] = csiNode
	}
	for _, object := range b.inventory.NonPods() {
		if declared, ok := object.Value.(*corev1.Node); ok {
			b.Nodes = append(b.Nodes, &Node{Machine: pools.NewMachine(declared, csiNodes[declared.Name])})
		}
	}
	sortNodes(b.Nodes)
}

func sortNodes(nodes []*Node) {
	slices.SortFunc(nodes, func(a, b *Node) int { return cmp.Compare(a.Name, b.Name) })
}

func (b *builder) declaredNodes() []*corev1.Node {
	declared := make([]*corev1.Node, len(b.Nodes))
	for i, node := range b.Nodes {
		declared[i] = node.Node
	}
	return declared
}

// inferProvider goes by what the inventory states, else by the nodes, and else by Karpenter's node classes.
func (b *builder) inferProvider() {
	b.Provider = kube.ProviderOf(b.inventory.Provider, b.declaredNodes())
	if b.inventory.Provider != "" {
		return
	}
	if b.isAutopilot() {
		b.Provider = kube.GKE
	}
	for _, nodePool := range visibleOfType[*manifest.NodePool](b) {
		if b.Provider.Name == "" {
			b.Provider = pools.ProviderOf(nodePool)
		}
	}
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

// TemplateNodes lists a node for each way in which an autoscaler can add one.
func (c *Cluster) TemplateNodes() []*Node {
	var templates []*Node
	for _, pool := range c.Pools {
		if pool.MaxNewNodes > 0 {
			templates = append(templates, pool.TemplateNodes...)
		}
	}
	return templates
}

// HasLabel reports whether a node may have the label key, or could be added with it.
func (c *Cluster) HasLabel(key string) bool {
	hasKey := func(n *Node) bool { return labels.Set(n.Labels).Has(key) || n.IsLabelOpen(key) }
	return slices.ContainsFunc(c.Nodes, hasKey) || slices.ContainsFunc(c.TemplateNodes(), hasKey)
}

// CountNodes sums nodes by pool and zone. The result is never nil.
func CountNodes(nodes []*Node) []outcome.NodeCount {
	totals := map[outcome.NodeCount]int{}
	for _, node := range nodes {
		totals[outcome.NodeCount{Pool: node.Pool.Name, Zone: node.Zone()}]++
	}
	counts := []outcome.NodeCount{}
	for count, total := range totals {
		count.Count = total
		counts = append(counts, count)
	}
	slices.SortFunc(counts, func(a, b outcome.NodeCount) int {
		return cmp.Or(cmp.Compare(a.Pool, b.Pool), cmp.Compare(a.Zone, b.Zone))
	})
	return counts
}
