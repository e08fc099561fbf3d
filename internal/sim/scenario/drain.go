package scenario

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// drain cordons the nodes, and empties each in turn. It returns those that it could.
func (s *Simulation) drain(nodes []*scheduler.Node) (emptied []*scheduler.Node) {
	for _, node := range nodes {
		s.Scheduler.SetState(node, scheduler.Cordoned)
	}
	s.settle()
	for _, node := range nodes {
		if s.empty(node) {
			emptied = append(emptied, node)
		}
	}
	return emptied
}

// empty evicts a node's pods one at a time, until a whole round of evictions is refused.
func (s *Simulation) empty(node *scheduler.Node) bool {
	left := slices.DeleteFunc(s.PodsOn(node), (*Pod).OfNode)
	for before := -1; before != len(left); {
		before = len(left)
		for i := 0; i < len(left); {
			switch {
			case i == 0 && s.enough != nil && s.enough(left):
				return false
			case s.Evict(left[i]):
				left = slices.Delete(left, i, i+1)
			default:
				i++
			}
		}
	}
	for _, pod := range left {
		blockage := s.refusesEviction(pod)
		blockage.Node, blockage.Pod, blockage.Workload, blockage.Unready = node.Node, pod.Name(), pod.Owner.Workload, !pod.ready
		s.touch(pod.Owner)
		s.noteDisrupted(pod)
		journal.Set(s.journal, &pod.Blockage, blockage)
		journal.Set(s.journal, &pod.Owner.Undrained, cmp.Or(pod.Owner.Undrained, blockage))
		journal.Set(s.journal, &s.stuck, cmp.Or(s.stuck, blockage))
	}
	return len(left) == 0
}

// Stuck returns the first eviction that was refused for good, or nil.
func (s *Simulation) Stuck() *EvictionRefusal { return s.stuck }

// OfNode reports whether the pod comes and goes with its node, so that a drain leaves it.
func (p *Pod) OfNode() bool {
	return p.Owner.Controller == cluster.DaemonSet || p.Existing != nil && p.Existing.Mirror
}

// Name is empty where the controller makes one up.
func (p *Pod) Name() string {
	switch run := p.Owner; {
	case p.Existing != nil:
		return p.Existing.Ref.Name
	case run.Controller == cluster.StatefulSet && !run.KnownByPods():
		return run.SetName() + "-" + strconv.Itoa(run.FirstOrdinal+p.ordinal)
	}
	return ""
}

// Evict reports whether the pod is gone.
func (s *Simulation) Evict(pod *Pod) bool {
	if !pod.deleted && s.refusesEviction(pod) != nil {
		return false
	}
	s.lose(pod)
	s.settle()
	return true
}
