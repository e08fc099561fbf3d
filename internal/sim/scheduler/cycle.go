package scheduler

// cycle is one attempt to place one pod: what the plugins count before they
// look at any node. The scheduler reuses one, so cycles do not nest.
type cycle struct {
	*Scheduler
	pod  *Pod
	view *view

	spread   spreadCounts
	affinity affinityCounts
	claims   claimPlan

	borrowed []*counts
	list     []candidate
	spare    []leeway
}

// candidate is a node that stands for itself and weight-1 others like it.
type candidate struct {
	node   *Node
	weight int
	// cached is its score in the fit cache if only topology is left to refuse it, and else noFit.
	cached uint8
	scores [len(scorers)]int
	total  int
}

func (s *Scheduler) begin(pod *Pod) *cycle {
	c := &s.scratch
	c.Scheduler, c.pod, c.view = s, pod, s.viewOf(pod.PodInfo)
	c.prepareClaims()
	c.prepareSpread()
	c.prepareAffinity()
	return c
}

func (c *cycle) end() {
	for _, counts := range c.borrowed {
		counts.release()
	}
	c.borrowed = c.borrowed[:0]
}

func (c *cycle) borrow(t *topology) *counts {
	counts := t.borrow()
	c.borrowed = append(c.borrowed, counts)
	return counts
}

// filter returns the first reason to refuse the node, or 0.
func (c *cycle) filter(node *Node) Reason {
	if reason := c.staticReasons(node); reason != 0 {
		return reason.first()
	}
	return c.filterWith(node, occupancyOf(node))
}

// filterWith runs the filters that depend on other pods, for a node that
// holds the given ones.
func (c *cycle) filterWith(node *Node, held occupancy) Reason {
	if reason := c.portReason(held); reason != 0 {
		return reason
	}
	if reason := fitReason(&c.pod.Requests, node, held.used); reason != 0 {
		return reason
	}
	if reason := c.volumeReasons(node); reason != 0 {
		return reason.first()
	}
	return c.topologyReason(node)
}

func (c *cycle) topologyReason(node *Node) Reason {
	if reason := c.spreadReason(node); reason != 0 {
		return reason
	}
	return c.affinityReasons(node).first()
}

// allReasons goes on where the scheduler stops, to tell causes apart.
func (c *cycle) allReasons(node *Node) Reason {
	return c.staticReasons(node) | c.portReason(occupancyOf(node)) | fitReason(&c.pod.Requests, node, &node.Used) |
		c.volumeReasons(node) | c.spreadReason(node) | c.affinityReasons(node)
}

func (c *cycle) feasible(candidates []candidate) []candidate {
	kept := 0
	for i := range candidates {
		if other := &candidates[i]; other.cached != noFit && c.topologyReason(other.node) == 0 ||
			other.cached == noFit && c.filter(other.node) == 0 {
			candidates[kept].node = other.node
			candidates[kept].weight = other.weight
			candidates[kept].cached = other.cached
			kept++
		}
	}
	return candidates[:kept]
}

// adjust counts a pod out of, or back into, the cycle's topology counts.
func (c *cycle) adjust(other *Pod, sign int) {
	c.adjustClaims(other, sign)
	c.adjustSpread(other, sign)
	c.adjustAffinity(other, sign)
}
