// Package scenario plays controllers and events on top of the scheduler:
// applying a unit, rolling it out, scaling it, draining nodes and losing them.
//
// Apply makes a Simulation, which has a WorkloadState for each workload. Every change
// ends in settle, which runs the controllers and the scheduler until nothing moves.
// Each controller has a file, as in deployment.go, and so has each kind of event,
// as in drain.go; definition.go holds the table of events. Changes go through the
// journal, so that WhatIf can take them back.
package scenario

import (
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Simulation is a cluster on which a unit has been applied.
type Simulation struct {
	Cluster   *cluster.Cluster
	Scheduler *scheduler.Scheduler
	// States are parallel to the cluster's workloads. Until a change is played,
	// each holds the workload as the base has it.
	States []*WorkloadState
	// Removed are the workloads that only the base has.
	Removed []*WorkloadState

	journal *journal.Journal
	states  map[*cluster.Workload]*WorkloadState
	// rankedStates is how many states there were when each was last given its nameRank.
	rankedStates int

	// pods are indexed by ID.
	pods []*Pod
	// unusedPods is what allocatePod has left of its last block.
	unusedPods []Pod
	// clock counts the pods that have started.
	clock int
	// existingInfos and ordinalInfos cache what the scheduler has compiled.
	existingInfos map[*cluster.Pod]*scheduler.PodInfo
	ordinalInfos  map[ordinalKey]*scheduler.PodInfo

	quota        cluster.QuotaUse
	allowances   *scheduler.Allowances
	noPreemption bool
	isChanged    bool

	// toSync may have pods to create or delete now, and toSyncLater once the scheduler's queue is empty.
	toSync, toSyncLater []*WorkloadState
	waitingForQuota     []*WorkloadState
	rollingOut          []*WorkloadState
	daemonSets          []*WorkloadState
	// stranded are the StatefulSets with pods on nodes that the inventory has as unreachable.
	stranded []*WorkloadState

	// touched are the workloads that the current what-if has changed.
	touched []*WorkloadState
	// lastTouched is a buffer that keeps them while the what-if is rolled back.
	lastTouched []*WorkloadState
	// awaitingClaims are the pods whose claims a quota refuses, the oldest first.
	awaitingClaims []*Pod
	// disrupted are the existing pods that were preempted or could not be evicted.
	disrupted []*Pod
	// lostInOutage are the pods that were Ready on the nodes of the last outage.
	lostInOutage []*Pod
	// firstRefusal is the first eviction that was refused for good.
	firstRefusal *EvictionRefusal
	// isOver, if set, can end the event that is being played. See PlayUntil.
	isOver func(left []*Pod) bool

	autoscaler nodeAutoscaler
	upgrades   nodeUpgrades
}

// Apply plays the scenario that every other starts from: the workloads arrive
// one at a time, on the inventory's nodes and pods.
func Apply(c *cluster.Cluster, options scheduler.Options) *Simulation {
	s := &Simulation{
		Cluster:      c,
		Scheduler:    scheduler.New(c, options),
		states:       map[*cluster.Workload]*WorkloadState{},
		ordinalInfos: map[ordinalKey]*scheduler.PodInfo{},
		quota:        make(cluster.QuotaUse, len(c.QuotaLimits)),
		upgrades:     nodeUpgrades{replacements: map[*scheduler.Node]*scheduler.Node{}},
	}
	s.journal = &s.Scheduler.Journal
	s.allowances = scheduler.NewAllowances(len(c.Budgets), s.disruptionsAllowed)
	copy(s.quota, c.Claimed)
	for i, count := range c.ReplicaSets {
		s.quota[i] += count
	}
	for _, pod := range c.WaitingPods {
		s.quota.Take(pod, 1)
	}
	s.addExistingPods()
	s.settle()
	if c.Live {
		// The existing pods are all that there is.
		return s
	}
	if c.Change != nil {
		s.applyBase()
		return s
	}
	for _, w := range c.Workloads {
		s.States = append(s.States, s.newState(w))
	}
	s.arriveAll(s.States)
	return s
}

// StateOf returns the state of a workload, or of an owner of existing pods.
func (s *Simulation) StateOf(w *cluster.Workload) *WorkloadState { return s.states[w] }

// PodOf returns the pod behind one of the scheduler's.
func (s *Simulation) PodOf(pod *scheduler.Pod) *Pod { return s.pods[pod.ID] }

// IsLarge reports whether a second simulation, on another core, saves more than it costs.
func (s *Simulation) IsLarge() bool {
	const nodesTimesPods = 3_000_000
	return len(s.Cluster.Nodes)*len(s.pods) >= nodesTimesPods
}
