package scheduler

import "math"

// contest finds the node with the cheapest victims.
type contest struct {
	*trial
	winner *Node
	best   cost
	equals int
	// within holds, by slot, all that can be reclaimed at no more cost than the best.
	within []room
}

func (c *contest) enterAll(family []span) {
	for _, span := range family {
		for slot := span.start; slot < span.end; slot++ {
			if left := c.free[slot].minus(
				c.need,
			); left.plus(c.within[slot], 1).suffices() &&
				!c.beatsAnyOn(slot, left) {
				c.enter(c.bySlot[slot])
			}
		}
	}
}

func (c *contest) enter(node *Node) {
	switch {
	case !node.Live(): // A victim on an unreachable node would never exit.
		return
	case c.plain && c.staticReasons(node)|c.volumeReasons(node)|c.topologyReason(node) != 0,
		!c.plain && c.filter(node)&incurable != 0:
		return
	}
	option, order := c.victimsOn(node), -1
	if c.winner != nil {
		order = option.compare(&c.best)
	}
	if option.victims == 0 || order > 0 {
		return
	}
	if order < 0 {
		c.equals = 0
	}
	c.equals++
	if order < 0 || c.winsTie(node, c.winner, c.equals) {
		c.winner, c.best = node, option
		if option.violations == 0 {
			c.within = c.reclaimableBelow(option.top + 1).bySlot
		}
	}
}

// beatsAnyOn reports whether the best costs so little that a node cannot match it,
// given what the node would have left with the pod.
func (c *contest) beatsAnyOn(slot int, left room) bool {
	best := &c.best
	if c.winner == nil || !c.plain || best.violations > 1 {
		return false
	}
	// The sums are of the victims that would mean fewer violations, and a lower top priority.
	unprotected := left
	lesser := left
	largest := room{}
	ranking := c.rankings[slot]
	below := best.top + 1
	since := best.started
	if c.bySlot[slot].precedence > c.winner.precedence {
		since++ // It would lose a tie.
	}
	if best.violations > 0 {
		below = c.pod.Priority
	}
	for i := len(ranking) - 1; i >= 0 && ranking[i].priority < below; i-- {
		other := &ranking[i]
		if best.violations == 0 && best.victims == 1 && other.priority == best.top && other.started < since {
			return !lesser.suffices() // The rest have started earlier still.
		}
		if other.budget < 0 || c.allowances.Of(int(other.budget)) > 0 {
			unprotected = unprotected.plus(other.room, 1)
		} else if best.violations == 0 {
			continue
		}
		switch {
		case other.priority < best.top:
			lesser = lesser.plus(other.room, 1)
		case other.priority > best.top:
			continue
		case other.started >= since && best.victims == 1 && left.plus(other.room, 1).suffices():
			return false
		}
		largest = room{max(largest.cpu, other.cpu), max(largest.memory, other.memory)}
	}
	if best.violations == 0 && !unprotected.suffices() {
		return true
	}
	if lesser.suffices() || best.violations > 0 && unprotected.suffices() {
		return false
	}
	// With the same top priority, more victims cost more whatever their priorities, if those are close.
	return best.victims == 1 || c.closePriorities() && !left.plus(largest, int64(best.victims)).suffices()
}

// closePriorities reports whether one more victim always adds to the sum of priorities.
func (c *contest) closePriorities() bool {
	return int64(c.best.victims)*(int64(c.best.top)-int64(c.lowest)) < int64(c.lowest)-math.MinInt32
}
