// Package scenario plays controllers and events on top of the scheduler:
// applying a unit, rolling it out, scaling it, draining nodes and losing them.
package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Simulation is a cluster on which a unit has been applied.
type Simulation struct {
	Cluster   *cluster.Cluster
	Scheduler *scheduler.Scheduler
	// States are parallel to the cluster's workloads. Before a change, each has the
	// workload of the base, and Removed holds the base's others.
	States, Removed []*WorkloadState

	journal *journal.Journal
	// sorted counts the runs that had been made when they were last given their sortPlace.
	sorted int
	runOf  map[*cluster.Workload]*WorkloadState
	// pods are by ID.
	pods       []*Pod
	blankPods  []Pod
	clock      int
	quota      cluster.QuotaUse
	allowances *scheduler.Allowances

	// unsynced runs may have pods to create or delete; readied ones may once
	// the queue is empty; starved ones wait for quota; rolling ones have two revisions.
	unsynced, readied, starved, rolling []*WorkloadState
	daemonSets, stranded                []*WorkloadState
	touched, undone                     []*WorkloadState
	// disrupted are the inventory's pods that were preempted or stay undrained.
	disrupted []*Pod
	// lostReady are the Ready pods that the last outage took.
	lostReady     []*Pod
	residentInfos map[*cluster.Pod]*scheduler.PodInfo
	ordinals      map[ordinalKey]*scheduler.PodInfo
	// noPreemption switches preemption off, and noQuota the quotas.
	noPreemption, noQuota bool
	growth                growth
	// successors holds the node that takes another's place in an upgrade, and upgraded those that have come.
	successors map[*scheduler.Node]*scheduler.Node
	upgraded   []*scheduler.Node
	upgrades   bool
	// stuck is the first eviction that was refused for good.
	stuck *EvictionRefusal
	// enough, if set, can end the event that is being played.
	enough func(left []*Pod) bool
}

// Apply plays the scenario that every other starts from: the workloads arrive
// one at a time, on the inventory's nodes and pods.
func Apply(c *cluster.Cluster, options scheduler.Options) *Simulation {
	s := &Simulation{
		Cluster:    c,
		Scheduler:  scheduler.New(c, options),
		runOf:      map[*cluster.Workload]*WorkloadState{},
		ordinals:   map[ordinalKey]*scheduler.PodInfo{},
		quota:      make(cluster.QuotaUse, len(c.QuotaLimits)),
		successors: map[*scheduler.Node]*scheduler.Node{},
	}
	s.journal, s.allowances = &s.Scheduler.Journal, scheduler.NewAllowances(len(c.Budgets), s.countAllowed)
	s.seatResidents()
	s.settle()
	if c.Live {
		return s
	}
	if c.Change != nil {
		s.applyBase()
		return s
	}
	for _, w := range c.Workloads {
		s.States = append(s.States, s.newRun(w))
	}
	s.arriveAll(s.States)
	return s
}

// StateOf returns the state of a workload, or of an owner of residents.
func (s *Simulation) StateOf(w *cluster.Workload) *WorkloadState { return s.runOf[w] }

// WhatIf lets play change the simulation, and then takes everything back.
func (s *Simulation) WhatIf(play func()) {
	if s.journal.Recording() {
		s.Try(func() bool { play(); return false })
		return
	}
	s.Scheduler.WhatIf(func() {
		play()
		s.undone = append(s.undone[:0], s.touched...)
	})
	for _, run := range s.undone {
		s.forgetAllowances(run)
	}
}

// Try is a what-if within another, whose changes stay if play returns true.
func (s *Simulation) Try(play func() bool) (kept bool) {
	s.journal.Begin()
	earlier := s.touched
	for _, run := range earlier {
		journal.Set(s.journal, &run.touched, false)
	}
	journal.Set(s.journal, &s.touched, nil)
	kept = play()
	if kept {
		s.journal.Keep()
		for _, run := range earlier {
			s.touch(run)
		}
		return true
	}
	undone := slices.Clone(s.touched)
	s.journal.Rollback()
	for _, run := range undone {
		s.forgetAllowances(run)
	}
	return false
}

func (s *Simulation) forgetAllowances(run *WorkloadState) {
	for _, budget := range run.Budgets {
		s.allowances.Forget(budget.Index)
	}
}

// Touched lists the unit's workloads whose pods the current what-if has
// changed, in order of arrival.
func (s *Simulation) Touched() []*WorkloadState {
	touched := slices.DeleteFunc(slices.Clone(s.touched), func(run *WorkloadState) bool { return run.Existing })
	slices.SortFunc(touched, func(a, b *WorkloadState) int { return a.arrival - b.arrival })
	return touched
}

// TouchedExisting is Touched for the owners of the inventory's pods.
func (s *Simulation) TouchedExisting() []*WorkloadState {
	return slices.DeleteFunc(slices.Clone(s.touched), func(run *WorkloadState) bool { return !run.Existing })
}

// Disrupted lists the inventory's pods that were preempted or stay undrained.
func (s *Simulation) Disrupted() []*Pod { return s.disrupted }

func (s *Simulation) touch(run *WorkloadState) {
	if !run.touched && s.journal.Recording() {
		journal.Set(s.journal, &run.touched, true)
		journal.Append(s.journal, &s.touched, run)
	}
}

// settle runs the controllers and the scheduler until nothing moves. The
// scheduler empties its queue long before a pod turns Ready, so what waits for
// that, such as the next ordinal or a rollout's next step, comes after.
func (s *Simulation) settle() {
	for {
		s.syncAll()
		switch pod := s.Scheduler.Next(); {
		case pod != nil:
			s.schedule(s.pods[pod.ID])
		case len(s.readied) > 0:
			for _, run := range s.readied {
				s.markUnsynced(run)
			}
			s.readied = s.readied[:0]
		case !s.stepRollouts():
			return
		}
	}
}

func (s *Simulation) schedule(pod *Pod) {
	node := s.seatOf(pod)
	if node == nil {
		node = s.Scheduler.Choose(&pod.Pod)
	}
	if node == nil && !s.noPreemption {
		node = s.preemptFor(pod)
	}
	if node == nil {
		node = s.growFor(pod)
	}
	if node == nil {
		journal.Set(s.journal, &pod.Waited, true)
		s.Scheduler.Park(&pod.Pod)
		return
	}
	s.bind(pod, node, 0)
}

// seatOf gives the node of the next adopted pod, if the template suits it.
func (s *Simulation) seatOf(pod *Pod) (seat *scheduler.Node) {
	if run := pod.Owner; run.seated < len(run.Adopted) {
		journal.Add(s.journal, &run.seated, 1)
		seat = s.Scheduler.Node(run.Adopted[run.seated-1])
		if !s.Scheduler.Fits(&pod.Pod, seat) {
			return nil
		}
	}
	return seat
}

func (s *Simulation) preemptFor(pod *Pod) *scheduler.Node {
	preemption := s.Scheduler.Preempt(&pod.Pod, s.allowances)
	if preemption == nil {
		return nil
	}
	for _, chosen := range preemption.Victims {
		victim := s.pods[chosen.ID]
		loss := PreemptedPod{Pod: victim, By: pod.Owner, Node: preemption.Node}
		for _, budget := range victim.Budgets {
			if census := s.BudgetCounts(budget); victim.ready && census.Healthy <= budget.Desired(census) {
				loss.Broke = append(loss.Broke, budget)
			}
		}
		journal.Append(s.journal, &victim.Owner.Preempted, loss)
		journal.Append(s.journal, &pod.Owner.Victims, loss)
		s.noteDisrupted(victim)
		s.lose(victim)
		if victim.Owner.Controller == cluster.StatefulSet {
			s.postpone(victim.Owner)
		}
	}
	return preemption.Node
}

func (s *Simulation) noteDisrupted(pod *Pod) {
	if pod.Existing != nil {
		journal.Append(s.journal, &s.disrupted, pod)
	}
}

func (s *Simulation) markUnsynced(run *WorkloadState) {
	if !run.unsynced && !run.KnownByPods() {
		run.unsynced = true
		s.unsynced = append(s.unsynced, run)
	}
}

// postpone has a run synced only once the scheduler has emptied its queue. A
// StatefulSet must wait for a victim to exit, and more may be chosen meanwhile.
func (s *Simulation) postpone(run *WorkloadState) {
	s.unsynced = slices.DeleteFunc(s.unsynced, func(other *WorkloadState) bool { return other == run })
	run.unsynced = false
	s.readied = append(s.readied, run)
}

func (s *Simulation) syncAll() {
	for len(s.unsynced) > 0 {
		run := s.unsynced[0]
		s.unsynced = s.unsynced[1:]
		run.unsynced = false
		if !run.absent {
			run.controller.sync(s, run)
		}
	}
}

// stepRollouts lets each rollout take one step, as their controllers run side
// by side, and reports whether any could.
func (s *Simulation) stepRollouts() (moved bool) {
	for _, run := range s.rolling {
		if !run.idle {
			journal.Set(s.journal, &run.idle, !run.controller.step(s, run))
			moved = moved || !run.idle
		}
	}
	return moved
}

// IsLarge reports whether a second simulation, on another core, saves more than it costs.
func (s *Simulation) IsLarge() bool { return len(s.Cluster.Nodes)*len(s.pods) >= 3_000_000 }
