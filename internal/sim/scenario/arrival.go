package scenario

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// arriveAll creates the workloads' pods.
func (s *Simulation) arriveAll(states []*WorkloadState) {
	for _, state := range states {
		s.inherit(state)
	}
	// Pods that run already have their room, which no newcomer can take. Those that are too many give it up.
	for _, state := range states {
		onlyShrinks := state.awaitsArrival && len(state.current.pods) >= state.Replicas
		if state.Controller == cluster.DaemonSet || onlyShrinks {
			s.arrive(state, state.Replicas)
		} else if state.InheritedPods > 0 && len(state.Inherited) == 0 && state.Controller.Scales() {
			s.arrive(state, min(state.InheritedPods, state.Replicas))
		}
	}
	for _, state := range states {
		switch {
		case state.Controller == cluster.DaemonSet || state.OffPeak():
		case state.Gang == nil:
			s.arrive(state, state.Replicas)
		case state.Gang.Members[0] == state.Workload:
			s.arriveInGang(state.Gang, states)
		}
	}
	for _, state := range states {
		switch {
		case state.OffPeak():
			s.tryOffPeak(state, states)
		case state.YieldsTo != nil && !s.LacksPods(findState(states, state.YieldsTo)):
			s.Scale(state, 0)
		case len(state.StuckPodNodes) > 0 && state.Simulated():
			s.strand(state)
		}
	}
	s.endFinishedRollouts()
}

// findState is StateOf that also finds a workload of the base.
func findState(states []*WorkloadState, w *cluster.Workload) *WorkloadState {
	i := slices.IndexFunc(states, func(state *WorkloadState) bool { return state.Workload == w })
	return states[i]
}

// arrive starts a workload's controller, and lets the cluster settle.
func (s *Simulation) arrive(state *WorkloadState, replicas int) {
	if !state.CreatesPods() {
		return
	}
	if state.current.info == nil {
		state.current.info = s.Scheduler.PodInfo(state.Workload, state.Pod)
	}
	if state.replicaSets == 0 && state.InheritedPods > 0 {
		journal.Set(s.journal, &state.replicaSets, 1) // The inventory's ReplicaSets are counted already.
	} else if state.replicaSets == 0 {
		s.claimReplicaSet(state)
	}
	if state.awaitsArrival {
		s.takeOver(state)
	}
	if daemons, ok := state.controller.(*daemonSet); ok {
		journal.Append(s.journal, &s.daemonSets, state)
		for _, node := range s.Scheduler.Nodes() {
			if daemons.byNode[node] == nil {
				daemons.addNode(s, state, node)
			}
		}
	}
	s.Scale(state, replicas)
}

// tryOffPeak runs a CronJob while the larger ones that never run beside it have no
// pods. If it fits, its Job ends; if not, its pods stay Pending, to be reported.
func (s *Simulation) tryOffPeak(cronJob *WorkloadState, states []*WorkloadState) {
	for _, larger := range cronJob.NeverOverlaps {
		s.Scale(findState(states, larger), 0)
	}
	s.arrive(cronJob, cronJob.Replicas)
	if !s.LacksPods(cronJob) {
		s.Scale(cronJob, 0)
	}
	for _, larger := range cronJob.NeverOverlaps {
		s.Scale(findState(states, larger), larger.Replicas)
	}
}

// strand takes away the pods of a StatefulSet that the inventory has on unreachable
// nodes. Nothing replaces them until their nodes are deleted.
func (s *Simulation) strand(state *WorkloadState) {
	set := state.controller.(*statefulSet)
	s.stranded = append(s.stranded, state)
	for _, ordinal := range slices.Sorted(maps.Keys(state.StuckPodNodes)) {
		if pod := set.podAt(ordinal); pod != nil && pod.ready {
			s.deletePod(pod)
			state.stranded++
		}
	}
	s.settle()
}

// replaceStranded lets StatefulSets replace the stranded pods whose nodes have been deleted.
func (s *Simulation) replaceStranded() {
	for _, state := range s.stranded {
		set, ok := state.controller.(*statefulSet)
		if !ok {
			continue
		}
		for ordinal, pod := range set.pods {
			node := s.Scheduler.Node(state.StuckPodNodes[ordinal])
			nodeIsDeleted := node != nil && node.State() == scheduler.Absent
			isStranded := pod != nil && pod.deleted && !pod.Terminating
			if nodeIsDeleted && isStranded {
				set.lost(s, pod)
				journal.Add(s.journal, &state.stranded, -1)
				s.markChanged(state)
				s.requestSync(state)
			}
		}
	}
	s.settle()
}
