// Package pools sorts an inventory's nodes into pools, and works out which nodes an autoscaler could add.
//
// A pool is declared in the short form or in infrastructure code (declared.go), inferred from the nodes of a
// dump (inferred.go), a NodePool of Karpenter's (the files that start with karpenter), or that of Fargate or
// Autopilot (without_pools.go). doubts.go has what is assumed of them, and open_labels.go what is not known.
package pools

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// Settings are what is known of a pool apart from its nodes.
type Settings struct {
	Name string
	// Named is set if the inventory or a provider's label names the pool.
	Named bool
	// MaxNewNodes is how many nodes an autoscaler may still add, and MinNodes how many it keeps.
	MaxNewNodes, MinNodes int
	// SizeIsUnknown is set if its nodes hold any pod, for want of a machine type.
	SizeIsUnknown bool
	// Autoscaled is set if the inventory gives it a maxCount, even one that it has reached.
	Autoscaled bool
	// Elastic is set for a pool of Karpenter, Fargate or Autopilot, which choose a node for the pods.
	Elastic bool
	// Limits bound the sums over an elastic pool's nodes.
	Limits []resources.Amount
	// Karpenter is nil unless the pool is one of Karpenter's.
	Karpenter *manifest.NodePool
	Upgrade   manifest.Upgrade
}

// Group is a pool with its machines.
type Group struct {
	Settings
	// Members are positions in Result.Machines.
	Members []int
	// Templates are the nodes that can be added: at least one for each zone.
	Templates []Template
	// Daemons are the DaemonSet pods that a declared pool runs on each node.
	Daemons []*corev1.Pod

	isBounded bool
}

// Template is a node that an autoscaler could add.
type Template struct {
	Machine
	// CopyOf names the existing node whose DaemonSet pods it would run. If it is empty, it would run the group's.
	CopyOf string
}

// templateName stands for the name of a template node.
const templateName = "new-node"

var defaultUpgrade = manifest.Upgrade{MaxSurge: 1}

// Input is what pools are made from.
type Input struct {
	// Machines are the inventory's nodes, sorted by name.
	Machines []Machine
	Declared []manifest.Pool
	Provider kube.Provider
	// RequestsDisk is set if some pod requests ephemeral storage. Devices are the further resources that pods request.
	RequestsDisk bool
	Devices      []corev1.ResourceName
	// HasAutoscalerPods is set if the cluster autoscaler runs on the nodes.
	HasAutoscalerPods bool
	Doubts            Doubts

	// NodePools are Karpenter's objects.
	NodePools               []*manifest.Object
	HasFargate, IsAutopilot bool
	// Demand lists the pods that those may have to make nodes for, and DaemonRequests what all DaemonSets take of one.
	Demand         []Demand
	DaemonRequests resources.List
	// VolumeZones are the zones in which there are volumes.
	VolumeZones []string
}

// Result has every machine in a group.
type Result struct {
	// Machines are those of the Input, with what their pools say of them.
	Machines []Machine
	// Groups are in the order in which an autoscaler tries them.
	Groups      []*Group
	Skipped     []finding.Skipped
	Assumptions []Assumption
}

// Read makes the pools.
func Read(in Input) Result {
	r := &reader{in: in, isGrouped: make([]bool, len(in.Machines))}
	r.Machines = slices.Clone(in.Machines)
	r.addDeclared()
	r.addInferred()
	for _, object := range in.NodePools {
		r.addKarpenter(object.Ref.Name, object.Value.(*manifest.NodePool))
	}
	if in.HasFargate {
		r.addFargate()
	}
	if in.IsAutopilot {
		r.addAutopilot()
	}
	r.doubtGrowth()
	slices.SortStableFunc(r.Groups, func(a, b *Group) int { return b.weight() - a.weight() })
	return r.Result
}

type reader struct {
	Result
	in Input
	// isGrouped is parallel to Machines.
	isGrouped []bool
}

func (r *reader) addGroup(name string, declared declaredPool) *Group {
	group := &Group{Settings: Settings{
		Name:        name,
		Named:       true,
		MaxNewNodes: max(declared.MaxCount-len(declared.Nodes), 0),
		MinNodes:    declared.MinCount,
		Autoscaled:  declared.Autoscaled,
		Upgrade:     *cmp.Or(declared.Upgrade, &defaultUpgrade),
	}}
	group.isBounded = declared.IsBounded
	if declared.lacks(manifest.PoolMaxCount) {
		group.MaxNewNodes = kube.MostNodes
	}
	r.Groups = append(r.Groups, group)
	return group
}

func (r *reader) addMember(group *Group, machine int) {
	group.Members = append(group.Members, machine)
	r.isGrouped[machine] = true
}

func (r *reader) skip(reason string) { r.Skipped = append(r.Skipped, finding.Skipped{Reason: reason}) }

func (g *Group) weight() int {
	if g.Karpenter == nil {
		return 0
	}
	return g.Karpenter.Weight
}

// applyPool takes what a pool states of its nodes beyond their labels.
func (m *Machine) applyPool(declared *manifest.Pool) {
	if declared.Spot != nil {
		m.Spot = *declared.Spot
	} else {
		m.Spot = kube.IsSpot(m.Labels)
	}
	if declared.AttachLimit != nil {
		m.AttachLimits = map[string]int{"": int(*declared.AttachLimit)}
	}
}

// boundlessDisk is for a node whose ephemeral storage is not known.
var boundlessDisk = resources.Amount{Name: corev1.ResourceEphemeralStorage, Value: resources.Boundless}
