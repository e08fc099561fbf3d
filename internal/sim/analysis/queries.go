package analysis

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// ShareDomain reports whether pods of two workloads were placed in one domain of a topology key.
func (a *Analysis) ShareDomain(one, other *cluster.Workload, key string) bool {
	occupied := map[string]bool{}
	for node := range a.sim.StateOf(one).Placement() {
		occupied[node.Labels[key]] = true
	}
	for node := range a.sim.StateOf(other).Placement() {
		if occupied[node.Labels[key]] {
			return true
		}
	}
	return false
}

// CouldUse reports whether some node of the inventory both suits the caller and could take
// a pod of the workload, if only the fixed pods were in the way.
func (a *Analysis) CouldUse(w *cluster.Workload, suits func(*cluster.Node) bool) bool {
	return slices.ContainsFunc(a.candidateNodes(w), func(node candidateNode) bool {
		count, _ := node.holds(w.Pod)
		return !node.Added && count > 0 && suits(node.Node)
	})
}

// Hosts lists the nodes that a workload's pods were placed on, by name. It has none without an inventory.
func (a *Analysis) Hosts(w *cluster.Workload) (nodes []*cluster.Node) {
	if a.sim == nil {
		return nil
	}
	for node := range a.sim.StateOf(w).Placement() {
		nodes = append(nodes, node.Node)
	}
	slices.SortFunc(nodes, byName)
	return nodes
}

func byName(a, b *cluster.Node) int { return strings.Compare(a.Name, b.Name) }

// Eligible lists the nodes that a workload may use, and those that could be added for it.
func (a *Analysis) Eligible(w *cluster.Workload) (nodes []*cluster.Node) {
	if a.sim == nil || a.sim.StateOf(w).PodInfo() == nil {
		return nil
	}
	eligible := a.viewOf(w).Eligibility()
	for _, node := range eligible.Nodes {
		if !node.Added {
			nodes = append(nodes, node.Node)
		}
	}
	return append(nodes, eligible.Templates...)
}

// Selects reports whether a workload's node selection matches a node, whatever its taints.
func (a *Analysis) Selects(w *cluster.Workload, node *cluster.Node) bool {
	if simulated := a.sim.Scheduler.Node(node.Name); simulated != nil {
		return a.viewOf(w).Selects(simulated)
	}
	return a.viewOf(w).SelectsTemplate(node)
}

// WorkloadsOnTaintedNodes has each such node, and each that an autoscaler could add. It lists the workloads with a
// pod there that are no DaemonSets.
func (a *Analysis) WorkloadsOnTaintedNodes() map[*cluster.Node][]*cluster.Workload {
	workloads := map[*cluster.Node][]*cluster.Workload{}
	for _, node := range a.sim.Scheduler.Nodes() {
		if len(node.Spec.Taints) == 0 {
			continue
		}
		workloads[node.Node] = nil
		for _, pod := range node.Pods {
			if owner := a.sim.PodOf(pod).Owner.Workload; !isDaemonSet(owner) {
				workloads[node.Node] = append(workloads[node.Node], owner)
			}
		}
	}
	for _, template := range a.cluster.TemplateNodes() {
		if len(template.Spec.Taints) > 0 {
			workloads[template] = nil
		}
	}
	return workloads
}

// viewOf tells which nodes the pods of a simulated workload select and tolerate.
func (a *Analysis) viewOf(w *cluster.Workload) *scheduler.View {
	return a.sim.Scheduler.View(a.sim.StateOf(w).PodInfo())
}

// inventoryNodes leaves out the nodes that the simulation has added.
func (a *Analysis) inventoryNodes() []*scheduler.Node {
	return a.sim.Scheduler.Nodes()[:len(a.cluster.Nodes)]
}

func (a *Analysis) lacksPods(w *cluster.Workload) bool { return a.sim.LacksPods(a.sim.StateOf(w)) }

// desiredPods is how many pods a workload should run once the unit is applied.
func (a *Analysis) desiredPods(w *cluster.Workload) int {
	switch {
	case a.sim != nil:
		return a.sim.Desired(a.sim.StateOf(w))
	case w.OffPeak():
		return 0
	}
	return w.Replicas
}
