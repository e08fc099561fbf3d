package scenario

import (
	"iter"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// WorkloadState is the state of one workload in a simulation.
type WorkloadState struct {
	*cluster.Workload
	// Preempted are its pods that were preempted, and Victims those that it preempted.
	Preempted, Victims []PreemptedPod
	// Undrained is set when an eviction of one of its pods is refused for good.
	Undrained *EvictionRefusal

	controller controller
	// arrival numbers the states as they were made, and nameRank by kind, namespace and name.
	arrival, nameRank int
	replicas          int
	// replicaSets counts those that it has, where a quota limits them.
	replicaSets int
	// refusedReplicaSet is the charge that keeps the newest revision from getting one.
	refusedReplicaSet *quotas.Charge
	// unreplaced are the lost pods of an existing owner whose successors a quota refuses.
	unreplaced []*Pod
	// claimedOrdinals counts the pods of a StatefulSet whose claims have been made.
	claimedOrdinals int
	// awaitsArrival is set while it has inherited pods, and its controller has yet to start.
	awaitsArrival bool
	// heldWith lists the members of its gang, while that does not fit.
	heldWith []*WorkloadState
	// terminating counts the pods that cannot exit, because their node has failed in the simulation.
	terminating int
	// stranded counts the pods on nodes that the inventory has as unreachable.
	stranded int
	// underBudget is parallel to the workload's budgets.
	underBudget []budgetedPods
	// overQuota is the charge that keeps the next pod from being created.
	overQuota *quotas.Charge

	// current is the newest revision, and previous the one that it replaces, if any.
	current, previous *revision
	// laterRevisions caches those after the first from one what-if to another.
	laterRevisions []*revision
	// rollouts counts the later revisions that have been started.
	rollouts int
	// hasRollout is set once a rollout has been asked for, whether or not it can start.
	hasRollout bool
	// rolloutWaits is set while nothing has changed since the rollout could not move.
	rolloutWaits bool

	// needsSync and touched are set while it is in the simulation's toSync and touched.
	needsSync, touched bool
	// absent is set for a workload that has been deleted, or is yet to be created.
	absent bool
}

// budgetedPods counts the pods of one workload that one budget selects.
type budgetedPods struct{ pods, healthy int }

// revision is one version of a workload's pods.
type revision struct {
	workload *cluster.Workload
	pod      *cluster.Pod
	info     *scheduler.PodInfo
	// wanted is the ReplicaSet's replicas, for controllers that have one.
	wanted int
	// pods leaves out those that are terminating.
	pods           []*Pod
	pending, ready int
}

// controller makes and replaces a workload's pods.
type controller interface {
	// sync creates the pods that are missing and deletes those too many.
	sync(s *Simulation, state *WorkloadState)
	// lost is told of a pod that something else deleted, or left Terminating.
	lost(s *Simulation, pod *Pod)
	// step moves a rollout on, and reports whether it could.
	step(s *Simulation, state *WorkloadState) bool
	// desired is how many pods should run.
	desired(s *Simulation, state *WorkloadState) int
}

func controllerOf(w *cluster.Workload) controller {
	switch {
	case w.KnownByPods():
		return existingOwner{}
	case w.Controller == cluster.StatefulSet:
		return &statefulSet{}
	case w.Controller == cluster.DaemonSet:
		return &daemonSet{}
	case w.Controller == cluster.Job, w.Controller == cluster.BarePod:
		return &job{}
	}
	return replicaSet{}
}

func (s *Simulation) newState(w *cluster.Workload) *WorkloadState {
	state := &WorkloadState{
		Workload:    w,
		controller:  controllerOf(w),
		arrival:     len(s.states),
		replicas:    w.Replicas,
		underBudget: make([]budgetedPods, len(w.Budgets)),
		current:     &revision{pod: w.Pod, pods: make([]*Pod, 0, len(w.ExistingPods))},
	}
	s.states[w] = state
	return state
}

// PodInfo is that of the workload's newest pods. It is nil unless simulated.
func (w *WorkloadState) PodInfo() *scheduler.PodInfo { return w.current.info }

// IsAbsent reports whether the workload has been deleted, or is yet to be created.
func (w *WorkloadState) IsAbsent() bool { return w.absent }

func (w *WorkloadState) revisions() []*revision {
	if w.previous == nil {
		return []*revision{w.current}
	}
	return []*revision{w.previous, w.current}
}

// Running counts the pods, of any revision, on live nodes.
func (w *WorkloadState) Running() int {
	if w.previous != nil {
		return w.current.ready + w.previous.ready
	}
	return w.current.ready
}

// Updated counts the running pods of the newest revision.
func (w *WorkloadState) Updated() int { return w.current.ready }

// pendingObjects counts the Pending pods that are kept as objects. See maxPendingObjects.
func (w *WorkloadState) pendingObjects() int {
	if w.previous != nil {
		return w.current.pending + w.previous.pending
	}
	return w.current.pending
}

// uncreated counts the pods that the controller wants and has not made.
func (w *WorkloadState) uncreated() (count int) {
	switch controller := w.controller.(type) {
	case *statefulSet:
		return w.replicas - len(controller.pods) + controller.vacant
	case *daemonSet:
		return len(controller.toFill)
	case existingOwner, unsimulatedOwner:
		return len(w.unreplaced)
	}
	for _, rev := range w.revisions() {
		count += rev.wanted - len(rev.pods)
	}
	return count
}

// Pods yields the pods that are not terminating, in no particular order.
func (w *WorkloadState) Pods() iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) {
		for _, rev := range w.revisions() {
			for _, pod := range rev.pods {
				if !yield(pod) {
					return
				}
			}
		}
	}
}

// Placement counts the running pods on each node.
func (w *WorkloadState) Placement() map[*scheduler.Node]int {
	placement := map[*scheduler.Node]int{}
	for pod := range w.Pods() {
		if pod.ready {
			placement[pod.Node]++
		}
	}
	return placement
}

// OldestPending returns the pod that has waited longest, or nil.
func (w *WorkloadState) OldestPending() *Pod {
	if w.pendingObjects() == 0 {
		return nil
	}
	var oldest *Pod
	for pod := range w.Pods() {
		if pod.Node == nil && (oldest == nil || pod.ID < oldest.ID) {
			oldest = pod
		}
	}
	return oldest
}

// AwaitsLostNode reports whether pods of the workload are on an unreachable node.
func (w *WorkloadState) AwaitsLostNode() bool {
	if w.terminating+w.stranded > 0 {
		return true
	}
	daemons, isDaemonSet := w.controller.(*daemonSet)
	return isDaemonSet && len(daemons.unreachable) > 0
}
