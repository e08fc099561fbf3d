package scheduler

import (
	"container/heap"
	"iter"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// queue holds the Pending pods that are to be tried, and those that are parked
// until something changes that could help them.
type queue struct {
	active activeEntries
	parked []*queueEntry
	// waitingForRoom are the parked entries that a pod leaving some node might help.
	waitingForRoom []roomWait
	// retriesAlways is set if any change wakes every parked entry.
	retriesAlways bool

	// vacancies have yet to be offered. departures counts the pods that have left nodes.
	vacancies  []vacancy
	departures int
	// offered is a buffer for offer.
	offered []room
}

// queueEntry holds Pending pods that are interchangeable, the oldest first. If one
// of them cannot be placed, none can.
type queueEntry struct {
	pods []*Pod
	// sortedBy is the pod by which the entry is among the active ones, or nil if it is not.
	sortedBy *Pod
	// These are one more than its places in the queue's lists, or 0 if it is not in them.
	parkedAt, waitingForRoomAt int
}

func (e *queueEntry) isParked() bool { return e.parkedAt > 0 }

// activeEntries is a heap, by priority and then by age.
type activeEntries []*queueEntry

func (h *activeEntries) Len() int           { return len(*h) }
func (h *activeEntries) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *activeEntries) Less(i, j int) bool { return goesBefore((*h)[i].sortedBy, (*h)[j].sortedBy) }
func (h *activeEntries) Push(entry any)     { *h = append(*h, entry.(*queueEntry)) }

func (h *activeEntries) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func goesBefore(a, b *Pod) bool {
	if a.Priority != b.Priority {
		return a.Priority > b.Priority
	}
	return a.ID < b.ID
}

// Enqueue makes a new pod wait for its turn. One that is withheld must be given again once it no longer is.
func (s *Scheduler) Enqueue(pod *Pod) {
	s.plugins.enqueue(pod)
	if s.Withheld(pod) != 0 {
		return
	}
	entry := entryFor(pod)
	pod.queueEntry = entry
	journal.Append(&s.Journal, &entry.pods, pod)
	if !entry.isParked() {
		s.activate(entry)
	}
}

func entryFor(pod *Pod) *queueEntry {
	hasOwnClaim := slices.ContainsFunc(pod.Mounts, func(mount storage.Mount) bool { return mount.PerPod })
	if pod.PinnedNode != nil || hasOwnClaim {
		return &queueEntry{}
	}
	if pod.sharedEntry == nil {
		pod.sharedEntry = &queueEntry{}
	}
	return pod.sharedEntry
}

func (s *Scheduler) activate(entry *queueEntry) {
	if entry.sortedBy == nil && len(entry.pods) > 0 {
		entry.sortedBy = entry.pods[0]
		heap.Push(&s.queue.active, entry)
	}
}

// Next returns the pod to try, or nil. The caller must Bind or Park it.
func (s *Scheduler) Next() *Pod {
	for {
		s.offerVacancies()
		if len(s.queue.active) == 0 {
			return nil
		}
		entry := heap.Pop(&s.queue.active).(*queueEntry)
		entry.sortedBy = nil
		if len(entry.pods) > 0 && !entry.isParked() {
			return entry.pods[0]
		}
	}
}

func (s *Scheduler) dequeue(pod *Pod) {
	entry := pod.queueEntry
	if entry == nil {
		return
	}
	place := slices.Index(entry.pods, pod)
	if place < 0 {
		return
	}
	journal.Delete(&s.Journal, &entry.pods, place)
	if !entry.isParked() {
		s.activate(entry)
	} else if len(entry.pods) == 0 {
		s.unpark(entry, pod.PodInfo)
	}
}

// Park sets aside a pod that could not be placed, with those that are interchangeable with it.
func (s *Scheduler) Park(pod *Pod) {
	q, entry := &s.queue, pod.queueEntry
	q.retriesAlways = q.retriesAlways || s.HasUndeclaredFilter(pod)
	journal.Append(&s.Journal, &q.parked, entry)
	journal.Set(&s.Journal, &entry.parkedAt, len(q.parked))
	journal.Add(&s.Journal, &pod.parkedEntries, 1)
	if s.mayWaitForRoom(pod) {
		journal.Append(&s.Journal, &q.waitingForRoom, s.newRoomWait(pod))
		journal.Set(&s.Journal, &entry.waitingForRoomAt, len(q.waitingForRoom))
	}
}

// unpark takes an entry out of both lists, where the last one takes its place.
func (s *Scheduler) unpark(entry *queueEntry, p *PodInfo) {
	q := &s.queue
	journal.Set(&s.Journal, &q.parked[len(q.parked)-1].parkedAt, entry.parkedAt)
	journal.Remove(&s.Journal, &q.parked, entry.parkedAt-1)
	journal.Set(&s.Journal, &entry.parkedAt, 0)
	journal.Add(&s.Journal, &p.parkedEntries, -1)
	if entry.waitingForRoomAt > 0 {
		last := q.waitingForRoom[len(q.waitingForRoom)-1].entry
		journal.Set(&s.Journal, &last.waitingForRoomAt, entry.waitingForRoomAt)
		journal.Remove(&s.Journal, &q.waitingForRoom, entry.waitingForRoomAt-1)
		journal.Set(&s.Journal, &entry.waitingForRoomAt, 0)
	}
}

// Parked yields the pods that have found no node.
func (s *Scheduler) Parked() iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) {
		for _, entry := range s.queue.parked {
			for _, pod := range entry.pods {
				if !yield(pod) {
					return
				}
			}
		}
	}
}
