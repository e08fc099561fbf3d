package placement

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// describer turns the simulations of one cluster into plain data.
type describer struct {
	// quorums gives each member of a quorum all its members.
	quorums map[*cluster.Workload][]*cluster.Workload
	// isRequested holds the extended resources that some pod requests.
	isRequested map[string]bool
	// origin has the nodes of each workload's pods before the scenario. It is nil for apply, in which no pod moves.
	origin map[workloadKey]map[string]int
}

// workloadKey is the same in every simulation of a cluster, and on both sides of a change.
type workloadKey struct {
	cluster.ID
	isExisting bool
}

func keyOf(state *scenario.WorkloadState) workloadKey {
	return workloadKey{ID: state.ID(), isExisting: state.Existing}
}

func newDescriber(c *cluster.Cluster) *describer {
	d := &describer{quorums: map[*cluster.Workload][]*cluster.Workload{}, isRequested: map[string]bool{}}
	for _, members := range analysis.Quorums(c) {
		for _, w := range members {
			d.quorums[w] = members
		}
	}
	for _, w := range slices.Concat(c.Workloads, c.ExistingWorkloads) {
		for name := range extendedRequests(w.Pod) {
			d.isRequested[name] = true
		}
	}
	return d
}

// compareWith makes later descriptions say which pods have come and gone since now.
func (d *describer) compareWith(s *scenario.Simulation) {
	d.origin = map[workloadKey]map[string]int{}
	for _, state := range slices.Concat(s.States, s.Removed, existingStates(s)) {
		d.origin[keyOf(state)] = podsByNode(state)
	}
}

// describe is given the states of the unit's own workloads.
func (d *describer) describe(result *outcome.Cluster, s *scenario.Simulation, states []*scenario.WorkloadState) {
	result.Nodes = d.nodes(s)
	result.Workloads = append(d.workloads(s, states), describeDisruptedPods(s)...)
	result.ExistingWorkloads = d.workloads(s, existingStates(s))
	result.Added = cluster.CountNodes(s.AddedModelNodes())
}

// podsByNode also counts the pods that the inventory lists as not Ready, since a drain moves those too.
func podsByNode(state *scenario.WorkloadState) map[string]int {
	counts := map[string]int{}
	for pod := range state.Pods() {
		if pod.Node != nil && pod.Node.Live() {
			counts[pod.Node.Name]++
		}
	}
	return counts
}

// gains has the nodes on which the number of pods has changed, and by how much.
func gains(after, before map[string]int) map[string]int {
	changes := map[string]int{}
	for _, nodes := range []map[string]int{after, before} {
		for node := range nodes {
			if change := after[node] - before[node]; change != 0 {
				changes[node] = change
			}
		}
	}
	return changes
}
