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
	if s.exhaustive ||
		slices.ContainsFunc(
			watchers,
			func(w *PodInfo) bool { return w.parked > 1 || w.shared == nil || w.shared.parked == 0 },
		) {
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

// vacancy is the room that pods have left on a node.
type vacancy struct {
	node *Node
	// rank is the highest of their priorities, and at the last time that one left.
	rank   int32
	at     int
	mounts bool
}

// noteRoom follows a pod leaving a node. Nobody is woken yet, since a preemptor
// takes most of its victims' room at once.
func (s *Scheduler) noteRoom(node *Node, left *Pod) {
	if s.exhaustive {
		s.wake(nil)
	}
	q := &s.queue
	if len(q.wanting) == 0 || node.State() == Absent && len(left.Mounts) == 0 {
		return
	}
	if last := len(q.vacancies) - 1; last < 0 || q.vacancies[last].node != node {
		q.vacancies = append(q.vacancies, vacancy{node: node, rank: math.MinInt32})
	}
	v := &q.vacancies[len(q.vacancies)-1]
	q.clock++
	v.rank = max(v.rank, left.Priority)
	v.at = q.clock
	v.mounts = v.mounts || len(left.Mounts) > 0
	if left.Unranked || !node.Live() {
		v.rank = math.MaxInt32
	}
}

// wakeForRoom readies, for each vacancy, the first of the lines that it may help.
// The others are looked at again once that one has had its turn.
func (s *Scheduler) wakeForRoom() {
	if len(s.queue.vacancies) > 0 {
		s.queue.vacancies = slices.DeleteFunc(s.queue.vacancies, func(v vacancy) bool { return !s.offer(v) })
	}
}

// offer reports whether a vacancy has woken a line.
func (s *Scheduler) offer(v vacancy) bool {
	q, free := &s.queue, s.free[v.node.slot]
	q.offered = append(q.offered[:0], free)
	for _, r := range s.reclaimable {
		q.offered = append(q.offered, free.plus(r.bySlot[v.node.slot], 1))
	}
	var first *line
	for i := range q.wanting {
		w := &q.wanting[i]
		// A pod has found already that preempting a lower one would not help.
		mayTake := q.offered[w.tier].minus(w.need).suffices() && w.outranks <= v.rank &&
			s.extended(w.view).open[v.node.Index]&v.node.state != 0
		if !mayTake && !w.anyHelps || w.since >= v.at {
			continue
		}
		if pod := w.pods[0]; (mayTake && (pod.Pin == nil || pod.Pin == v.node) || w.anyHelps && (v.mounts || pod.Spec.NodeName != "")) &&
			(first == nil || goesBefore(pod, first.pods[0])) {
			first = w.line
		}
	}
	if first != nil {
		s.unpark(first, first.pods[0].PodInfo)
		s.makeReady(first)
	}
	return first != nil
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
