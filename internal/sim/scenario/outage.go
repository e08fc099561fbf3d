package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// loseNodes takes nodes away together: they turn Unreachable, or Absent when their
// objects are deleted. Their pods are then deleted one at a time.
func (s *Simulation) loseNodes(nodes []*scheduler.Node, state scheduler.State) {
	pods := s.PodsOn(nodes...)
	journal.Set(
		s.journal,
		&s.lostReady,
		slices.DeleteFunc(slices.Clone(pods), func(pod *Pod) bool { return !pod.ready }),
	)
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
	for i, pod := range pods {
		switch {
		case s.enough != nil && s.enough(pods[i:]):
			return
		case pod.Terminating && state == scheduler.Absent:
			s.purge(pod)
		case state == scheduler.Absent || !pod.Outlasts(cluster.UnreachableTaints):
			s.lose(pod)
		}
		s.settle()
	}
	if state == scheduler.Absent {
		s.release()
	}
}

// purge ends a Terminating pod once its node is deleted, and lets those go on that waited for it.
func (s *Simulation) purge(pod *Pod) {
	run := pod.Owner
	s.Scheduler.Delete(&pod.Pod)
	s.countObject(pod, -1)
	journal.Add(s.journal, &run.terminating, -1)
	s.changed(run)
	s.markUnsynced(run)
	switch controller := run.controller.(type) {
	case *job:
		if run.AwaitsExit && controller.failures <= run.Disruptions {
			journal.Add(s.journal, &run.current.wanted, 1)
		}
	case *statefulSet:
		if pod.ordinal < len(controller.slots) && controller.slots[pod.ordinal] == pod {
			controller.lost(s, pod)
		}
	case residents:
		if run.Controller == cluster.StatefulSet {
			controller.lost(s, pod)
		}
	}
}

// LostMajority reports whether at most half of a quorum runs, or outlived the last
// outage. Replacements do not mend that, since it takes a majority to let them in.
func (s *Simulation) LostMajority(members []*cluster.Workload) bool {
	voters, left := 0, 0
	for _, w := range members {
		if !w.Simulated() {
			return false
		}
		run := s.StateOf(w)
		survivors := s.Desired(run)
		voters += survivors
		for _, pod := range s.lostReady {
			if pod.Owner == run {
				survivors--
			}
		}
		left += min(survivors, run.Running())
	}
	return voters > 1 && left <= voters/2
}
