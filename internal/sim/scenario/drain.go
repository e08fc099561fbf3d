package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// drain cordons the nodes, and empties each in turn. It returns those that it could empty.
func (s *Simulation) drain(nodes []*scheduler.Node) (emptied []*scheduler.Node) {
	for _, node := range nodes {
		s.Scheduler.SetState(node, scheduler.Cordoned)
	}
	s.settle()
	for _, node := range nodes {
		if s.evictAll(node) {
			emptied = append(emptied, node)
		}
	}
	return emptied
}

// evictAll evicts a node's pods one at a time, until a whole round of evictions is
// refused. It reports whether all have gone.
func (s *Simulation) evictAll(node *scheduler.Node) bool {
	left := s.podsToEvict(node)
	for before := -1; before != len(left); {
		before = len(left)
		for i := 0; i < len(left); {
			if i == 0 && s.endsEarly(left) {
				return false
			}
			if s.Evict(left[i]) {
				left = slices.Delete(left, i, i+1)
			} else {
				i++
			}
		}
	}
	for _, pod := range left {
		s.noteUndrained(pod, node)
	}
	return len(left) == 0
}

// podsToEvict leaves out the pods that come and go with their node, as `kubectl drain` does.
func (s *Simulation) podsToEvict(node *scheduler.Node) []*Pod {
	belongsToNode := func(pod *Pod) bool {
		isMirror := pod.Existing != nil && pod.Existing.Mirror
		return isMirror || pod.Owner.Controller == cluster.DaemonSet
	}
	return slices.DeleteFunc(s.podsOn(node), belongsToNode)
}

func (s *Simulation) noteUndrained(pod *Pod, node *scheduler.Node) {
	refusal := s.evictionRefusal(pod)
	refusal.Node = node.Node
	refusal.Workload = pod.Owner.Workload
	refusal.Pod = pod.Name()
	refusal.Unready = !pod.isHealthy()
	s.touch(pod.Owner)
	s.noteDisrupted(pod)
	journal.Set(s.journal, &pod.EvictionRefusal, refusal)
	if pod.Owner.Undrained == nil {
		journal.Set(s.journal, &pod.Owner.Undrained, refusal)
	}
	if s.firstRefusal == nil {
		journal.Set(s.journal, &s.firstRefusal, refusal)
	}
}

// FirstEvictionRefusal returns the first eviction that was refused for good, or nil.
func (s *Simulation) FirstEvictionRefusal() *EvictionRefusal { return s.firstRefusal }

// DrainAndDelete drains a node and deletes it, with no preemption. It returns a workload
// that this leaves with fewer pods or whose eviction is refused, or nil.
func (s *Simulation) DrainAndDelete(node *scheduler.Node) *WorkloadState {
	journal.Set(s.journal, &s.noPreemption, true)
	defer journal.Set(s.journal, &s.noPreemption, false)
	pods := s.podsToEvict(node)
	runningBefore := map[*WorkloadState]int{}
	for _, pod := range pods {
		runningBefore[pod.Owner] = pod.Owner.Running()
	}
	emptied := s.drain([]*scheduler.Node{node})
	s.loseNodes(emptied, scheduler.Absent)
	for _, pod := range pods {
		if pod.Owner.Running() < runningBefore[pod.Owner] || !pod.deleted {
			return pod.Owner
		}
	}
	return nil
}
