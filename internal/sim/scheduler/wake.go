package scheduler

import (
	"bytes"
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// wake readies the parked lines whose first pod the change may help.
func (s *Scheduler) wake(helps func(l *line, first *Pod) bool) {
	for i := len(s.queue.parked) - 1; i >= 0; i-- {
		if l := s.queue.parked[i]; s.exhaustive || helps(l, l.pods[0]) {
			s.unpark(l, l.pods[0].PodInfo)
			s.makeReady(l)
		}
	}
}

// wakeWatchers follows a pod coming or going: it helps those whose filters
// count it, and those that it repelled.
func (s *Scheduler) wakeWatchers(p *PodInfo) {
	if len(s.queue.parked) == 0 {
		return
	}
	var watchers []*PodInfo
	note := func(candidates []*PodInfo) {
		for _, candidate := range candidates {
			if candidate.parked > 0 {
				watchers = append(watchers, candidate)
			}
		}
	}
	for _, g := range p.groups {
		note(g.watchers)
	}
	for _, term := range p.affinity.avoided {
		note(term.group.infos)
	}
	if s.exhaustive || slices.ContainsFunc(watchers, func(w *PodInfo) bool { return w.parked > 1 || w.shared == nil || w.shared.parked == 0 }) {
		s.wake(func(_ *line, first *Pod) bool { return slices.Contains(watchers, first.PodInfo) })
		return
	}
	// Each has just its one shared line, which spares a pass over all lines.
	for _, watcher := range watchers {
		if watcher.parked > 0 {
			s.unpark(watcher.shared, watcher)
			s.makeReady(watcher.shared)
		}
	}
}

// wakeForRoom follows a pod leaving a node.
func (s *Scheduler) wakeForRoom(node *Node, left *Pod) {
	if s.exhaustive {
		s.wake(nil)
	}
	if len(s.queue.wanting) == 0 || node.State() == Absent && len(left.Mounts) == 0 {
		return
	}
	// A pod has found already that preempting a lower one would not help.
	rank := left.Priority
	if left.Unranked || !node.Live() {
		rank = math.MaxInt32
	}
	for i := len(s.queue.wanting) - 1; i >= 0; i-- {
		w := &s.queue.wanting[i]
		if w.anyHelps && (len(left.Mounts) > 0 || w.pods[0].Spec.NodeName != "") || w.outranks <= rank && s.mayTake(w, node) {
			l := w.line
			s.unpark(l, l.pods[0].PodInfo)
			s.makeReady(l)
		}
	}
}

// mayTake reports whether a node has the room for a waiting pod, with all that it may preempt.
func (s *Scheduler) mayTake(w *wanter, node *Node) bool {
	left := s.loads[node.slot].roomAfter(w.request)
	if w.outranks > math.MinInt32 {
		left = left.plus(s.reclaimableBelow(w.outranks)[node.slot], 1)
	}
	if !left.suffices() {
		return false
	}
	first := w.pods[0]
	return (first.Pin == nil || first.Pin == node) && s.Welcomes(first.PodInfo, node)
}

// wakeForNode follows a change of a node's state. A taint helps only a spread
// constraint that honours it.
func (s *Scheduler) wakeForNode(cameOrWent bool) {
	s.wake(func(_ *line, first *Pod) bool { return cameOrWent || first.honorsTaints() })
}

// wantsRoom reports whether anything but the pods that it counts holds a pod
// back. If not, it need not be tried again when an unrelated pod leaves.
func (s *Scheduler) wantsRoom(pod *Pod) bool {
	if pod.Spec.NodeName != "" || s.mayPreempt(pod) && pod.countsLower() {
		return true
	}
	c := s.begin(pod)
	defer c.end()
	return slices.ContainsFunc(c.candidates(false), func(other candidate) bool {
		return c.staticReasons(other.node) == 0 && c.topologyReason(other.node) == 0
	})
}

// HasRoom reports whether a node that the pod may use has the resources for it.
func (s *Scheduler) HasRoom(pod *Pod) bool {
	if pod.Pin != nil {
		return s.Welcomes(pod.PodInfo, pod.Pin) && fitReason(&pod.Requests, pod.Pin, &pod.Pin.Used) == 0
	}
	scores := s.fits.current(s, pod.PodInfo).scores
	for _, family := range s.viewOf(pod.PodInfo).families {
		for _, span := range family {
			if bytes.Count(scores[span.start:span.end], []byte{noFit}) < span.end-span.start {
				return true
			}
		}
	}
	return false
}

func isOwn(mount cluster.Mount) bool { return mount.Own }
