package scenario

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// simulatedStart comes after the start time of any pod of an inventory.
const simulatedStart = int64(1) << 40

// Pod is a pod and its place among its controller's.
type Pod struct {
	scheduler.Pod
	Owner *WorkloadState
	// Existing is set for a pod of the inventory.
	Existing *cluster.ExistingPod
	// Blockage is set when a drain cannot evict the pod.
	Blockage *EvictionRefusal
	// Waited is set once the scheduler has found no node for the pod.
	Waited bool

	revision *revision
	// slot is the pod's index in its revision's pods.
	slot    int
	ordinal int
	ready   bool
	deleted bool
}

// Ready reports whether the pod counts as healthy.
func (p *Pod) Ready() bool { return p.ready }

// admits reports whether the quotas have room for one more of a run's pods.
// If not, the run is synced again when a pod gives some back.
func (s *Simulation) admits(run *WorkloadState, pod *cluster.Pod) bool {
	if run.Refusal() != nil {
		return false
	}
	room, tightest := s.quota.Room(pod)
	if s.noQuota {
		room = 1
	}
	if room > 0 {
		tightest = nil
	} else if !slices.Contains(s.starved, run) {
		journal.Append(s.journal, &s.starved, run)
	}
	if run.overQuota != tightest {
		s.touch(run)
		journal.Set(s.journal, &run.overQuota, tightest)
	}
	return room > 0
}

// create makes a Pending pod that is not yet in the queue.
func (s *Simulation) create(run *WorkloadState, rev *revision, info *scheduler.PodInfo, ordinal int) *Pod {
	pod := s.allocatePod()
	*pod = Pod{
		Pod:      scheduler.Pod{PodInfo: info, ID: len(s.pods)},
		Owner:    run,
		revision: rev,
		slot:     len(rev.pods),
		ordinal:  ordinal,
	}
	if len(run.ClaimTemplates)+len(info.Spec.Volumes) > 0 {
		pod.Mounts = s.Cluster.Storage.Mounts(run.Workload, info.Pod, run.FirstOrdinal+ordinal)
	}
	journal.Append(s.journal, &s.pods, pod)
	journal.Append(s.journal, &rev.pods, pod)
	journal.Add(s.journal, &rev.pending, 1)
	s.account(pod, 1)
	return pod
}

// podsAtOnce is how many pods one allocation holds. Each unit makes all of a dump's.
const podsAtOnce = 56

func (s *Simulation) allocatePod() (pod *Pod) {
	if len(s.blankPods) == 0 {
		s.blankPods = make([]Pod, podsAtOnce)
	}
	pod = &s.blankPods[0]
	s.blankPods = s.blankPods[1:]
	return pod
}

// account counts a pod into, or out of, its quotas and budgets.
func (s *Simulation) account(pod *Pod, sign int) {
	s.changed(pod.Owner)
	for _, charge := range pod.Charges {
		used := &s.quota[charge.Limit.Index]
		journal.Set(s.journal, used, *used+charge.Amount*int64(sign))
	}
	if sign < 0 && len(pod.Charges) > 0 {
		for _, run := range s.starved {
			s.markUnsynced(run)
		}
		journal.Set(s.journal, &s.starved, nil)
	}
	for _, budget := range pod.Budgets {
		if i := slices.Index(pod.Owner.Budgets, budget); i >= 0 {
			journal.Add(s.journal, &pod.Owner.covered[i].pods, sign)
		}
	}
}

func (s *Simulation) changed(run *WorkloadState) {
	s.touch(run)
	s.forgetAllowances(run)
	if run.idle {
		journal.Set(s.journal, &run.idle, false)
	}
}

// bind starts a pod at a given time, or with 0 now.
func (s *Simulation) bind(pod *Pod, node *scheduler.Node, started int64) {
	journal.Add(s.journal, &s.clock, 1)
	pod.Started = cmp.Or(started, simulatedStart+int64(s.clock))
	s.Scheduler.Bind(&pod.Pod, node)
	journal.Add(s.journal, &pod.revision.pending, -1)
	s.changed(pod.Owner)
	s.setReady(pod, node.Live())
	if last := len(s.readied) - 1; last < 0 || s.readied[last] != pod.Owner {
		s.readied = append(s.readied, pod.Owner)
	}
}

func (s *Simulation) setReady(pod *Pod, ready bool) {
	if pod.ready == ready {
		return
	}
	sign := -1
	if ready {
		sign = 1
	}
	s.changed(pod.Owner)
	journal.Set(s.journal, &pod.ready, ready)
	journal.Add(s.journal, &pod.revision.ready, sign)
	for _, budget := range pod.Budgets {
		if i := slices.Index(pod.Owner.Budgets, budget); i >= 0 {
			journal.Add(s.journal, &pod.Owner.covered[i].healthy, sign)
		}
	}
}

// remove deletes a pod. On an unreachable node it stays, Terminating.
func (s *Simulation) remove(pod *Pod) {
	rev := pod.revision
	s.setReady(pod, false)
	if pod.Node == nil {
		journal.Add(s.journal, &rev.pending, -1)
	}
	journal.Set(s.journal, &rev.pods[len(rev.pods)-1].slot, pod.slot)
	journal.Remove(s.journal, &rev.pods, pod.slot)
	journal.Set(s.journal, &pod.deleted, true)
	// Its own controller asks for the freed quota first: the others are backing off.
	s.markUnsynced(pod.Owner)
	s.account(pod, -1)
	if pod.Node != nil && pod.Node.State() == scheduler.Unreachable {
		s.Scheduler.Terminate(&pod.Pod)
		journal.Add(s.journal, &pod.Owner.terminating, 1)
		s.countObject(pod, 1)
	} else {
		s.Scheduler.Delete(&pod.Pod)
	}
}

// countObject charges the quota that counts pods however long they have been terminating.
func (s *Simulation) countObject(pod *Pod, sign int64) {
	for _, charge := range pod.Charges {
		if used := &s.quota[charge.Limit.Index]; charge.Limit.Name == "count/pods" {
			journal.Set(s.journal, used, *used+sign*charge.Amount)
			for _, run := range s.starved {
				s.markUnsynced(run)
			}
		}
	}
}

// lose removes a pod behind its controller's back.
func (s *Simulation) lose(pod *Pod) {
	if !pod.deleted {
		s.remove(pod)
		pod.Owner.controller.lost(s, pod)
	}
}
