package scheduler

import "slices"

// maxScore is the highest score of one plugin.
const maxScore = 100

// cycle is one attempt to place one pod. The scheduler reuses one, so cycles do not nest.
type cycle struct {
	*Scheduler
	pod  *Pod
	view *View

	// filters are the plugins that could refuse a node which the view allows. Among them,
	// domainFilters are asked about one node of a class, and perNodeFilters about each.
	filters, domainFilters, perNodeFilters []*instance
	// scorers are the plugins that could give a score.
	scorers []*instance

	// borrowed are the counts that plugins have taken for this pod.
	borrowed []*domainCounts
	// shortlist and scores are buffers.
	shortlist []candidate
	scores    []int
}

// candidate is a node that stands for itself, and for others that cannot beat it.
type candidate struct {
	node      *Node
	standsFor int
	// cachedFit is its entry in the fit cache if only the domain filters are left to ask. Otherwise it is noFit.
	cachedFit uint8
	total     int
}

// begin runs the plugins' preFilter. The caller must call end.
func (s *Scheduler) begin(pod *Pod) *cycle {
	c := &s.cycle
	c.Scheduler = s
	c.pod = pod
	c.view = s.View(pod.PodInfo)
	c.filters = c.filters[:0]
	c.domainFilters = c.domainFilters[:0]
	c.perNodeFilters = c.perNodeFilters[:0]
	c.scorers = c.scorers[:0]
	for _, p := range s.plugins.filters {
		disabled := p.canBeDisabled && pod.Skips(p.name)
		if disabled || p.preFilter != nil && !p.preFilter(c) {
			continue
		}
		c.filters = append(c.filters, p)
		if p.dependsOn == onDomains {
			c.domainFilters = append(c.domainFilters, p)
		} else if p.dependsOn != onResources {
			c.perNodeFilters = append(c.perNodeFilters, p)
		}
	}
	return c
}

func (c *cycle) end() {
	for _, counts := range c.borrowed {
		counts.release()
	}
	c.borrowed = c.borrowed[:0]
}

// borrow returns counts that are all 0, and valid until the cycle ends.
func (c *cycle) borrow(t *topology) *domainCounts {
	counts := t.borrow()
	c.borrowed = append(c.borrowed, counts)
	return counts
}

// filter returns the first reason to refuse the node, or 0.
func (c *cycle) filter(node *Node) Reason {
	if reasons := c.staticReasons(node); reasons != 0 {
		return reasons.first()
	}
	return c.firstReason(c.filters, node)
}

func (c *cycle) firstReason(filters []*instance, node *Node) Reason {
	for _, p := range filters {
		if reasons := p.filter(c, node); reasons != 0 {
			return reasons.first()
		}
	}
	return 0
}

// allReasons goes on where the scheduler stops, to tell causes apart.
func (c *cycle) allReasons(node *Node) Reason {
	reasons := c.staticReasons(node)
	for _, p := range c.filters {
		reasons |= p.filter(c, node)
	}
	return reasons
}

// staticReasons returns every reason against a node that no other pod causes.
func (c *cycle) staticReasons(node *Node) Reason {
	reasons := c.view.reasonsAgainst(node.Index, node.state)
	switch pin := c.pod.PinnedNode; {
	case pin == nil:
		return reasons
	case pin.Index == node.Index:
		return reasons &^ NotNamed
	default:
		return reasons | NotNamed
	}
}

// feasible keeps the candidates that pass every filter.
func (c *cycle) feasible(candidates []candidate) []candidate {
	kept := candidates[:0]
	for _, other := range candidates {
		if c.passes(other) {
			kept = append(kept, other)
		}
	}
	return kept
}

func (c *cycle) passes(other candidate) bool {
	if other.cachedFit != noFit {
		return c.firstReason(c.domainFilters, other.node) == 0
	}
	return c.filter(other.node) == 0
}

// countPod tells the filters that a dry run removes (-1) or adds (1) a pod.
func (c *cycle) countPod(other *Pod, sign int) {
	for _, p := range c.filters {
		if p.countPod != nil {
			p.countPod(c, other, sign)
		}
	}
}

// preScore comes before the shortlist, which must see all that the plugins have counted.
func (c *cycle) preScore() {
	for _, p := range c.plugins.scorers {
		if p.preScore == nil || p.preScore(c) {
			c.scorers = append(c.scorers, p)
		}
	}
}

// score gives each candidate its weighted total.
func (c *cycle) score(candidates []candidate) {
	for i := range candidates {
		candidates[i].total = resourceScoreOf(candidates[i].cachedFit)
	}
	for _, p := range c.scorers {
		// A plugin that gives all nodes the same score decides nothing.
		if p.nodeScore != nil && !c.view.byPlugin[p.index].anyScore {
			continue
		}
		weight := c.view.byPlugin[p.index].weight
		for i, score := range c.scoresOf(p, candidates) {
			candidates[i].total += weight * score
		}
	}
}

// scoresOf returns one plugin's scores, in a buffer that the next call reuses.
func (c *cycle) scoresOf(p *instance, candidates []candidate) []int {
	c.scores = slices.Grow(c.scores[:0], len(candidates))[:len(candidates)]
	clear(c.scores)
	if p.nodeScore != nil {
		c.scaleNodeScores(p, candidates, c.scores)
	} else {
		p.score(c, candidates, c.scores)
	}
	return c.scores
}

// scaleNodeScores turns the raw scores that the view keeps into shares of the highest.
func (c *cycle) scaleNodeScores(p *instance, candidates []candidate, scores []int) {
	raw := c.view.byPlugin[p.index].scores
	highest := 1
	for _, other := range candidates {
		highest = max(highest, int(raw[other.node.Index]))
	}
	for i, other := range candidates {
		scores[i] = maxScore * int(raw[other.node.Index]) / highest
		if p.lowerIsBetter {
			scores[i] = maxScore - scores[i]
		}
	}
}
