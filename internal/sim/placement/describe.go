package placement

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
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

// describeWorkloads lists runs by namespace, kind and name, and then the
// inventory's pods that were harmed.
func describeWorkloads(s *scenario.Simulation, runs []*scenario.WorkloadState, voting quorums) []outcome.Workload {
	workloads := make([]outcome.Workload, 0, len(runs))
	for _, run := range runs {
		w := describeRun(s, run)
		w.QuorumLost = s.LostMajority(voting[run.Workload])
		workloads = append(workloads, w)
	}
	byRef := func(a, b outcome.Workload) int { return cluster.CompareRefs(a.Object, b.Object) }
	slices.SortStableFunc(workloads, byRef)
	listed := map[*scenario.Pod]bool{}
	for _, pod := range s.Disrupted() {
		if listed[pod] {
			continue
		}
		listed[pod] = true
		workloads = append(workloads, describeResident(s, pod))
	}
	slices.SortFunc(workloads[len(runs):], byRef)
	return workloads
}

func blank(s *scenario.Simulation, ref finding.Object, pod *cluster.Pod) outcome.Workload {
	w := outcome.Workload{
		Object:        ref,
		Unit:          s.Cluster.Unit,
		Nodes:         map[string]int{},
		Priority:      pod.Priority,
		PriorityClass: pod.Spec.PriorityClassName,
		MilliCPU:      pod.Requests.CPU,
		MemoryBytes:   pod.Requests.Memory,
	}
	if pod.PriorityClass != nil {
		w.PriorityClass = pod.PriorityClass.Name
	}
	return w
}

func describeRun(s *scenario.Simulation, run *scenario.WorkloadState) outcome.Workload {
	w := blank(s, run.Ref, run.Pod)
	harm := s.Harm(run)
	w.Part = run.Part
	w.Desired, w.Running, w.Message, w.Refused = s.Desired(run), run.Running(), s.Message(run), s.Refused(run)
	w.Pending = harm.Pending
	w.Preempted = harm.Preempted
	w.Stalled = harm.Stalled
	w.Undrained = harm.Undrained
	for node, count := range run.Placement() {
		w.Nodes[node.Name] = count
	}
	for _, loss := range run.Preempted {
		if !slices.Contains(w.PreemptedBy, loss.By.Ref) {
			w.PreemptedBy = append(w.PreemptedBy, loss.By.Ref)
		}
	}
	if run.Refusal() == nil {
		w.NotSimulated = run.NotSimulated
	}
	// A DaemonSet's pod is of no use without its node.
	if run.Simulated() && w.Refused == "" && run.Controller != cluster.DaemonSet {
		w.Down = max(w.Desired-w.Running-w.Pending, 0)
	}
	switch {
	case w.Undrained:
		w.Blocked = blocked(s, run.Undrained)
	case w.Stalled && w.Refused != "":
		w.Blocked = "a new pod is refused, and no more old ones may leave"
	case w.Stalled && w.Pending == 0 && run.AwaitsLostNode():
		w.Blocked = "it waits for a pod on an unreachable node, until that Node is deleted"
	case w.Stalled:
		w.Blocked = "a pod stays Pending, and no more old ones may leave"
	}
	return w
}

func blocked(s *scenario.Simulation, b *scenario.EvictionRefusal) string {
	words := b.String()
	if b.Pod != "" {
		words = "pod " + b.Pod + " stays on node " + b.Node.Name + ": " + words
	} else {
		words = "a pod stays on node " + b.Node.Name + ": " + words
	}
	if provider := s.Cluster.Provider; provider.Name != "" && s.Upgrades() {
		words += "; " + provider.Title + " " + provider.StuckUpgrade
	}
	return words
}

func describeResident(s *scenario.Simulation, pod *scenario.Pod) outcome.Workload {
	w := blank(s, pod.Existing.Ref, pod.Existing.Pod)
	w.Resident, w.Desired = true, 1
	if owner := pod.Owner.Ref; owner != w.Object {
		w.Owner = owner
	}
	if pod.Blockage != nil {
		w.Undrained, w.Blocked = true, blocked(s, pod.Blockage)
	}
	if pod.Node != nil && pod.Node.Live() {
		w.Running, w.Nodes[pod.Node.Name] = 1, 1
	}
	for _, loss := range pod.Owner.Preempted {
		if loss.Pod == pod {
			w.Preempted = 1
			w.PreemptedBy = []finding.Object{loss.By.Ref}
		}
	}
	return w
}

func describeNodes(s *scenario.Simulation) []outcome.Node {
	nodes := make([]outcome.Node, 0, len(s.Cluster.Nodes))
	for _, node := range slices.Concat(s.Scheduler.Nodes()[:len(s.Cluster.Nodes)], s.Added(), s.Upgraded()) {
		nodes = append(nodes, describeNode(s, node))
	}
	return nodes
}

var stateNames = map[scheduler.State]outcome.NodeState{
	scheduler.Ready:       outcome.Ready,
	scheduler.Cordoned:    outcome.Cordoned,
	scheduler.Unreachable: outcome.Unreachable,
	scheduler.Absent:      outcome.Removed,
}

func describeNode(s *scenario.Simulation, node *scheduler.Node) outcome.Node {
	described := outcome.Node{
		Name: node.Name, Zone: node.Zone(), Pool: node.Pool.Name, State: stateNames[node.State()], Added: node.Added,
		MilliCPU:    outcome.Usage{Requested: node.Used.CPU, Allocatable: node.Allocatable.CPU},
		MemoryBytes: outcome.Usage{Requested: node.Used.Memory, Allocatable: node.Allocatable.Memory},
		Pods:        outcome.Usage{Requested: node.Used.Pods, Allocatable: node.Allocatable.Pods},
	}
	if described.State == outcome.Ready && node.Spec.Unschedulable {
		described.State = outcome.Cordoned
	}
	for _, taint := range node.Taints() {
		described.Taints = append(described.Taints, taint.ToString())
	}
	for _, pod := range node.Pods {
		if s.PodOf(pod).Owner.Existing {
			described.Residents++
		}
	}
	return described
}
