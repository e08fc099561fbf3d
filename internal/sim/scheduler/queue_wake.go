package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
)

// wake lets a parked entry be tried again.
func (s *Scheduler) wake(entry *queueEntry) {
	s.unpark(entry, entry.pods[0].PodInfo)
	s.activate(entry)
}

// wakeEach wakes the parked entries whose pods a change may help.
func (s *Scheduler) wakeEach(mayHelp func(*PodInfo) bool) {
	for i := len(s.queue.parked) - 1; i >= 0; i-- {
		if entry := s.queue.parked[i]; s.queue.retriesAlways || mayHelp(entry.pods[0].PodInfo) {
			s.wake(entry)
		}
	}
}

// wakeForNode follows a change of a node's state. A new taint helps only a spread constraint that honours it.
func (s *Scheduler) wakeForNode(cameOrWent bool) {
	honorsTaints := func(rule spreadRule) bool { return rule.honorsTaints }
	s.wakeEach(func(p *PodInfo) bool { return cameOrWent || slices.ContainsFunc(p.hardSpreads, honorsTaints) })
}

// wakeForPod follows a pod coming or going. That may help the pods whose
// filters count it, and those that its anti-affinity selects.
func (s *Scheduler) wakeForPod(p *PodInfo) {
	if len(s.queue.parked) == 0 {
		return
	}
	var affected []*PodInfo
	for _, g := range p.groups {
		affected = appendParked(affected, g.watchers)
	}
	for _, term := range p.affinity.avoided {
		affected = appendParked(affected, term.group.members)
	}
	if s.queue.retriesAlways || !lists.All(affected, (*PodInfo).hasOnlySharedEntryParked) {
		s.wakeEach(func(other *PodInfo) bool { return slices.Contains(affected, other) })
		return
	}
	// This usual case needs no pass over all entries.
	for _, other := range affected {
		if other.sharedEntry.isParked() {
			s.wake(other.sharedEntry)
		}
	}
}

func appendParked(parked, infos []*PodInfo) []*PodInfo {
	for _, p := range infos {
		if p.parkedEntries > 0 {
			parked = append(parked, p)
		}
	}
	return parked
}

func (p *PodInfo) hasOnlySharedEntryParked() bool {
	return p.parkedEntries == 1 && p.sharedEntry != nil && p.sharedEntry.isParked()
}
