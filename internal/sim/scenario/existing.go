package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// existingOwner stands for the controller of some of the inventory's pods. All it
// knows is to replace a lost pod with a like one.
type existingOwner struct{}

func (existingOwner) lost(s *Simulation, pod *Pod) {
	if isReplaced(pod) {
		journal.Append(s.journal, &pod.Owner.unreplaced, pod)
		existingOwner{}.sync(s, pod.Owner)
	}
}

// isReplaced reports whether a controller makes another pod for one that is lost.
func isReplaced(pod *Pod) bool {
	isBare := pod.Owner.Controller == cluster.BarePod
	keepsOrdinal := pod.Owner.Controller == cluster.StatefulSet && pod.Terminating
	hasLostItsNode := pod.PinnedNode != nil && !pod.PinnedNode.Live()
	return !isBare && !keepsOrdinal && !hasLostItsNode
}

func (existingOwner) sync(s *Simulation, state *WorkloadState) {
	for len(state.unreplaced) > 0 {
		lost := state.unreplaced[0]
		if !s.admit(state, lost.Pod.Pod) {
			return
		}
		journal.Remove(s.journal, &state.unreplaced, 0)
		s.enqueueSuccessor(lost, lost.PodInfo)
	}
}

func (existingOwner) step(*Simulation, *WorkloadState) bool { return false }

func (existingOwner) desired(_ *Simulation, state *WorkloadState) int { return state.replicas }

// enqueueSuccessor creates a pod in the place of one that has been deleted.
func (s *Simulation) enqueueSuccessor(deleted *Pod, info *scheduler.PodInfo) {
	pod := s.createPod(deleted.Owner, deleted.Owner.current, info, deleted.ordinal)
	pod.PinnedNode = deleted.PinnedNode
	s.enqueue(pod)
}

// addExistingPods puts the inventory's pods on their nodes, or in the queue.
func (s *Simulation) addExistingPods() {
	owners := s.Cluster.ExistingWorkloads
	if s.Cluster.Live {
		owners = s.Cluster.Workloads
	}
	count := 0
	for _, owner := range owners {
		count += len(owner.ExistingPods)
	}
	// The extra half is for replacements, and for the unit's own pods.
	s.pods = make([]*Pod, 0, count*3/2)
	s.existingInfos = make(map[*cluster.Pod]*scheduler.PodInfo, len(owners))
	for _, owner := range owners {
		for _, existing := range owner.ExistingPods {
			if existing.IsUnscheduled() {
				s.addPendingPod(existing)
			} else {
				s.addBoundPod(existing)
			}
		}
		if owner.Live {
			state := s.states[owner]
			state.current.info = s.existingInfos[owner.Pod]
			s.States = append(s.States, state)
		}
	}
	for _, node := range s.Scheduler.Nodes() {
		s.addPoolDaemons(node)
	}
}

// addPendingPod lets a Pending pod of a dump wait again, if it is the scheduler that it waits for.
func (s *Simulation) addPendingPod(existing *cluster.ExistingPod) {
	info := s.existingInfo(existing)
	state := s.states[existing.Owner]
	pin := s.Scheduler.Node(existing.TargetNode())
	isDaemonWithoutNode := state.Controller == cluster.DaemonSet && pin == nil
	isOfOtherScheduler := existing.WhyNotSimulated() != "" && !existing.Pod.IsGated()
	if isOfOtherScheduler || isDaemonWithoutNode {
		s.quota.Take(existing.Pod, 1)
		return
	}
	pod := s.createPod(state, state.current, info, 0)
	pod.Existing = existing
	pod.PinnedNode = pin
	s.enqueue(pod)
}

func startTimeOf(listing *cluster.Listing) int64 {
	if listing.Started.IsZero() {
		return simulationStart
	}
	return max(listing.Started.Unix(), 1)
}

func (s *Simulation) addBoundPod(existing *cluster.ExistingPod) {
	pod := s.bindCopy(existing, s.Scheduler.Node(existing.Node), startTimeOf(existing.Listing))
	pod.Existing = existing
	if existing.Unready {
		s.setReady(pod, false)
	}
	pod.listing = existing.Listing
}

// addPoolDaemons gives an added node the existing DaemonSet pods that its pool runs.
func (s *Simulation) addPoolDaemons(node *scheduler.Node) {
	for _, daemon := range node.Daemons {
		s.bindCopy(daemon, node, startsNow)
	}
}

// bindCopy starts a pod like an existing one on a node, without asking the scheduler.
func (s *Simulation) bindCopy(existing *cluster.ExistingPod, node *scheduler.Node, started int64) *Pod {
	info := s.existingInfo(existing)
	state := s.states[existing.Owner]
	pod := s.createPod(state, state.current, info, 0)
	if state.Controller == cluster.DaemonSet {
		pod.PinnedNode = node
	}
	if existing.Node == node.Name {
		pod.Recorded = existing.Claims
	}
	s.chargeClaims(pod, 1)
	s.bind(pod, node, started)
	return pod
}

// existingInfo compiles an existing pod, and makes its owner's state if that is the first of its pods.
func (s *Simulation) existingInfo(existing *cluster.ExistingPod) *scheduler.PodInfo {
	if info := s.existingInfos[existing.Pod]; info != nil {
		return info
	}
	if s.states[existing.Owner] == nil {
		s.newState(existing.Owner)
	}
	info := s.Scheduler.PodInfo(existing.Owner, existing.Pod)
	s.existingInfos[existing.Pod] = info
	return info
}

// ReplacePods replaces some of a live workload's pods by edited ones, and lets the cluster settle.
func (s *Simulation) ReplacePods(state *WorkloadState, picks func(*Pod) bool, edit func(*cluster.Pod)) {
	edited := map[*scheduler.PodInfo]*scheduler.PodInfo{}
	for _, pod := range slices.Collect(state.Pods()) {
		isOnLostNode := pod.Node != nil && !pod.Node.Live()
		if !picks(pod) || isOnLostNode {
			continue
		}
		if edited[pod.PodInfo] == nil {
			edited[pod.PodInfo] = s.Scheduler.PodInfo(state.Workload, pod.Edited(edit))
		}
		s.deletePod(pod)
		s.enqueueSuccessor(pod, edited[pod.PodInfo])
	}
	s.settle()
}
