package scheduler

import (
	"bytes"
	"fmt"
	"slices"
)

// noFit is the cached score of a node that lacks room, is not Ready or is not allowed.
// Any other entry is one more than the sum of the two resource scores.
const noFit = uint8(0)

func resourceScoreOf(cached uint8) int { return max(int(cached)-1, 0) }

// fitsInCache reports whether the weighted resource scores fit in one byte.
func (v *View) fitsInCache() bool { return v.fitWeight <= 1 && v.balanceWeight <= 1 }

func countWithRoom(scores []uint8) int { return len(scores) - bytes.Count(scores, []byte{noFit}) }

// fitScores holds every node's resource score for pods of one size and view.
type fitScores struct {
	pod  *PodInfo
	need room
	// scores are by slot, and none is above ceiling.
	scores  []uint8
	ceiling uint8
	// seen is how many of the cache's changes the scores reflect.
	seen int
}

// fitKey is all of a pod that its cached scores depend on.
type fitKey struct {
	requested, scored room
	otherRequests     string
	view              *View
}

// fitCache scores again only the nodes that have changed since pods of a size last asked.
type fitCache struct {
	byKey map[fitKey]*fitScores
	// changes lists slots in the order in which their nodes changed.
	changes []int32

	// whatIfStart is the number of changes before the current what-if.
	whatIfStart int
	// saved are the scores that have seen changes of the what-if.
	saved []savedScores
}

// savedScores are scores, and a copy of them from before they saw a change of the what-if.
type savedScores struct {
	live *fitScores
	copy fitScores
}

// HasRoom reports whether a Ready node that the pod may use has the resources for it.
func (s *Scheduler) HasRoom(pod *Pod) bool {
	view := s.View(pod.PodInfo)
	if pod.PinnedNode != nil {
		return view.Allows(pod.PinnedNode) && filterResources(&pod.Requests, pod.PinnedNode) == 0
	}
	scores := s.fits.current(s, pod.PodInfo).scores
	for _, class := range view.classes {
		for _, slots := range class {
			if countWithRoom(scores[slots.start:slots.end]) > 0 {
				return true
			}
		}
	}
	return false
}

// current returns the pods' scores, brought up to date.
func (f *fitCache) current(s *Scheduler, p *PodInfo) *fitScores {
	if p.cachedFit == nil {
		p.cachedFit = f.find(s, p)
	}
	entersWhatIf := p.cachedFit.seen <= f.whatIfStart && len(f.changes) > f.whatIfStart
	if entersWhatIf && s.Journal.Recording() {
		f.save(p.cachedFit)
	}
	f.update(s, p.cachedFit)
	return p.cachedFit
}

func (f *fitCache) find(s *Scheduler, p *PodInfo) *fitScores {
	key := fitKey{requested: roomOf(&p.Requests), scored: room{p.ScoredCPU, p.ScoredMemory}, view: s.View(p)}
	if len(p.Requests.Others) > 0 {
		key.otherRequests = fmt.Sprint(p.Requests.Others)
	}
	if f.byKey == nil {
		f.byKey = map[fitKey]*fitScores{}
	}
	if f.byKey[key] == nil {
		f.byKey[key] = &fitScores{pod: p, need: needOf(&p.Requests), scores: make([]uint8, 0, len(s.nodes))}
	}
	return f.byKey[key]
}

func (f *fitCache) update(s *Scheduler, fit *fitScores) {
	view := s.View(fit.pod)
	unseen := f.changes[fit.seen:]
	fit.seen = len(f.changes)
	// On a full cluster most nodes are ruled out here, without a call.
	score := func(slot int) uint8 {
		l := &s.loads[slot]
		if !s.free[slot].minus(fit.need).suffices() || !l.takesPods || view.allowed[l.nodeIndex]&Ready == 0 {
			return noFit
		}
		return fit.score(s, view, slot)
	}

	if len(fit.scores) == 0 || len(unseen) >= view.classified {
		fit.scores = append(fit.scores[:0], make([]uint8, len(s.loads))...)
		fit.ceiling = noFit
		for _, class := range view.classes {
			for _, slots := range class {
				for slot := slots.start; slot < slots.end; slot++ {
					fit.scores[slot] = score(slot)
				}
			}
		}
		return
	}
	for slot := len(fit.scores); slot < len(s.loads); slot++ {
		fit.scores = append(fit.scores, score(slot))
	}
	for _, slot := range unseen {
		fit.scores[slot] = score(int(slot))
	}
}

// score is for a node that is known to have the CPU and the memory.
func (f *fitScores) score(s *Scheduler, view *View, slot int) uint8 {
	pod := f.pod.Pod
	if len(pod.Requests.Others) > 0 && filterResources(&pod.Requests, s.bySlot[slot]) != 0 {
		return noFit
	}
	score := uint8(1)
	if view.fitWeight > 0 {
		score += uint8(s.fitScore(pod, slot))
	}
	if view.balanceWeight > 0 {
		score += uint8(s.balanceScore(pod, slot))
	}
	f.ceiling = max(f.ceiling, score)
	return score
}

func (f *fitCache) beginWhatIf() { f.whatIfStart = len(f.changes) }

func (f *fitCache) save(fit *fitScores) {
	// Reslicing finds the buffers of earlier what-ifs again.
	f.saved = slices.Grow(f.saved, 1)[:len(f.saved)+1]
	saved := &f.saved[len(f.saved)-1]
	scores := saved.copy.scores[:0]
	scores = append(scores, fit.scores...)
	saved.live = fit
	saved.copy = *fit
	saved.copy.scores = scores
}

// endWhatIf forgets the changes of a what-if that has been taken back, so that the
// sizes which had no part in it have nothing to catch up on.
func (f *fitCache) endWhatIf(s *Scheduler) {
	for i := range f.saved {
		saved := &f.saved[i]
		if wasUpToDate := saved.copy.seen == f.whatIfStart; wasUpToDate {
			*saved.live, saved.copy = saved.copy, *saved.live
		} else {
			f.update(s, saved.live)
			saved.live.seen = f.whatIfStart
		}
	}
	f.changes = f.changes[:f.whatIfStart]
	f.saved = f.saved[:0]
}
