package capacity

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/text"
)

// whyNoneCanGo is empty if a search for nodes to remove can be trusted with a goal.
func (s *search) whyNoneCanGo(plan *outcome.Plan) string {
	c := s.cluster
	needsUnknownRoom := func(w *cluster.Workload) bool { return w.NotSimulated != "" || w.ReplicasUnknown }
	unknown := slices.IndexFunc(c.Workloads, needsUnknownRoom)
	unsized := slices.IndexFunc(c.Nodes, func(node *cluster.Node) bool { return node.Pool.SizeIsUnknown })
	switch {
	case unsized >= 0:
		return "the size of the nodes of pool " + c.Nodes[unsized].Pool.Name + " is not known"
	case !plan.Reachable:
		return "adding nodes cannot meet this goal"
	case len(plan.Add) > 0:
		return "it is not met with today's nodes"
	case slices.Contains(s.kinds, scenario.FailZone) && len(c.Zones()) < 2:
		return "the nodes are not in several zones"
	case unknown >= 0:
		return fmt.Sprintf("the size or count of the pods of %s is not known", c.Workloads[unknown].Ref)
	case c.Incomplete && !showsPods(c):
		return "some of what is deployed was not checked, and the inventory does not show its pods"
	}
	return ""
}

// showsPods reports whether the inventory says what runs, beyond what comes with each node.
func showsPods(c *cluster.Cluster) bool {
	isShown := func(w *cluster.Workload) bool {
		return w.Controller != cluster.DaemonSet && (w.Existing || w.InheritedPods > 0)
	}
	return slices.ContainsFunc(c.ExistingWorkloads, isShown) || slices.ContainsFunc(c.Workloads, isShown)
}

// assumedToRun says which pods an answer has left room for.
func assumedToRun(c *cluster.Cluster) string {
	opening := "nothing runs on these nodes but the " + text.Count(len(c.Workloads), "workload") + " of unit " + c.Unit
	if !showsPods(c) {
		return opening + " and the inventory's DaemonSets; to count all that does, make the inventory from a dump"
	}
	pods := 0
	for _, owner := range c.ExistingWorkloads {
		pods += len(owner.ExistingPods)
	}
	return opening + " and the " + text.Count(pods, "other pod") + " that the inventory shows on them"
}

// minSystemNodes keeps a cluster's add-ons up while one of their nodes is down.
const minSystemNodes = 2

// keptNodes says why some nodes must stay that the simulation might take for spare.
func keptNodes(sim *scenario.Simulation) map[*cluster.Node]string {
	kept := map[*cluster.Node]string{}
	usable := usablePools(sim)
	knowsAllPods := showsPods(sim.Cluster)
	systemNodes := map[*cluster.Pool]int{}
	for _, node := range sim.Cluster.Nodes {
		switch {
		case node.RunsControlPlane():
			kept[node] = "it runs the control plane"
		case node.Fargate():
			kept[node] = "Fargate made it for one pod"
		case isSystemNode(node) && systemNodes[node.Pool] < minSystemNodes:
			kept[node] = "the cluster's own add-ons need its pool"
			if !node.Spec.Unschedulable && !node.Unreachable() {
				systemNodes[node.Pool]++
			}
		case !knowsAllPods && !usable[node.Pool]:
			kept[node] = "no workload that was checked can use its pool, so that probably serves other workloads"
		}
	}
	return kept
}

// isSystemNode reports whether the node is in a system pool of AKS, or in one that is kept for add-ons.
func isSystemNode(node *cluster.Node) bool {
	isForAddOns := func(taint corev1.Taint) bool { return taint.Key == "CriticalAddonsOnly" }
	return node.Labels["kubernetes.azure.com/mode"] == "system" || slices.ContainsFunc(node.Spec.Taints, isForAddOns)
}

// usablePools finds those with a node that some workload of the unit may use.
func usablePools(sim *scenario.Simulation) map[*cluster.Pool]bool {
	usable := map[*cluster.Pool]bool{}
	for _, state := range sim.States {
		if state.Controller == cluster.DaemonSet || state.PodInfo() == nil {
			continue
		}
		for _, node := range sim.Scheduler.View(state.PodInfo()).Eligibility().Nodes {
			usable[node.Pool] = true
		}
	}
	return usable
}
