package scheduler

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/cluster"
)

// noFit is the cached score of a node that lacks room. Any other is one more
// than the sum of the two resource scores, which both have weight 1.
const noFit = uint8(0)

// fit holds every node's resource score for pods of one size.
type fit struct {
	pod    *cluster.Pod
	scores []uint8
	// seen is how much of the cache's log the scores reflect.
	seen int
}

// fitCache rescores only the nodes that have changed since a size last asked.
type fitCache struct {
	bySize map[string]*fit
	// log lists node indexes in the order in which they changed.
	log []int32
	// ahead are the fits that have read past the start of the current what-if.
	ahead []*fit
	start int
}

func (f *fitCache) changed(node *Node) { f.log = append(f.log, int32(node.Index)) }

func (f *fitCache) scores(s *Scheduler, p *Profile) []uint8 {
	if p.cachedFit == nil {
		key := fmt.Sprint(p.Requests, p.ScoredCPU, p.ScoredMemory)
		if f.bySize == nil {
			f.bySize = map[string]*fit{}
		}
		if f.bySize[key] == nil {
			f.bySize[key] = &fit{pod: p.Pod, scores: make([]uint8, 0, len(s.nodes))}
		}
		p.cachedFit = f.bySize[key]
	}
	if s.Journal.Recording() && p.cachedFit.seen <= f.start && len(f.log) > f.start {
		f.ahead = append(f.ahead, p.cachedFit)
	}
	f.update(s, p.cachedFit)
	return p.cachedFit.scores
}

func (f *fitCache) update(s *Scheduler, cached *fit) {
	unseen := f.log[cached.seen:]
	if len(unseen) >= len(cached.scores) {
		cached.scores, unseen = cached.scores[:0], nil
	}
	for _, node := range s.nodes[len(cached.scores):] {
		cached.scores = append(cached.scores, s.fitScore(cached.pod, node))
	}
	for _, node := range unseen {
		cached.scores[node] = s.fitScore(cached.pod, s.nodes[node])
	}
	cached.seen = len(f.log)
}

func (s *Scheduler) fitScore(pod *cluster.Pod, node *Node) uint8 {
	if fitReason(&pod.Requests, node, &node.Used) != 0 {
		return noFit
	}
	return uint8(1 + leastAllocated(pod, node) + balanced(pod, node, s.cluster.Version))
}

func (f *fitCache) mark() int {
	f.start = len(f.log)
	return f.start
}

// rewind forgets a what-if that has been taken back, so that the sizes which
// had no part in it have nothing to catch up on.
func (f *fitCache) rewind(s *Scheduler, mark int) {
	for _, cached := range f.ahead {
		f.update(s, cached)
		cached.seen = mark
	}
	f.log, f.ahead = f.log[:mark], f.ahead[:0]
}
