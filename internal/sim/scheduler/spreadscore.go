package scheduler

import (
	"math"

	corev1 "k8s.io/api/core/v1"
)

func (c *cycle) prepareSoftSpread() {
	if p := c.pod.PodInfo; p.unscored != nil {
		p.soft = c.spreadRules(p.unscored, p.Pod, false)
		p.unscored = nil
	}
	c.spread.soft = c.spread.soft[:0]
	for i := range c.pod.soft {
		c.spread.soft = append(c.spread.soft, c.countSpread(&c.pod.soft[i]))
	}
}

// scoreSpread favours the nodes whose domains hold the fewest matching pods.
// A node that lacks a key of the pod's own constraints keeps the score 0.
func scoreSpread(c *cycle, feasible []candidate, plugin int) {
	rules := c.pod.soft
	if len(rules) == 0 {
		return
	}
	weights := make([]float64, 0, 4)
	for i := range rules {
		weights = append(weights, math.Log(float64(c.softDomains(&rules[i], feasible)+2)))
	}
	lowest, highest := math.MaxInt, 0
	for i := range feasible {
		if node := feasible[i].node.Index; c.takesPart(&rules[0], node) {
			raw := c.crowding(node, weights)
			feasible[i].scores[plugin] = raw
			lowest = min(lowest, raw)
			highest = max(highest, raw)
		}
	}
	for i := range feasible {
		switch score := &feasible[i].scores[plugin]; {
		case !c.takesPart(&rules[0], feasible[i].node.Index):
		case highest == 0:
			*score = topScore
		default:
			*score = topScore * (highest + lowest - *score) / highest
		}
	}
}

func (c *cycle) crowding(node int, weights []float64) int {
	var sum float64
	for i, counts := range c.spread.soft {
		if counts.labels(node) {
			// The conversion keeps a processor from fusing the two operations.
			sum += float64(float64(counts.at(node))*weights[i]) + float64(c.pod.soft[i].maxSkew-1)
		}
	}
	return int(math.Round(sum))
}

// softDomains counts the domains among the feasible nodes. Under the default
// constraints, the nodes without the key make one more.
func (c *cycle) softDomains(rule *spreadRule, feasible []candidate) int {
	if rule.topology.key == corev1.LabelHostname {
		nodes := 0
		for i := range feasible {
			if c.takesPart(rule, feasible[i].node.Index) {
				nodes += feasible[i].weight
			}
		}
		return nodes
	}
	seen := rule.topology.borrow()
	unlabelled := 0
	defer seen.release()
	for i := range feasible {
		if node := feasible[i].node.Index; c.takesPart(rule, node) && !seen.add(node, 1) {
			unlabelled = 1
		}
	}
	return len(seen.touched) + unlabelled
}
