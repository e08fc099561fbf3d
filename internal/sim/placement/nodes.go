package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// nodes lists the inventory's nodes, and then those that autoscalers and upgrades have added.
func (d *describer) nodes(s *scenario.Simulation) []outcome.Node {
	declared := s.Scheduler.Nodes()[:len(s.Cluster.Nodes)]
	nodes := make([]outcome.Node, 0, len(declared))
	for _, node := range slices.Concat(declared, s.Added(), s.UpgradeReplacements()) {
		nodes = append(nodes, d.node(s, node))
	}
	return nodes
}

var nodeStates = map[scheduler.State]outcome.NodeState{
	scheduler.Ready:       outcome.Ready,
	scheduler.Cordoned:    outcome.Cordoned,
	scheduler.Unreachable: outcome.Unreachable,
	scheduler.Absent:      outcome.Removed,
}

func (d *describer) node(s *scenario.Simulation, node *scheduler.Node) outcome.Node {
	described := outcome.Node{
		Name:        node.Name,
		Zone:        node.Zone(),
		Pool:        node.Pool.Name,
		State:       nodeStates[node.State()],
		Added:       node.Added,
		MachineType: node.Labels[corev1.LabelInstanceTypeStable],
		MilliCPU:    outcome.Usage{Requested: node.Used.CPU, Allocatable: node.Allocatable.CPU},
		MemoryBytes: outcome.Usage{Requested: node.Used.Memory, Allocatable: node.Allocatable.Memory},
		Pods:        outcome.Usage{Requested: node.Used.Pods, Allocatable: node.Allocatable.Pods},
		Devices:     outcome.Usage{Requested: int64(node.Stock.InUse()), Allocatable: int64(node.Devices.Count())},
	}
	if node.Pool.SizeIsUnknown {
		described.SizeIsUnknown = true
		described.MilliCPU.Allocatable = 0
		described.MemoryBytes.Allocatable = 0
	}
	if described.State == outcome.Ready && node.Spec.Unschedulable {
		described.State = outcome.Cordoned
	}
	described.ExtendedResources = d.extendedResourcesOf(node)
	for _, taint := range node.Taints() {
		described.Taints = append(described.Taints, taint.ToString())
	}
	for _, pod := range node.Pods {
		if s.PodOf(pod).Owner.Existing {
			described.ExistingPods++
		}
	}
	return described
}

// extendedResourcesOf leaves out the many that device plugins offer and no pod wants.
func (d *describer) extendedResourcesOf(node *scheduler.Node) (usage map[string]outcome.Usage) {
	for _, offered := range node.Allocatable.Others {
		name := string(offered.Name)
		if offered.Value == 0 || !d.isRequested[name] && !strings.HasSuffix(name, "/gpu") {
			continue
		}
		if usage == nil {
			usage = map[string]outcome.Usage{}
		}
		usage[name] = outcome.Usage{Requested: node.Used.Get(offered.Name), Allocatable: offered.Value}
	}
	return usage
}
