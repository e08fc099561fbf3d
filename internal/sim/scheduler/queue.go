package scheduler

import (
	"container/heap"
	"iter"
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/journal"
)

// line holds Pending pods that are interchangeable, the oldest first. If one
// cannot be placed, none can.
type line struct {
	pods []*Pod
	// parked is the line's place in queue.parked plus one, or 0.
	parked int
	// wantsRoom is its place in queue.wanting plus one, if a pod leaving any node might help.
	wantsRoom int
	// first is the pod that the line is queued by, or nil if it is not.
	first *Pod
}

// queue holds the lines that are to be tried, and those that wait until
// something changes that could help them.
type queue struct {
	ready  readyLines
	parked []*line
	// wanting are the parked lines that want room.
	wanting []wanter
	// vacancies have yet to be offered to them. The clock counts departures.
	vacancies []vacancy
	clock     int
	// offered is the room of the vacancy in hand, by a wanter's tier.
	offered []room
}

// wanter has what rules most departures out, without a visit to the line.
type wanter struct {
	*line
	// outranks is the priority below which a departure gives nothing that preempting would not.
	outranks int32
	// tier is the place in Scheduler.reclaimable of what it may preempt, plus one.
	tier int32
	need room
	view *view
	// since is the queue's clock as it was parked.
	since int
	// anyHelps is set if a departure can free a volume or a named node for it.
	anyHelps bool
}

// readyLines is a heap: by priority, then age.
type readyLines []*line

func (r *readyLines) Len() int           { return len(*r) }
func (r *readyLines) Swap(i, j int)      { (*r)[i], (*r)[j] = (*r)[j], (*r)[i] }
func (r *readyLines) Less(i, j int) bool { return goesBefore((*r)[i].first, (*r)[j].first) }

func goesBefore(a, b *Pod) bool {
	return a.Priority > b.Priority || a.Priority == b.Priority && a.ID < b.ID
}

func (r *readyLines) Push(l any) { *r = append(*r, l.(*line)) }

func (r *readyLines) Pop() any {
	last := (*r)[len(*r)-1]
	*r = (*r)[:len(*r)-1]
	return last
}

// Enqueue makes a new pod wait for its turn.
func (s *Scheduler) Enqueue(pod *Pod) {
	s.bindImmediate(pod)
	l := pod.shared
	individual := pod.Pin != nil || slices.ContainsFunc(pod.Mounts, isOwn)
	if l == nil || individual {
		l = &line{}
		if !individual {
			pod.shared = l
		}
	}
	pod.line = l
	journal.Append(&s.Journal, &l.pods, pod)
	if l.parked == 0 {
		s.makeReady(l)
	}
}

func (s *Scheduler) makeReady(l *line) {
	if l.first != nil || len(l.pods) == 0 {
		return
	}
	l.first = l.pods[0]
	heap.Push(&s.queue.ready, l)
}

// Next returns the pod to try, or nil. The caller must Bind or Park it.
func (s *Scheduler) Next() *Pod {
	for s.wakeForRoom(); len(s.queue.ready) > 0; s.wakeForRoom() {
		l := heap.Pop(&s.queue.ready).(*line)
		l.first = nil
		if len(l.pods) > 0 && l.parked == 0 {
			return l.pods[0]
		}
	}
	return nil
}

func (s *Scheduler) leaveLine(pod *Pod) {
	l := pod.line
	if l == nil {
		return
	}
	i := slices.Index(l.pods, pod)
	if i < 0 {
		return
	}
	journal.Delete(&s.Journal, &l.pods, i)
	if l.parked == 0 {
		s.makeReady(l)
	} else if len(l.pods) == 0 {
		s.unpark(l, pod.PodInfo)
	}
}

// Park sets a pod that could not be placed aside, with the others of its line.
func (s *Scheduler) Park(pod *Pod) {
	l := pod.line
	journal.Append(&s.Journal, &s.queue.parked, l)
	journal.Set(&s.Journal, &l.parked, len(s.queue.parked))
	if s.wantsRoom(pod) {
		w := wanter{
			line:     l,
			outranks: math.MinInt32,
			need:     needOf(&pod.Requests),
			view:     s.viewOf(pod.PodInfo),
			since:    s.queue.clock,
			anyHelps: len(pod.Mounts) > 0 || pod.Spec.NodeName != "",
		}
		if pod.Preempts && !pod.Unranked {
			// A pod that needs partners cannot preempt them, and so may gain when any pod leaves.
			own := s.reclaimableBelow(pod.Priority)
			w.tier = int32(slices.Index(s.reclaimable, own)) + 1
			if pod.affinity.partners == nil {
				w.outranks = pod.Priority
			}
		}
		journal.Append(&s.Journal, &s.queue.wanting, w)
		journal.Set(&s.Journal, &l.wantsRoom, len(s.queue.wanting))
	}
	journal.Add(&s.Journal, &pod.parked, 1)
}

func (s *Scheduler) unpark(l *line, p *PodInfo) {
	parked := s.queue.parked
	journal.Set(&s.Journal, &parked[len(parked)-1].parked, l.parked)
	journal.Remove(&s.Journal, &s.queue.parked, l.parked-1)
	journal.Set(&s.Journal, &l.parked, 0)
	journal.Add(&s.Journal, &p.parked, -1)
	if wanting := s.queue.wanting; l.wantsRoom > 0 {
		journal.Set(&s.Journal, &wanting[len(wanting)-1].wantsRoom, l.wantsRoom)
		journal.Remove(&s.Journal, &s.queue.wanting, l.wantsRoom-1)
		journal.Set(&s.Journal, &l.wantsRoom, 0)
	}
}

// Waiting yields the pods that have found no node.
func (s *Scheduler) Waiting() iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) {
		for _, l := range s.queue.parked {
			for _, pod := range l.pods {
				if !yield(pod) {
					return
				}
			}
		}
	}
}

// AnyWaits reports whether Waiting yields a pod.
func (s *Scheduler) AnyWaits() bool { return len(s.queue.parked) > 0 }
