package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// inherit puts the pods that a workload has in the inventory on their nodes. Its controller
// leaves them alone until the workload arrives.
func (s *Simulation) inherit(state *WorkloadState) {
	if len(state.Inherited) == 0 {
		return
	}
	if state.CreatesPods() {
		state.awaitsArrival = true
		state.current.info = s.Scheduler.PodInfo(state.Workload, state.Pod)
	} else {
		state.controller = unsimulatedOwner{declared: state.controller}
	}
	infos := map[*cluster.Pod]*scheduler.PodInfo{}
	for _, inherited := range state.Inherited {
		node := s.Scheduler.Node(inherited.Node)
		if !s.hasPlaceFor(state, inherited, node) {
			continue
		}
		if infos[inherited.Pod] == nil {
			infos[inherited.Pod] = s.Scheduler.PodInfo(state.Workload, inherited.Pod)
		}
		s.startInherited(state, inherited, infos[inherited.Pod], node)
	}
}

// hasPlaceFor is false for a pod that its controller deletes at once, as it wants none on that node or of that ordinal.
func (s *Simulation) hasPlaceFor(state *WorkloadState, inherited cluster.InheritedPod, node *scheduler.Node) bool {
	switch controller := state.controller.(type) {
	case *daemonSet:
		return controller.byNode[node] == nil && s.wantsDaemonOn(state, node)
	case *statefulSet:
		return inherited.Ordinal < min(state.Replicas, kube.MostNodes) && controller.podAt(inherited.Ordinal) == nil
	}
	return true
}

func (s *Simulation) startInherited(
	state *WorkloadState,
	inherited cluster.InheritedPod,
	info *scheduler.PodInfo,
	node *scheduler.Node,
) {
	rev := state.current
	if inherited.Outdated && state.CreatesPods() {
		if state.previous == nil {
			state.previous = &revision{pod: inherited.Pod, info: info}
		}
		rev = state.previous
	}
	ordinal := inherited.Ordinal
	if state.Controller == cluster.Job {
		ordinal = s.vacantIndex(state)
	}
	pod := s.createPod(state, rev, info, ordinal)
	pod.listing = inherited.Listing
	rev.wanted++
	if state.Controller == cluster.DaemonSet {
		pod.PinnedNode = node
	}
	switch controller := state.controller.(type) {
	case *daemonSet:
		controller.adopt(pod)
	case *statefulSet:
		controller.adopt(pod)
		s.claimVolumes(state, ordinal)
	}
	pod.Recorded = inherited.Claims
	s.chargeClaims(pod, 1)
	s.bind(pod, node, startTimeOf(inherited.Listing))
}

func (d *daemonSet) adopt(pod *Pod) {
	n := &daemonNode{node: pod.PinnedNode, current: pod}
	if pod.revision != pod.Owner.current {
		n = &daemonNode{node: pod.PinnedNode, old: pod}
	}
	if d.byNode == nil {
		d.byNode = map[*scheduler.Node]*daemonNode{}
	}
	d.byNode[n.node] = n
	d.nodes = append(d.nodes, n)
}

func (set *statefulSet) adopt(pod *Pod) {
	for len(set.pods) <= pod.ordinal {
		set.pods = append(set.pods, nil)
		set.vacant++
	}
	set.pods[pod.ordinal] = pod
	set.vacant--
}

// takeOver lets the controller at its inherited pods. If some are outdated, that starts a rollout.
func (s *Simulation) takeOver(state *WorkloadState) {
	journal.Set(s.journal, &state.awaitsArrival, false)
	if state.previous != nil && rollsOut(state.Workload) {
		s.claimReplicaSet(state)
		journal.Append(s.journal, &s.rollingOut, state)
		journal.Set(s.journal, &state.hasRollout, true)
	}
}

// endFinishedRollouts keeps later events from being blamed on a rollout that was over by then.
func (s *Simulation) endFinishedRollouts() {
	for _, state := range s.rollingOut {
		if !s.Stalled(state) {
			state.hasRollout = false
			s.pruneReplicaSets(state)
		}
	}
	s.rollingOut = lists.Filter(s.rollingOut, s.Stalled)
}

// ReplaceKeptPods deletes the outdated pods that no rollout replaces, and lets the cluster settle.
func (s *Simulation) ReplaceKeptPods(state *WorkloadState) {
	if state.previous == nil {
		return
	}
	for _, pod := range slices.Clone(state.previous.pods) {
		s.lose(pod)
	}
	s.settle()
}

// unsimulatedOwner holds the inherited pods of a workload whose template is refused or cannot be
// simulated. They take their room like any other pod of the inventory.
type unsimulatedOwner struct {
	existingOwner
	declared controller
}

func (o unsimulatedOwner) desired(s *Simulation, state *WorkloadState) int {
	return o.declared.desired(s, state)
}
