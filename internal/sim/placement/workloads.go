package placement

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// quorums gives each member of a quorum all its members.
type quorums map[*cluster.Workload][]*cluster.Workload

func quorumsOf(c *cluster.Cluster) quorums {
	all := quorums{}
	for _, members := range analysis.Quorums(c) {
		for _, w := range members {
			all[w] = members
		}
	}
	return all
}

// healthOf adds the quorum to what the simulation says of one workload.
func healthOf(s *scenario.Simulation, state *scenario.WorkloadState, members quorums) outcome.Health {
	health := s.Health(state)
	health.QuorumLost = s.LostMajority(members[state.Workload])
	return health
}

// describeWorkloads lists workloads by namespace, kind and name, and then the
// existing pods that were disrupted.
func describeWorkloads(s *scenario.Simulation, states []*scenario.WorkloadState, members quorums) []outcome.Workload {
	workloads := make([]outcome.Workload, 0, len(states))
	for _, state := range states {
		workloads = append(workloads, describeWorkload(s, state, healthOf(s, state, members)))
	}
	byRef := func(a, b outcome.Workload) int { return cluster.CompareRefs(a.Object, b.Object) }
	slices.SortStableFunc(workloads, byRef)
	for _, pod := range lists.Union(s.Disrupted()) {
		workloads = append(workloads, describeExistingPod(s, pod))
	}
	slices.SortFunc(workloads[len(states):], byRef)
	return workloads
}

// newWorkload fills in what no scenario changes.
func newWorkload(s *scenario.Simulation, ref finding.Object, pod *cluster.Pod) outcome.Workload {
	w := outcome.Workload{
		Object:        ref,
		Unit:          s.Cluster.Unit,
		Nodes:         map[string]int{},
		Priority:      pod.Priority,
		PriorityClass: pod.Spec.PriorityClassName,
		MilliCPU:      pod.Requests.CPU,
		MemoryBytes:   pod.Requests.Memory,
		DeviceClasses: pod.Devices.Classes(),
	}
	if pod.PriorityClass != nil {
		w.PriorityClass = pod.PriorityClass.Name
	}
	return w
}

func describeWorkload(s *scenario.Simulation, state *scenario.WorkloadState, health outcome.Health) outcome.Workload {
	w := newWorkload(s, state.Ref, state.Pod)
	w.Part = state.Part
	w.SetHealth(health)
	w.Message = s.SchedulerMessage(state)
	w.Refused = s.WhyRefused(state)
	w.Blocked = whyBlocked(s, state, health)
	if state.Refusal() == nil {
		w.NotSimulated = state.NotSimulated
	}
	for node, count := range state.Placement() {
		w.Nodes[node.Name] = count
	}
	for _, loss := range state.Preempted {
		if !slices.Contains(w.PreemptedBy, loss.By.Ref) {
			w.PreemptedBy = append(w.PreemptedBy, loss.By.Ref)
		}
	}
	return w
}

// whyBlocked is empty unless a drain or a rollout cannot finish.
func whyBlocked(s *scenario.Simulation, state *scenario.WorkloadState, health outcome.Health) string {
	switch {
	case health.Undrained:
		return whyUndrained(s, state.Undrained)
	case !health.Stalled:
		return ""
	case health.Refused:
		return "a new pod is refused, and maxUnavailable keeps the old pods"
	case health.Pending == 0 && state.AwaitsLostNode():
		return "it waits for a pod on an unreachable node, until that Node is deleted"
	}
	return "a pod stays Pending, and maxUnavailable keeps the old pods"
}

func whyUndrained(s *scenario.Simulation, refusal *scenario.EvictionRefusal) string {
	pod := "a pod"
	if refusal.Pod != "" {
		pod = "pod " + refusal.Pod
	}
	words := fmt.Sprintf("%s stays on node %s: %s", pod, refusal.Node.Name, refusal)
	if provider := s.Cluster.Provider; provider.Name != "" && s.HasUpgraded() {
		words += "; " + provider.Title + " " + provider.StuckUpgrade
	}
	return words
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
