package scenario

import (
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// loseNodes takes nodes away together: they turn Unreachable, or Absent when their
// objects are deleted. Their pods are then deleted one at a time.
func (s *Simulation) loseNodes(nodes []*scheduler.Node, state scheduler.State) {
	pods := s.podsOn(nodes...)
	for _, node := range nodes {
		s.Scheduler.SetState(node, state)
		for _, run := range s.daemonSets {
			run.controller.(*daemonSet).abandon(s, run, node)
		}
	}
	if state == scheduler.Unreachable {
		for _, pod := range pods {
			s.setReady(pod, false)
		}
	}
	s.settle()
	for _, pod := range pods {
		if state == scheduler.Absent || !pod.Outlasts(cluster.UnreachableTaints) {
			s.lose(pod)
			s.settle()
		}
	}
}
