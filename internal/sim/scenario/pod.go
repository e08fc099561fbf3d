package scenario

import (
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Pod is a pod and its place among its controller's.
type Pod struct {
	scheduler.Pod
	Owner *WorkloadState
	// Existing is set for a pod of the inventory.
	Existing *cluster.ExistingPod
	// EvictionRefusal is set when a drain cannot evict the pod.
	EvictionRefusal *EvictionRefusal
	// WasUnschedulable is set once the scheduler has found no node for the pod.
	WasUnschedulable bool

	revision *revision
	// listing is set for a bound pod of the inventory, be it an existing or an inherited one.
	listing *cluster.Listing
	// index is where the pod is in its revision's pods.
	index int
	// ordinal is that of a StatefulSet's pod, counted from the first, or the index of a Job's.
	ordinal int
	ready   bool
	deleted bool
}

// Name is empty where the controller makes one up.
func (p *Pod) Name() string {
	if p.Existing != nil {
		return p.Existing.Ref.Name
	}
	owner := p.Owner
	if owner.Controller == cluster.StatefulSet && !owner.KnownByPods() {
		return owner.StatefulSetName() + "-" + strconv.Itoa(owner.Ordinal(p.ordinal))
	}
	return ""
}

// isListedUnready reports whether the inventory has the pod as not Ready. An inherited pod then
// still counts as running, since its manifest is not to blame, but not as healthy for its budget.
func (p *Pod) isListedUnready() bool { return p.listing != nil && p.listing.Unready }

func (p *Pod) isHealthy() bool { return p.ready && !p.isListedUnready() }

// createPod makes a Pending pod that is not yet in the queue.
func (s *Simulation) createPod(state *WorkloadState, rev *revision, info *scheduler.PodInfo, ordinal int) *Pod {
	pod := s.allocatePod()
	*pod = Pod{
		Pod:      scheduler.Pod{PodInfo: info, ID: len(s.pods)},
		Owner:    state,
		revision: rev,
		index:    len(rev.pods),
		ordinal:  ordinal,
	}
	if len(state.ClaimTemplates)+len(info.Spec.Volumes) > 0 {
		pod.Mounts = s.Cluster.Storage.Mounts(state.Workload, info.Pod, state.Ordinal(ordinal))
	}
	journal.Append(s.journal, &s.pods, pod)
	journal.Append(s.journal, &rev.pods, pod)
	journal.Add(s.journal, &rev.pending, 1)
	s.countPod(pod, 1)
	return pod
}

// allocatePod takes pods from blocks, since the simulation of each unit makes all the pods of a dump.
func (s *Simulation) allocatePod() *Pod {
	const blockSize = 56
	if len(s.unusedPods) == 0 {
		s.unusedPods = make([]Pod, blockSize)
	}
	pod := &s.unusedPods[0]
	s.unusedPods = s.unusedPods[1:]
	return pod
}

// countPod counts a pod into its quotas and budgets, or with a delta of -1 out of them.
func (s *Simulation) countPod(pod *Pod, delta int) {
	s.markChanged(pod.Owner)
	s.chargeQuotas(pod, delta)
	for _, budget := range pod.Budgets {
		if i := slices.Index(pod.Owner.Budgets, budget); i >= 0 {
			journal.Add(s.journal, &pod.Owner.underBudget[i].pods, delta)
		}
	}
}

const (
	// simulationStart comes after the start time of any existing pod.
	simulationStart = int64(1) << 40
	// startsNow has bind take the start time from the simulation's clock.
	startsNow = 0
)

// bind starts a pod on a node.
func (s *Simulation) bind(pod *Pod, node *scheduler.Node, started int64) {
	journal.Add(s.journal, &s.clock, 1)
	if started == startsNow {
		started = simulationStart + int64(s.clock)
	}
	pod.Started = started
	s.Scheduler.Bind(&pod.Pod, node)
	journal.Add(s.journal, &pod.revision.pending, -1)
	s.markChanged(pod.Owner)
	s.setReady(pod, node.Live())
	// Its controller may be waiting for it to turn Ready.
	last := len(s.toSyncLater) - 1
	if last < 0 || s.toSyncLater[last] != pod.Owner {
		s.toSyncLater = append(s.toSyncLater, pod.Owner)
	}
}

func (s *Simulation) setReady(pod *Pod, ready bool) {
	if pod.ready == ready {
		return
	}
	delta := -1
	if ready {
		delta = 1
	}
	s.markChanged(pod.Owner)
	journal.Set(s.journal, &pod.ready, ready)
	journal.Add(s.journal, &pod.revision.ready, delta)
	if pod.isListedUnready() {
		return
	}
	for _, budget := range pod.Budgets {
		if i := slices.Index(pod.Owner.Budgets, budget); i >= 0 {
			journal.Add(s.journal, &pod.Owner.underBudget[i].healthy, delta)
		}
	}
}

// deletePod deletes a pod as its own controller does. On an unreachable node it stays, Terminating.
func (s *Simulation) deletePod(pod *Pod) {
	rev := pod.revision
	s.setReady(pod, false)
	if pod.Node == nil {
		journal.Add(s.journal, &rev.pending, -1)
	}
	// Remove moves the last pod into the gap.
	last := rev.pods[len(rev.pods)-1]
	journal.Set(s.journal, &last.index, pod.index)
	journal.Remove(s.journal, &rev.pods, pod.index)
	journal.Set(s.journal, &pod.deleted, true)
	// Its own controller asks for the freed quota first: the others are backing off.
	s.requestSync(pod.Owner)
	s.countPod(pod, -1)
	if pod.Node != nil && pod.Node.State() == scheduler.Unreachable {
		s.Scheduler.Terminate(&pod.Pod)
		journal.Add(s.journal, &pod.Owner.terminating, 1)
		s.chargeObjectCount(pod, 1)
	} else {
		s.Scheduler.Delete(&pod.Pod)
		s.deleteClaims(pod)
	}
}

// lose deletes a pod, and tells its controller.
func (s *Simulation) lose(pod *Pod) {
	if !pod.deleted {
		s.deletePod(pod)
		pod.Owner.controller.lost(s, pod)
	}
}
