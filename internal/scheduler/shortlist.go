package scheduler

// candidates lists the nodes worth filtering and scoring.
//
// Most nodes differ, for this pod, only in how full they are. Of each family
// of such nodes only the best can win, so it stands for the rest. A node is
// listed by itself when something counts it alone: a hostname domain that
// holds pods, or an image that it has.
func (c *cycle) candidates(needRoom bool) []candidate {
	c.list = c.list[:0]
	switch {
	case c.pod.Pin != nil:
		c.list = append(c.list, candidate{node: c.pod.Pin, weight: 1})
	case c.exhaustive || c.ties != nil:
		c.listAll()
	default:
		c.listSpecial()
		c.listFamilies(needRoom)
	}
	return c.list
}

func (c *cycle) listAll() {
	for _, node := range c.nodes {
		if node.State() != Absent {
			c.list = append(c.list, candidate{node: node, weight: 1})
		}
	}
}

// listedShift moves the state of a listed node, for the length of one scan, to
// bits that no view is open to.
const listedShift = 4

func (c *cycle) listSpecial() {
	c.special = c.special[:0]
	list := func(node int) {
		if c.view.open[node]&c.states[node] != 0 {
			c.states[node] <<= listedShift
			c.special = append(c.special, node)
			c.list = append(c.list, candidate{node: c.nodes[node], weight: 1})
		}
	}
	for _, counts := range c.borrowed {
		if counts.perNode {
			for _, domain := range counts.touched {
				list(counts.nodeOf[domain].Index)
			}
		}
	}
	for node := range c.imageScores(c.pod.Profile) {
		list(node)
	}
}

func (c *cycle) listFamilies(needRoom bool) {
	scores := c.fits.scores(c.Scheduler, c.pod.Profile)
	for _, family := range c.view.families {
		var best, weight int
		if needRoom && len(c.pod.Ports) == 0 && c.claims.empty() {
			best, weight = roomiest(family, scores, c.view.open, c.states)
		} else {
			best, weight = c.roomiestThatSuits(family, scores, needRoom)
		}
		if weight > 0 {
			c.list = append(c.list, candidate{node: c.nodes[best], weight: weight})
		}
	}
	for _, node := range c.special {
		c.states[node] >>= listedShift
	}
}

// roomiest is the simulator's innermost loop. It returns the family's first
// node with the best resource score, and how many have room at all.
func roomiest(family []int32, scores []uint8, open, states []State) (best, count int) {
	top := noFit
	for _, node := range family {
		if score := scores[node]; score != noFit && open[node]&states[node] != 0 {
			count++
			if score > top {
				best, top = int(node), score
			}
		}
	}
	return best, count
}

// roomiestThatSuits also minds ports and volumes, which vary within a family.
// Without needRoom it settles for any node that the pod may use.
func (c *cycle) roomiestThatSuits(family []int32, scores []uint8, needRoom bool) (best, count int) {
	top := noFit
	for _, index := range family {
		if c.view.open[index]&c.states[index] == 0 {
			continue
		}
		if !needRoom {
			return int(index), 1
		}
		node := c.nodes[index]
		if scores[index] != noFit && c.portReason(occupancyOf(node)) == 0 && c.volumeReasons(node) == 0 {
			count++
			if scores[index] > top {
				best, top = int(index), scores[index]
			}
		}
	}
	return best, count
}
