package scenario

import (
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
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
	// sortPlace orders the runs by kind, namespace and name.
	arrival, sortPlace int
	replicas, seated   int
	// terminating counts its pods that cannot exit, and stranded those that the inventory has so.
	terminating, stranded int
	// current is the newest revision; previous is the one being replaced.
	current, previous *revision
	// later holds the revisions after the first, kept from one what-if to another.
	// Of those, used have been rolled out.
	later []*revision
	used  int
	// covered is parallel to the workload's budgets.
	covered []coverage
	// overQuota is the charge that keeps the next pod from being created.
	overQuota *cluster.Charge

	// idle is set while nothing has changed since a rollout could not move.
	unsynced, touched, idle, rolled bool
	// absent is set for a workload that has been deleted, or is yet to be created.
	absent bool
}

// PreemptedPod is one preempted pod.
type PreemptedPod struct {
	Pod  *Pod
	By   *WorkloadState
	Node *scheduler.Node
	// Broke lists the budgets that the loss took below their minimum.
	Broke []*cluster.Budget
}

type coverage struct{ pods, healthy int }

// revision is one version of a workload's pods.
type revision struct {
	of   *cluster.Workload
	pod  *cluster.Pod
	info *scheduler.PodInfo
	// wanted is the ReplicaSet's replicas, for controllers that have one.
	wanted int
	// pods leaves out those that are terminating.
	pods           []*Pod
	pending, ready int
}

// controller makes and replaces a workload's pods.
type controller interface {
	// sync creates the pods that are missing and deletes those too many.
	sync(s *Simulation, run *WorkloadState)
	// lost is told of a pod that something else deleted, or left Terminating.
	lost(s *Simulation, pod *Pod)
	// step moves a rollout on, and reports whether it could.
	step(s *Simulation, run *WorkloadState) bool
	// desired is how many pods should run.
	desired(s *Simulation, run *WorkloadState) int
}

func (s *Simulation) newRun(w *cluster.Workload) *WorkloadState {
	run := &WorkloadState{
		Workload:   w,
		controller: controllerOf(w),
		arrival:    len(s.runOf),
		replicas:   w.Replicas,
		covered:    make([]coverage, len(w.Budgets)),
		current:    &revision{pod: w.Pod, pods: make([]*Pod, 0, len(w.ExistingPods))},
	}
	s.runOf[w] = run
	return run
}

func controllerOf(w *cluster.Workload) controller {
	switch {
	case w.KnownByPods():
		return residents{}
	case w.Controller == cluster.StatefulSet:
		return &statefulSet{}
	case w.Controller == cluster.DaemonSet:
		return &daemonSet{}
	case w.Controller == cluster.Job, w.Controller == cluster.BarePod:
		return &job{}
	}
	return replicaSet{}
}

func (s *Simulation) arrive(run *WorkloadState, replicas int) {
	if !run.Simulated() {
		return
	}
	if run.current.info == nil {
		run.current.info = s.Scheduler.PodInfo(run.Workload, run.Pod)
	}
	if daemons, ok := run.controller.(*daemonSet); ok {
		journal.Append(s.journal, &s.daemonSets, run)
		for _, node := range s.Scheduler.Nodes() {
			daemons.consider(s, run, node)
		}
	}
	s.Scale(run, replicas)
}

// Scale gives a workload another replica count, and lets the cluster settle.
func (s *Simulation) Scale(run *WorkloadState, replicas int) {
	s.changed(run)
	journal.Set(s.journal, &run.replicas, replicas)
	if run.current.info != nil {
		journal.Set(s.journal, &run.current.wanted, replicas)
		s.markUnsynced(run)
		s.settle()
	}
}

// ForbidPreemption holds until the end of the what-if.
func (s *Simulation) ForbidPreemption() { journal.Set(s.journal, &s.noPreemption, true) }

// PodInfo is that of the workload's newest pods. It is nil unless simulated.
func (r *WorkloadState) PodInfo() *scheduler.PodInfo { return r.current.info }

func (r *WorkloadState) revisions() []*revision {
	if r.previous == nil {
		return []*revision{r.current}
	}
	return []*revision{r.previous, r.current}
}
