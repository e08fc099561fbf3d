package scheduler

import (
	"fmt"
	"slices"
)

// noFit is the cached score of a node that lacks room, is not Ready or is closed to the pods.
// Any other is one more than the sum of the two resource scores, as far as they have weight.
const noFit = uint8(0)

// fit holds every node's resource score for pods of one size and view.
type fit struct {
	pod  *PodInfo
	need room
	// scores are by slot, and none is above ceiling.
	scores  []uint8
	ceiling uint8
	// seen is how much of the cache's log the scores reflect.
	seen int
}

// size is all of a pod that its cached scores depend on. The view stands for the profile too.
type size struct {
	requested, scored room
	others            string
	view              *view
}

// fitCache rescores only the nodes that have changed since a size last asked.
type fitCache struct {
	bySize map[size]*fit
	// log lists slots in the order in which their nodes changed.
	log []int32
	// ahead are the fits that have read past the start of the current what-if.
	ahead []savedFit
	start int
}

// savedFit is a fit, and a copy of it from the start of a what-if. The copy is
// of no use unless it was up to date then.
type savedFit struct {
	live   *fit
	before fit
}

func (f *fitCache) save(cached *fit) {
	// Reslicing finds the buffers of earlier what-ifs again.
	f.ahead = slices.Grow(f.ahead, 1)[:len(f.ahead)+1]
	saved := &f.ahead[len(f.ahead)-1]
	scores := saved.before.scores[:0]
	scores = append(scores, cached.scores...)
	saved.live, saved.before = cached, *cached
	saved.before.scores = scores
}

func (f *fitCache) current(s *Scheduler, p *PodInfo) *fit {
	if p.cachedFit == nil {
		key := size{requested: roomOf(&p.Requests), scored: room{p.ScoredCPU, p.ScoredMemory}, view: s.viewOf(p)}
		if len(p.Requests.Others) > 0 {
			key.others = fmt.Sprint(p.Requests.Others)
		}
		if f.bySize == nil {
			f.bySize = map[size]*fit{}
		}
		if f.bySize[key] == nil {
			f.bySize[key] = &fit{pod: p, need: needOf(&p.Requests), scores: make([]uint8, 0, len(s.nodes))}
		}
		p.cachedFit = f.bySize[key]
	}
	if s.Journal.Recording() && p.cachedFit.seen <= f.start && len(f.log) > f.start {
		f.save(p.cachedFit)
	}
	f.update(s, p.cachedFit)
	return p.cachedFit
}

func (f *fitCache) update(s *Scheduler, cached *fit) {
	unseen := f.log[cached.seen:]
	v := s.viewOf(cached.pod)
	// On a full cluster most nodes are ruled out here, without a call.
	score := func(slot int) uint8 {
		if l := &s.loads[slot]; !s.free[slot].minus(cached.need).suffices() || !l.open || v.open[l.index]&Ready == 0 {
			return noFit
		}
		return cached.score(s, slot)
	}
	cached.seen = len(f.log)
	if len(unseen) >= v.members || len(cached.scores) == 0 {
		cached.scores = append(cached.scores[:0], make([]uint8, len(s.loads))...)
		cached.ceiling = noFit
		for _, family := range v.families {
			for _, span := range family {
				for slot := span.start; slot < span.end; slot++ {
					cached.scores[slot] = score(slot)
				}
			}
		}
		return
	}
	for slot := len(cached.scores); slot < len(s.loads); slot++ {
		cached.scores = append(cached.scores, score(slot))
	}
	for _, slot := range unseen {
		cached.scores[slot] = score(int(slot))
	}
}

func (f *fit) score(s *Scheduler, slot int) uint8 {
	l := &s.loads[slot]
	request := &f.pod.Requests
	if len(request.Others) > 0 && fitReason(request, s.bySlot[slot], &s.bySlot[slot].Used) != 0 {
		return noFit
	}
	score := uint8(
		1 + min(
			f.pod.weights[fitPlugin],
			1,
		)*s.fitScore(
			f.pod.Pod,
			slot,
		) + min(
			f.pod.weights[balancePlugin],
			1,
		)*balanced(
			f.pod.Pod,
			l,
			s.cluster.Version,
		),
	)
	f.ceiling = max(f.ceiling, score)
	return score
}

func (f *fitCache) mark() int {
	f.start = len(f.log)
	return f.start
}

// rewind forgets a what-if that has been taken back, so that the sizes which
// had no part in it have nothing to catch up on.
func (f *fitCache) rewind(s *Scheduler, mark int) {
	for i := range f.ahead {
		if saved := &f.ahead[i]; saved.before.seen == mark {
			*saved.live, saved.before = saved.before, *saved.live
		} else {
			f.update(s, saved.live)
			saved.live.seen = mark
		}
	}
	f.log, f.ahead = f.log[:mark], f.ahead[:0]
}
