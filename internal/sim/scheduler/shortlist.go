package scheduler

import (
	"bytes"
	"slices"
)

// candidates lists the nodes worth filtering and scoring.
//
// Most nodes differ, for this pod, only in how full they are. Of each family
// of such nodes only the best can win, so it stands for the rest. A node is
// listed by itself when something sets it apart: a hostname domain that holds
// pods, an image that it has, or a state other than Ready.
func (c *cycle) candidates(needRoom bool) []candidate {
	c.list = c.list[:0]
	switch {
	case c.pod.Pin != nil:
		c.enlist(c.pod.Pin, 1)
	case c.exhaustive || c.ties != nil,
		needRoom && max(c.pod.weights[fitPlugin], c.pod.weights[balancePlugin]) > 1: // The cache has a byte for both scores.
		c.listAll()
	default:
		c.listSpecial(needRoom)
		c.listFamilies(needRoom)
	}
	return c.list
}

// enlist fills the candidate in where it lies, which is much faster than copying one there.
func (c *cycle) enlist(node *Node, weight int) *candidate {
	c.list = append(c.list, candidate{})
	last := &c.list[len(c.list)-1]
	last.node, last.weight = node, weight
	return last
}

func (c *cycle) listAll() {
	for _, node := range c.nodes {
		if node.State() != Absent {
			c.enlist(node, 1)
		}
	}
}

func (c *cycle) listSpecial(needRoom bool) {
	need := needOf(&c.pod.Requests)
	list := func(node *Node) {
		if !node.listed && c.view.open[node.Index]&node.state != 0 &&
			(!needRoom || c.free[node.slot].minus(need).suffices()) {
			node.listed = true
			c.enlist(node, 1)
		}
	}
	for _, counts := range c.borrowed {
		if counts.perNode {
			for _, domain := range counts.touched {
				list(counts.nodeOf[domain])
			}
		}
	}
	for node := range c.imageScores(c.pod.PodInfo) {
		list(c.nodes[node])
	}
	if c.view.toleratesClosed {
		for node, state := range c.states {
			if state != Ready {
				list(c.nodes[node])
			}
		}
	}
}

// listFamilies hides the listed nodes' scores while it searches the rest.
func (c *cycle) listFamilies(needRoom bool) {
	cached := c.fits.current(c.Scheduler, c.pod.PodInfo)
	special := len(c.list)
	byScore := needRoom && len(c.pod.Ports) == 0 && c.claims.empty()
	for i := range special {
		slot := c.list[i].node.slot
		c.list[i].cached = cached.scores[slot]
		cached.scores[slot] = noFit
	}
	for _, family := range c.view.families {
		var best roomiest
		for _, span := range family {
			if byScore {
				c.searchBytes(&best, span, cached)
			} else {
				c.searchNodes(&best, span, cached, needRoom)
			}
		}
		if best.count > 0 {
			c.enlist(best.node, best.count).cached = best.score
		}
	}
	for i := range special {
		node := c.list[i].node
		cached.scores[node.slot] = c.list[i].cached
		node.listed = false
	}
	for i := 0; !byScore && i < len(c.list); i++ {
		c.list[i].cached = noFit
	}
}

// roomiest is a family's first node with the best resource score, and how many
// of its nodes could take the pod.
type roomiest struct {
	node  *Node
	score uint8
	count int
}

func (r *roomiest) offer(node *Node, score uint8) {
	if r.node == nil || score > r.score || score == r.score && node.precedence < r.node.precedence {
		r.node, r.score = node, score
	}
}

// longSpan is where searching for each score in turn beats looking at each node.
const longSpan = 64

// searchBytes is the simulator's innermost loop. It leaves the work to package
// bytes, which compares dozens of scores in one instruction.
func (c *cycle) searchBytes(best *roomiest, span span, cached *fit) {
	scores := cached.scores[span.start:span.end]
	roomy := len(scores) - bytes.Count(scores, []byte{noFit})
	best.count += roomy
	if roomy > 0 && len(scores) < longSpan {
		top := slices.Max(scores)
		best.offer(c.bySlot[span.start+bytes.IndexByte(scores, top)], top)
		return
	}
	for score := cached.ceiling; roomy > 0 && score >= best.score; score-- {
		if i := bytes.IndexByte(scores, score); i >= 0 {
			best.offer(c.bySlot[span.start+i], score)
			return
		}
	}
}

// searchNodes also minds ports and volumes, which vary within a family. Without
// needRoom it settles for any node that is Ready.
func (c *cycle) searchNodes(best *roomiest, span span, cached *fit, needRoom bool) {
	for slot := span.start; slot < span.end && (needRoom || best.count == 0); slot++ {
		node := c.bySlot[slot]
		score := cached.scores[slot]
		if needRoom && score != noFit && c.portReason(occupancyOf(node)) == 0 && c.volumeReasons(node) == 0 ||
			!needRoom && !node.listed && node.State() == Ready {
			best.offer(node, score)
			best.count++
		}
	}
}
