package scheduler

import (
	"bytes"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// candidates lists the nodes that are worth filtering and scoring.
//
// For one pod, most nodes differ only in how full they are. Of each class of such nodes only
// the one with the best resource score can win, so it stands for the rest. A node is listed by
// itself when something sets it apart: pods that a hostname term counts, a plugin's
// exception, or a state other than Ready.
func (c *cycle) candidates() []candidate {
	c.shortlist = c.shortlist[:0]
	switch {
	case c.pod.PinnedNode != nil:
		c.list(c.pod.PinnedNode)
	case c.mustListAll():
		c.listAll()
	default:
		c.listExceptions(needOf(&c.pod.Requests))
		c.listBestOfEachClass()
	}
	for i := range c.shortlist {
		c.shortlist[i].node.listed = false
	}
	return c.shortlist
}

func (c *cycle) mustListAll() bool {
	scoresEachNode := func(p *instance) bool { return p.dependsOn == onAnything || p.dependsOn == onNodePods }
	breaksTiesAtRandom := c.ties != nil
	if c.exhaustive || breaksTiesAtRandom {
		return true
	}
	return !c.view.fitsInCache() || slices.ContainsFunc(c.scorers, scoresEachNode)
}

func (c *cycle) list(node *Node) {
	c.shortlist = append(c.shortlist, candidate{node: node, standsFor: 1})
}

func (c *cycle) listAll() {
	for _, node := range c.nodes {
		if node.state != Absent {
			c.list(node)
		}
	}
}

// listExceptions lists the nodes that differ from their class and have the room, and marks them as listed.
func (c *cycle) listExceptions(need room) {
	for _, counts := range c.borrowed {
		if counts.perNode {
			for _, domain := range counts.touched {
				c.listException(counts.nodeOf[domain], need)
			}
		}
	}
	for _, p := range c.scorers {
		if p.exceptions != nil {
			for index := range p.exceptions(c) {
				c.listException(c.nodes[index], need)
			}
		}
	}
	if c.view.toleratesNotReady {
		for index, state := range c.states {
			if state != Ready {
				c.listException(c.nodes[index], need)
			}
		}
	}
}

func (c *cycle) listException(node *Node, need room) {
	if !node.listed && c.view.Allows(node) && c.free[node.slot].minus(need).suffices() {
		node.listed = true
		c.list(node)
	}
}

func (c *cycle) listBestOfEachClass() {
	fit := c.fits.current(c.Scheduler, c.pod.PodInfo)
	// The exceptions must not stand for their classes, so their scores are hidden during the search.
	exceptions := len(c.shortlist)
	for i := range exceptions {
		slot := c.shortlist[i].node.slot
		c.shortlist[i].cachedFit = fit.scores[slot]
		fit.scores[slot] = noFit
	}
	for _, class := range c.view.classes {
		var best candidate
		for _, slots := range class {
			if len(c.perNodeFilters) == 0 {
				c.searchScores(&best, slots, fit)
			} else {
				c.searchNodes(&best, slots, fit)
			}
		}
		if best.standsFor > 0 {
			c.shortlist = append(c.shortlist, best)
		}
	}
	for i := range exceptions {
		exception := &c.shortlist[i]
		fit.scores[exception.node.slot] = exception.cachedFit
		if len(c.perNodeFilters) > 0 {
			exception.cachedFit = noFit // Those filters have yet to see it.
		}
	}
}

// offer keeps the node with the better resource score, or else the one that wins a tie.
func (best *candidate) offer(node *Node, score uint8) {
	winsTie := score == best.cachedFit && node.precedence < best.node.precedence
	if score > best.cachedFit || winsTie {
		best.node = node
		best.cachedFit = score
	}
}

// longSlotRange is the length from which searching for each score in turn beats looking at each node.
const longSlotRange = 64

// searchScores is the simulator's innermost loop. It leaves the work to package
// bytes, which compares dozens of scores in one instruction.
func (c *cycle) searchScores(best *candidate, slots slotRange, fit *fitScores) {
	scores := fit.scores[slots.start:slots.end]
	withRoom := countWithRoom(scores)
	if withRoom == 0 {
		return
	}
	best.standsFor += withRoom
	highest := fit.ceiling
	if len(scores) < longSlotRange {
		highest = slices.Max(scores)
	}
	for score := highest; score >= best.cachedFit; score-- {
		if i := bytes.IndexByte(scores, score); i >= 0 {
			best.offer(c.bySlot[slots.start+i], score)
			return
		}
	}
}

// searchNodes also asks the filters whose answers vary within a class.
func (c *cycle) searchNodes(best *candidate, slots slotRange, fit *fitScores) {
	for slot := slots.start; slot < slots.end; slot++ {
		node, score := c.bySlot[slot], fit.scores[slot]
		if score != noFit && c.firstReason(c.perNodeFilters, node) == 0 {
			best.offer(node, score)
			best.standsFor++
		}
	}
}

// anyNodePassesIfEmptied reports whether some node passes the static and the domain filters,
// so that only its own pods can be in the way.
func (c *cycle) anyNodePassesIfEmptied() bool {
	c.shortlist = c.shortlist[:0]
	switch {
	case c.pod.PinnedNode != nil:
		c.list(c.pod.PinnedNode)
	case c.exhaustive:
		c.listAll()
	default:
		c.listExceptions(needOf(&resources.List{}))
		for _, class := range c.view.classes {
			c.listOneOf(class)
		}
	}
	passes := false
	for _, other := range c.shortlist {
		other.node.listed = false
		passes = passes || c.staticReasons(other.node) == 0 && c.firstReason(c.domainFilters, other.node) == 0
	}
	return passes
}

func (c *cycle) listOneOf(class nodeClass) {
	for _, slots := range class {
		for _, node := range c.bySlot[slots.start:slots.end] {
			if !node.listed && node.state == Ready {
				c.list(node)
				return
			}
		}
	}
}
