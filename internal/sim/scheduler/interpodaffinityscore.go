package scheduler

import "math"

// preparePreferences sums, for each domain, the pod's wishes towards the pods
// there and theirs towards it.
func (c *cycle) preparePreferences() {
	list := &c.affinity.preferences
	*list = (*list)[:0]
	for _, term := range c.pod.affinity.preferred {
		c.addAll(c.countsFor(list, term.topology), &term.group.crowd, term.weight)
	}
	for _, g := range c.pod.groups {
		for _, term := range g.terms {
			if !term.repels {
				c.addAll(c.countsFor(list, term.topology), &term.carriers, term.weight)
			}
		}
	}
}

func scorePreferences(c *cycle, feasible []candidate, plugin int) {
	if len(c.affinity.preferences) == 0 {
		return
	}
	lowest, highest := math.MaxInt, math.MinInt
	for i := range feasible {
		raw := 0
		for _, counts := range c.affinity.preferences {
			raw += counts.at(feasible[i].node.Index)
		}
		feasible[i].scores[plugin] = raw
		lowest = min(lowest, raw)
		highest = max(highest, raw)
	}
	for i := range feasible {
		if score := &feasible[i].scores[plugin]; highest > lowest {
			*score = int(topScore * (float64(*score-lowest) / float64(highest-lowest)))
		} else {
			*score = 0
		}
	}
}
