package placement

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// existingStates are those of the workloads that own the inventory's pods.
func existingStates(s *scenario.Simulation) (states []*scenario.WorkloadState) {
	for _, w := range s.Cluster.ExistingWorkloads {
		states = append(states, s.StateOf(w))
	}
	return states
}

func isPerNode(state *scenario.WorkloadState) bool {
	isStatic := func(pod *cluster.ExistingPod) bool { return pod.Mirror }
	return state.Controller == cluster.DaemonSet || slices.ContainsFunc(state.ExistingPods, isStatic)
}

// existingHealth tells only what the simulation has done. A pod that the inventory has as not Ready
// counts as running, and one that it has on an unreachable node is not expected to run.
func existingHealth(s *scenario.Simulation, state *scenario.WorkloadState) outcome.Health {
	health := outcome.Health{Harm: s.Harm(state), MayBeAbsent: isPerNode(state)}
	for _, pods := range podsByNode(state) {
		health.Running += pods
	}
	if health.MayBeAbsent {
		health.Desired = health.Running + health.Pending
		return health
	}
	for _, pod := range state.ExistingPods {
		if pod.IsUnscheduled() || !s.Scheduler.Node(pod.Node).Unreachable() {
			health.Desired++
		}
	}
	return health
}

// describeDisruptedPods lists the existing pods that were preempted, or could not be evicted.
func describeDisruptedPods(s *scenario.Simulation) (pods []outcome.Workload) {
	for _, pod := range lists.Union(s.Disrupted()) {
		pods = append(pods, describeExistingPod(s, pod))
	}
	slices.SortFunc(pods, byRef)
	return pods
}

// describeExistingPod shows one pod of the inventory as a workload.
func describeExistingPod(s *scenario.Simulation, pod *scenario.Pod) outcome.Workload {
	w := newWorkload(s, pod.Existing.Ref, pod.Existing.Pod)
	w.Existing = true
	if owner := pod.Owner.Ref; owner != w.Object {
		w.Owner = owner
	}
	health := outcome.Health{Desired: 1, MayBeAbsent: true}
	if pod.EvictionRefusal != nil {
		health.Undrained = true
		w.Blocked = whyUndrained(s, pod.EvictionRefusal)
	}
	if pod.Node != nil && pod.Node.Live() {
		health.Running = 1
		w.Nodes[pod.Node.Name] = 1
	}
	for _, loss := range pod.Owner.Preempted {
		if loss.Pod == pod {
			health.Preempted = 1
			w.PreemptedBy = []finding.Object{loss.By.Ref}
		}
	}
	w.SetHealth(health)
	return w
}
