package scheduler

import (
	"math"

	corev1 "k8s.io/api/core/v1"
)

var podTopologySpread = plugin{
	name: "PodTopologySpread",
	reasons: []reasonInfo{
		{
			reason:       SpreadKeyMissing,
			event:        "node(s) didn't match pod topology spread constraints (missing required label)",
			clause:       "lacks the topology key of its spread constraint",
			unresolvable: true,
		},
		{
			reason: Skewed,
			event:  "node(s) didn't match pod topology spread constraints",
			clause: "would violate its spread constraint",
		},
	},
	weight:        2,
	canBeDisabled: true,
	dependsOn:     onDomains,
	newHooks: func(*Scheduler) hooks {
		p := &spreading{}
		return hooks{
			preFilter:      p.preFilter,
			filter:         p.filter,
			countPod:       p.countPod,
			preScore:       p.preScore,
			score:          p.score,
			ignoresVictims: countsNoLowerPods,
			refusesClass:   p.refusesClass,
		}
	},
}

func countsNoLowerPods(c *cycle) bool { return !c.pod.countsLowerPods() }

// spreading holds the counts for the constraints of the cycle's pod, in their order.
type spreading struct {
	hard []hardSpread
	soft []*domainCounts
}

// hardSpread is how a DoNotSchedule constraint stands.
type hardSpread struct {
	*domainCounts
	maxSkew int
	// globalMinimum is the count of the emptiest domain.
	globalMinimum int
	// self is 1 if the constraint will count the pod itself.
	self int
}

func (p *spreading) preFilter(c *cycle) bool {
	p.hard = p.hard[:0]
	for i := range c.pod.hardSpreads {
		p.hard = append(p.hard, c.countHardSpread(&c.pod.hardSpreads[i]))
	}
	return len(p.hard) > 0
}

func (c *cycle) countHardSpread(rule *spreadRule) hardSpread {
	spread := hardSpread{domainCounts: c.countSpread(rule), maxSkew: rule.maxSkew}
	// The minimum is 0 if there are too few domains, or if one has no pod.
	if domains := c.countDomains(rule); domains >= rule.MinDomains() && domains == len(spread.touched) {
		spread.globalMinimum = math.MaxInt32
		for _, domain := range spread.touched {
			spread.globalMinimum = min(spread.globalMinimum, spread.byDomain[domain])
		}
	}
	if c.pod.belongsTo(rule.group) {
		spread.self = 1
	}
	return spread
}

func (p *spreading) filter(_ *cycle, node *Node) Reason {
	for i := range p.hard {
		if reason := p.hard[i].refuses(node); reason != 0 {
			return reason
		}
	}
	return 0
}

func (h *hardSpread) refuses(node *Node) Reason {
	if !h.labels(node.Index) {
		return SpreadKeyMissing
	}
	// A dry run can take the node's own domain below the minimum that was counted.
	here := h.at(node.Index)
	if skew := here + h.self - min(h.globalMinimum, here); skew > h.maxSkew {
		return Skewed
	}
	return 0
}

func (p *spreading) refusesClass(_ *cycle, node *Node) bool {
	for i := range p.hard {
		if spread := &p.hard[i]; !spread.perNode && spread.refuses(node) != 0 {
			return true
		}
	}
	return false
}

func (p *spreading) countPod(c *cycle, other *Pod, sign int) {
	for i := range p.hard {
		rule := &c.pod.hardSpreads[i]
		if !other.Terminating && other.belongsTo(rule.group) && c.takesPart(rule, other.Node.Index) {
			p.hard[i].add(other.Node.Index, sign)
		}
	}
}

func (p *spreading) preScore(c *cycle) bool {
	pod := c.pod.PodInfo
	if pod.uncompiled != nil {
		pod.softSpreads = c.spreadRules(pod.uncompiled, pod.Pod, false)
		pod.uncompiled = nil
	}
	p.soft = p.soft[:0]
	for i := range pod.softSpreads {
		p.soft = append(p.soft, c.countSpread(&pod.softSpreads[i]))
	}
	return len(p.soft) > 0
}

// score favours the nodes whose domains hold the fewest matching pods. A node
// that lacks a key of the pod's own constraints keeps the score 0.
func (p *spreading) score(c *cycle, candidates []candidate, scores []int) {
	rules := c.pod.softSpreads
	weights := make([]float64, 0, 4)
	for i := range rules {
		weights = append(weights, math.Log(float64(c.domainsAmong(candidates, &rules[i])+2)))
	}
	lowest, highest := math.MaxInt, 0
	for i, other := range candidates {
		if c.takesPart(&rules[0], other.node.Index) {
			scores[i] = p.rawScore(rules, weights, other.node.Index)
			lowest = min(lowest, scores[i])
			highest = max(highest, scores[i])
		}
	}
	for i, other := range candidates {
		if !c.takesPart(&rules[0], other.node.Index) {
			continue
		}
		if highest == 0 {
			scores[i] = maxScore
		} else {
			scores[i] = maxScore * (highest + lowest - scores[i]) / highest
		}
	}
}

// rawScore grows with the matching pods in the node's domains.
func (p *spreading) rawScore(rules []spreadRule, weights []float64, node int) int {
	var sum float64
	for i, counts := range p.soft {
		if counts.labels(node) {
			// The outer conversion keeps a processor from fusing the two operations, which would round differently.
			sum += float64(float64(counts.at(node))*weights[i]) + float64(rules[i].maxSkew-1)
		}
	}
	return int(math.Round(sum))
}

// domainsAmong counts the domains of the feasible nodes. Under the default
// constraints, the nodes without the key make one more.
func (c *cycle) domainsAmong(candidates []candidate, rule *spreadRule) int {
	if rule.topology.key == corev1.LabelHostname {
		nodes := 0
		for _, other := range candidates {
			if c.takesPart(rule, other.node.Index) {
				nodes += other.standsFor
			}
		}
		return nodes
	}
	seen := rule.topology.borrow()
	defer seen.release()
	unlabelled := 0
	for _, other := range candidates {
		if c.takesPart(rule, other.node.Index) && !seen.add(other.node.Index, 1) {
			unlabelled = 1
		}
	}
	return len(seen.touched) + unlabelled
}
