package scenario

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// drain cordons a node and evicts its pods one at a time, until a whole round
// of evictions is refused.
func (s *Simulation) drain(node *scheduler.Node) {
	s.Scheduler.SetState(node, scheduler.Cordoned)
	s.settle()
	left := slices.DeleteFunc(s.podsOn(node), func(pod *Pod) bool {
		return pod.Run.Controller == cluster.DaemonSet || pod.Resident != nil && pod.Resident.Mirror
	})
	for before := -1; before != len(left); {
		before = len(left)
		left = slices.DeleteFunc(left, s.evict)
	}
	for _, pod := range left {
		blockage := s.refusesEviction(pod)
		s.touch(pod.Run)
		s.noteDisrupted(pod)
		journal.Set(s.journal, &pod.Blockage, blockage)
		journal.Set(s.journal, &pod.Run.Undrained, blockage)
	}
}

// evict reports whether the pod is gone.
func (s *Simulation) evict(pod *Pod) bool {
	if !pod.deleted && s.refusesEviction(pod) != nil {
		return false
	}
	s.lose(pod)
	s.settle()
	return true
}

// podsOn lists the nodes' pods by their workload's kind, namespace and name.
func (s *Simulation) podsOn(nodes ...*scheduler.Node) []*Pod {
	var pods []*Pod
	for _, node := range nodes {
		for _, pod := range node.Pods {
			pods = append(pods, s.pods[pod.ID])
		}
	}
	slices.SortFunc(pods, func(a, b *Pod) int {
		if a.Run != b.Run {
			return cmp.Or(cmp.Compare(a.Run.sortKey, b.Run.sortKey), a.Run.arrival-b.Run.arrival)
		}
		// Pods go by name, in which ordinal 10 comes before 2.
		return cmp.Or(cmp.Compare(strconv.Itoa(a.ordinal), strconv.Itoa(b.ordinal)), a.ID-b.ID)
	})
	return pods
}
