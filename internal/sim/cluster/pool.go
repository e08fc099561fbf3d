package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Pool is a group of like nodes, declared or told from their labels.
type Pool struct {
	Name  string
	Nodes []*Node
	// TemplateNodes are the nodes that can be added: at least one for each zone.
	TemplateNodes []*Node
	// MaxNewNodes is how many nodes an autoscaler may still add.
	MaxNewNodes int
	// Autoscaled is set if the inventory gives it a maxCount, even one that it has reached.
	Autoscaled bool
	// Elastic is set for a Karpenter pool, whose node sizes are a guess.
	Elastic bool
	// Limits bound the sums over an elastic pool's nodes.
	Limits []Amount
	// Karpenter is set for a pool of Karpenter's.
	Karpenter *manifest.NodePool
	// Named is set if the inventory or a provider's label names the pool.
	Named   bool
	Upgrade manifest.Upgrade
}

// unnamed stands for the hostname of a shape.
const unnamed = "new-node"

var usualUpgrade = manifest.Upgrade{MaxSurge: 1}

func (c *Cluster) readPools(state *manifest.Inventory, visible []visibleObject) {
	if !c.HasInventory {
		return
	}
	nodes := map[string]*Node{}
	for _, node := range c.Nodes {
		nodes[node.Name] = node
	}
	listed := map[string]*manifest.Pool{}
	for i := range state.Pools {
		declared := &state.Pools[i]
		if !declared.Listed {
			c.declarePool(declared, nodes)
			continue
		}
		for _, name := range declared.Nodes {
			listed[name] = declared
		}
	}
	c.inferPools(listed)
	for _, object := range visible {
		if declared, ok := object.Value.(*manifest.NodePool); ok && c.usable(object.Object) {
			c.addKarpenterPool(object.Ref.Name, declared)
		}
	}
	weight := func(p *Pool) int { return cmp.Or(p.Karpenter, &manifest.NodePool{}).Weight }
	slices.SortStableFunc(c.Pools, func(a, b *Pool) int { return weight(b) - weight(a) })
}

func newPool(name string, declared *manifest.Pool) *Pool {
	return &Pool{
		Name: name, Named: true, Upgrade: *cmp.Or(declared.Upgrade, &usualUpgrade),
		MaxNewNodes: max(declared.MaxCount-len(declared.Nodes), 0), Autoscaled: declared.Autoscaled,
	}
}

// follow takes what a pool states of its nodes beyond their labels.
func (n *Node) follow(declared *manifest.Pool) {
	n.Spot = *cmp.Or(declared.Spot, new(kube.IsSpot(n.Labels)))
	if declared.AttachLimit != nil {
		n.AttachLimits = map[string]int{"": int(*declared.AttachLimit)}
	}
}

func (c *Cluster) declarePool(declared *manifest.Pool, nodes map[string]*Node) {
	pool := newPool(declared.Name, declared)
	c.Pools = append(c.Pools, pool)
	shape := &Node{
		Node:        withBetaLabels(declared.Template),
		Allocatable: resourcesOf(declared.Template.Status.Allocatable),
		Pool:        pool,
	}
	c.assumeDisk(shape)
	shape.follow(declared)
	for _, daemon := range declared.Daemons {
		owner := ownerOf(daemon)
		if _, replaced := c.successors.of(owner, daemon); !replaced {
			resident := c.newResident(residentOwner(owner, daemon), daemon)
			resident.Pod = c.settled(resident.Pod)
			c.noteTerms(resident.Pod)
			resident.Owner.Pod, shape.Daemons = resident.Pod, append(shape.Daemons, resident)
		}
	}
	for _, name := range declared.Nodes {
		if node := nodes[name]; node != nil {
			node.Pool, node.Allocatable, node.Node = pool, shape.Allocatable, withBetaLabels(node.Node)
			pool.Nodes = append(pool.Nodes, node)
			node.follow(declared)
		}
	}
	shape = shape.Named(unnamed)
	for _, zone := range declared.Zones {
		pool.TemplateNodes = append(pool.TemplateNodes, shape.relabelled(labels.Set{corev1.LabelTopologyZone: zone}))
	}
	if len(pool.TemplateNodes) == 0 {
		pool.TemplateNodes = []*Node{shape}
	}
	pool.TemplateNodes = slices.CompactFunc(pool.TemplateNodes, func(a, b *Node) bool { return a.Zone() == b.Zone() })
}

// withBetaLabels adds the old os and arch labels, which every kubelet still
// sets and nobody would think of declaring.
func withBetaLabels(node *corev1.Node) *corev1.Node {
	labelled := *node
	labelled.Labels = labels.Merge(labels.Set{
		"beta.kubernetes.io/os":   node.Labels[corev1.LabelOSStable],
		"beta.kubernetes.io/arch": node.Labels[corev1.LabelArchStable],
	}, node.Labels)
	return &labelled
}

// assumeDisk gives a pool that says nothing of its disks enough of them:
// every real node has some, so a request for it must not be an error.
func (c *Cluster) assumeDisk(shape *Node) {
	if _, declared := shape.Status.Allocatable[corev1.ResourceEphemeralStorage]; declared {
		return
	}
	shape.Allocatable.add(corev1.ResourceEphemeralStorage, Boundless)
	if slices.ContainsFunc(
		c.Workloads,
		func(w *Workload) bool { return w.Pod.Requests.Get(corev1.ResourceEphemeralStorage) > 0 },
	) {
		c.Skipped = append(
			c.Skipped,
			finding.Skipped{
				Reason: "pool " + shape.Pool.Name + " gives no ephemeral-storage, so requests for it are not checked",
			},
		)
	}
}

// inferPools groups the remaining nodes by the pool that lists them, by a pool label, or else by likeness.
func (c *Cluster) inferPools(listed map[string]*manifest.Pool) {
	daemons := map[string][]*ExistingPod{}
	for _, owner := range c.ExistingWorkloads {
		for _, resident := range owner.ExistingPods {
			if owner.Controller == DaemonSet {
				daemons[resident.Node] = append(daemons[resident.Node], resident)
			}
		}
	}
	pools := map[string]*Pool{}
	for _, node := range c.Nodes {
		if node.Pool != nil {
			continue
		}
		declared := cmp.Or(listed[node.Name], &manifest.Pool{})
		node.follow(declared)
		key, name := poolOf(node, declared.Name)
		if pools[key] == nil {
			pools[key] = newPool(name, declared)
			pools[key].Named = key == name
			c.Pools = append(c.Pools, pools[key])
		}
		pool := pools[key]
		node.Pool, pool.Nodes = pool, append(pool.Nodes, node)
		if !slices.ContainsFunc(pool.TemplateNodes, func(shape *Node) bool { return shape.Zone() == node.Zone() }) {
			shape := node.Fresh(unnamed)
			shape.Daemons, pool.TemplateNodes = daemons[node.Name], append(pool.TemplateNodes, shape)
		}
	}
	if pool := pools[kube.Fargate]; pool != nil && c.fargate != nil {
		pool.growFargate()
	}
}

func poolOf(node *Node, declared string) (key, name string) {
	if name := cmp.Or(declared, kube.PoolOf(node.Labels)); name != "" {
		return name, name
	}
	shared := labels.Merge(
		node.Labels,
		labels.Set{corev1.LabelHostname: "", corev1.LabelTopologyZone: "", corev1.LabelFailureDomainBetaZone: ""},
	)
	maps.DeleteFunc(shared, func(_, value string) bool { return kube.IsAddress(value) })
	size := node.Allocatable.Clone()
	size.Others = slices.DeleteFunc(size.Others, func(amount Amount) bool { return amount.Value == 0 })
	return fmt.Sprint(shared, lastingTaints(node), size), "like " + node.Name
}

// lastingTaints leaves out the taints that describe a passing state.
func lastingTaints(node *Node) []corev1.Taint {
	return slices.DeleteFunc(
		slices.Clone(node.Spec.Taints),
		func(taint corev1.Taint) bool { return IsConditionTaint(taint.Key) },
	)
}

// IsConditionTaint reports whether the node controller sets the taint key.
func IsConditionTaint(key string) bool {
	return slices.Contains(
		[]string{
			corev1.TaintNodeUnschedulable,
			corev1.TaintNodeUnreachable,
			corev1.TaintNodeNotReady,
			corev1.TaintNodeDiskPressure,
			corev1.TaintNodeMemoryPressure,
			corev1.TaintNodePIDPressure,
			corev1.TaintNodeNetworkUnavailable,
		},
		key,
	)
}
