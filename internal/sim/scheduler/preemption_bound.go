package scheduler

import "math"

// cannotMatchBest spares a node its dry run if no choice of victims there can cost as little as
// the best so far. Left is what the node would have left with the pod, and so is negative.
//
// To win, a node needs victims that break fewer budgets, or have a lower top priority, or
// are no more in number. This sums up the most room that each of those could free.
func (s *candidateSearch) cannotMatchBest(slot int, left room) bool {
	best := &s.best
	if s.bestNode == nil || !s.onlyRoomMatters || best.violations > 1 {
		return false
	}
	keepsBudgets := best.violations == 0
	below := s.pod.Priority
	if keepsBudgets {
		below = best.topPriority + 1
	}
	// A single victim of the same priority is cheaper if it started at this time or later.
	cheaperSince := best.topStarted
	if s.bySlot[slot].precedence > s.bestNode.precedence {
		cheaperSince++ // The node would lose a tie.
	}

	leftWithinBudgets, leftWithLowerVictims := left, left
	var largestVictim room
	ranking := s.rankings[slot]
	for i := len(ranking) - 1; i >= 0 && ranking[i].priority < below; i-- {
		other := &ranking[i]
		atTop := other.priority == best.topPriority
		if keepsBudgets && best.victims == 1 && atTop && other.started < cheaperSince {
			return !leftWithLowerVictims.suffices() // The rest have started earlier still.
		}
		if other.budget < 0 || s.allowances.Of(int(other.budget)) > 0 {
			leftWithinBudgets = leftWithinBudgets.plus(other.room)
		} else if keepsBudgets {
			continue
		}
		switch {
		case other.priority < best.topPriority:
			leftWithLowerVictims = leftWithLowerVictims.plus(other.room)
		case !atTop:
			continue
		case best.victims == 1 && other.started >= cheaperSince && left.plus(other.room).suffices():
			return false
		}
		largestVictim = room{max(largestVictim.cpu, other.cpu), max(largestVictim.memory, other.memory)}
	}

	switch {
	case keepsBudgets && !leftWithinBudgets.suffices():
		return true
	case leftWithLowerVictims.suffices(), !keepsBudgets && leftWithinBudgets.suffices():
		return false
	case best.victims == 1:
		return true
	}
	needsMoreVictims := !left.plus(largestVictim.times(best.victims)).suffices()
	return needsMoreVictims && s.moreVictimsCostMore()
}

// moreVictimsCostMore reports whether one more victim always raises the sum of priorities
// above the best's. That fails only if the priorities lie billions apart.
func (s *candidateSearch) moreVictimsCostMore() bool {
	lowest := int64(s.lowestPriority)
	mostSaved := int64(s.best.victims) * (int64(s.best.topPriority) - lowest)
	return mostSaved < lowest-math.MinInt32
}
