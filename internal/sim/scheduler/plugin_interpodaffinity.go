package scheduler

import "slices"

const antiAffinityClause = "is ruled out by anti-affinity"

var interPodAffinity = plugin{
	name: "InterPodAffinity",
	reasons: []reasonInfo{
		{
			reason:       NoAffinityPartner,
			event:        "node(s) didn't match pod affinity rules",
			clause:       "has no pod that its affinity requires",
			unresolvable: true,
		},
		{reason: AntiAffinity, event: "node(s) didn't match pod anti-affinity rules", clause: antiAffinityClause},
		{
			reason: ExistingPodsAntiAffinity,
			event:  "node(s) didn't satisfy existing pods anti-affinity rules",
			clause: antiAffinityClause,
		},
	},
	weight:        2,
	canBeDisabled: true,
	dependsOn:     onDomains,
	newHooks: func(*Scheduler) hooks {
		p := &affinityCounts{}
		return hooks{
			preFilter:      p.preFilter,
			filter:         p.filter,
			countPod:       p.countPod,
			preScore:       p.preScore,
			score:          p.score,
			ignoresVictims: countsNoLowerPods,
		}
	},
}

// affinityCounts are the counts for the cycle's pod.
type affinityCounts struct {
	// partners and avoided are parallel to the pod's partnerKeys and avoided terms.
	partners, avoided []*domainCounts
	partnerTotal      int
	// repelling counts the pods whose anti-affinity selects it, and preferences sums the
	// weights of preferred terms. Each has one entry for each topology that occurs.
	repelling, preferences countsByTopology
}

type countsByTopology []*domainCounts

// of returns the counts for a topology, and adds them if they are missing.
func (list *countsByTopology) of(c *cycle, t *topology) *domainCounts {
	for _, counts := range *list {
		if counts.topology == t {
			return counts
		}
	}
	counts := c.borrow(t)
	*list = append(*list, counts)
	return counts
}

// addPods adds a weight for each of some pods, and returns how many of them are in a domain.
func (c *cycle) addPods(counts *domainCounts, pods *podCounts, weight int) (counted int) {
	for entries := range pods.tallies {
		for _, entry := range entries {
			if c.states[entry.node] != Absent && counts.add(entry.node, weight*int(entry.all)) {
				counted += int(entry.all)
			}
		}
	}
	return counted
}

func (p *affinityCounts) preFilter(c *cycle) bool {
	terms := &c.pod.affinity
	p.partners = p.partners[:0]
	p.partnerTotal = 0
	for i, key := range terms.partnerKeys {
		p.partners = append(p.partners, c.borrow(key))
		p.partnerTotal += c.addPods(p.partners[i], &terms.partners.podCounts, 1)
	}
	p.avoided = p.avoided[:0]
	for i, term := range terms.avoided {
		p.avoided = append(p.avoided, c.borrow(term.topology))
		c.addPods(p.avoided[i], &term.group.podCounts, 1)
	}
	p.repelling = p.repelling[:0]
	for _, g := range c.pod.groups {
		for _, term := range g.terms {
			if term.repels {
				c.addPods(p.repelling.of(c, term.topology), &term.owners, 1)
			}
		}
	}
	return len(p.partners)+len(p.avoided)+len(p.repelling) > 0
}

func (p *affinityCounts) filter(c *cycle, node *Node) (reasons Reason) {
	if len(p.partners) > 0 && !p.isNearPartners(c.pod, node) {
		reasons |= NoAffinityPartner
	}
	if anyOccupied(p.avoided, node) {
		reasons |= AntiAffinity
	}
	if anyOccupied(p.repelling, node) {
		reasons |= ExistingPodsAntiAffinity
	}
	return reasons
}

func anyOccupied(list []*domainCounts, node *Node) bool {
	for _, counts := range list {
		if counts.at(node.Index) > 0 {
			return true
		}
	}
	return false
}

func (p *affinityCounts) isNearPartners(pod *Pod, node *Node) bool {
	near := true
	for _, counts := range p.partners {
		if !counts.labels(node.Index) {
			return false
		}
		near = near && counts.at(node.Index) > 0
	}
	// Of pods that require each other, the first may go anywhere.
	isFirst := p.partnerTotal == 0 && pod.belongsTo(pod.affinity.partners)
	return near || isFirst
}

func (p *affinityCounts) countPod(c *cycle, other *Pod, sign int) {
	terms, node := &c.pod.affinity, other.Node.Index
	if terms.partners != nil && other.belongsTo(terms.partners) {
		for _, counts := range p.partners {
			if counts.add(node, sign) {
				p.partnerTotal += sign
			}
		}
	}
	for i, term := range terms.avoided {
		if other.belongsTo(term.group) {
			p.avoided[i].add(node, sign)
		}
	}
	for _, term := range other.affinity.avoided {
		if c.pod.belongsTo(term.group) {
			p.repelling.of(c, term.topology).add(node, sign)
		}
	}
}

// preScore sums, for each domain, the pod's preferences about the pods there and theirs about it.
func (p *affinityCounts) preScore(c *cycle) bool {
	p.preferences = p.preferences[:0]
	for _, term := range c.pod.affinity.preferred {
		c.addPods(p.preferences.of(c, term.topology), &term.group.podCounts, term.weight)
	}
	for _, g := range c.pod.groups {
		for _, term := range g.terms {
			if !term.repels {
				c.addPods(p.preferences.of(c, term.topology), &term.owners, term.weight)
			}
		}
	}
	return len(p.preferences) > 0
}

func (p *affinityCounts) score(_ *cycle, candidates []candidate, scores []int) {
	for i, other := range candidates {
		for _, counts := range p.preferences {
			scores[i] += counts.at(other.node.Index)
		}
	}
	lowest := slices.Min(scores)
	width := max(slices.Max(scores)-lowest, 1)
	for i, raw := range scores {
		scores[i] = int(maxScore * (float64(raw-lowest) / float64(width)))
	}
}
