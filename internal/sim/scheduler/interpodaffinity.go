package scheduler

import (
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// affinityRules are a pod's compiled affinity and anti-affinity terms.
type affinityRules struct {
	// partners holds the pods that match all the required affinity terms.
	partners    *group
	partnerKeys []*topology
	avoided     []*carriedTerm
	preferred   []*carriedTerm
}

// carriedTerm is a term that selects a group, and where the pods that have it
// are. Equal terms of different PodInfos share one.
type carriedTerm struct {
	group    *group
	topology *topology
	// repels marks required anti-affinity; any other term has a weight.
	repels   bool
	weight   int
	carriers crowd
	// lowest is the lowest priority of any pod that may carry it.
	lowest int32
}

// requiredAffinityWeight is what a running pod's required term scores.
const requiredAffinityWeight = 1

func (s *Scheduler) compileAffinity(p *PodInfo) {
	var required []*cluster.Scope
	for _, term := range p.Terms {
		carried := s.carriedTerm(term)
		carried.carriers.admit(p)
		carried.lowest = min(carried.lowest, p.Priority)
		switch {
		case !term.Required:
			p.affinity.preferred = append(p.affinity.preferred, carried)
		case term.Anti:
			p.affinity.avoided = append(p.affinity.avoided, carried)
			p.watch(carried.group)
		default:
			required = append(required, &term.Scope)
			p.affinity.partnerKeys = append(p.affinity.partnerKeys, carried.topology)
		}
	}
	if len(required) > 0 {
		p.affinity.partners = s.groups.group(required...)
		p.watch(p.affinity.partners)
	}
}

func (s *Scheduler) carriedTerm(term *cluster.Term) *carriedTerm {
	want := &carriedTerm{
		group:    s.groups.group(&term.Scope),
		topology: s.topologies.byKey[term.Key()],
		weight:   term.Weight,
		lowest:   math.MaxInt32,
	}
	switch {
	case term.Required && term.Anti:
		want.repels = true
	case term.Required:
		want.weight = requiredAffinityWeight
	case term.Anti:
		want.weight = -term.Weight
	}
	for _, known := range want.group.terms {
		if known.topology == want.topology && known.repels == want.repels && known.weight == want.weight {
			return known
		}
	}
	want.group.terms = append(want.group.terms, want)
	return want
}

// affinityCounts are the counts of one cycle.
type affinityCounts struct {
	// partners and avoided are parallel to the rules' partnerKeys and avoided.
	partners, avoided []*counts
	partnerTotal      int
	// repelling and preferences hold one entry for each topology in play.
	repelling, preferences []*counts
}

// addAll adds weight for each pod of a crowd, and returns how many had a domain.
func (c *cycle) addAll(counts *counts, pods *crowd, weight int) int {
	counted := 0
	for entries := range pods.tallies {
		for _, present := range entries {
			if c.states[present.node] != Absent && counts.add(present.node, weight*int(present.all)) {
				counted += int(present.all)
			}
		}
	}
	return counted
}

// countsFor returns the list's counts for a topology, adding them if need be.
func (c *cycle) countsFor(list *[]*counts, t *topology) *counts {
	for _, counts := range *list {
		if counts.topology == t {
			return counts
		}
	}
	*list = append(*list, c.borrow(t))
	return (*list)[len(*list)-1]
}

func (c *cycle) prepareAffinity() {
	a, rules := &c.affinity, &c.pod.affinity
	a.partners = a.partners[:0]
	a.avoided = a.avoided[:0]
	a.repelling = a.repelling[:0]
	a.partnerTotal = 0
	for i, key := range rules.partnerKeys {
		a.partners = append(a.partners, c.borrow(key))
		a.partnerTotal += c.addAll(a.partners[i], &rules.partners.crowd, 1)
	}
	for i, term := range rules.avoided {
		a.avoided = append(a.avoided, c.borrow(term.topology))
		c.addAll(a.avoided[i], &term.group.crowd, 1)
	}
	for _, g := range c.pod.groups {
		for _, term := range g.terms {
			if term.repels && !c.pod.Skips("InterPodAffinity") {
				c.addAll(c.countsFor(&a.repelling, term.topology), &term.carriers, 1)
			}
		}
	}
}

func (c *cycle) affinityReasons(node *Node) Reason {
	var reasons Reason
	occupied := func(counts *counts) bool { return counts.at(node.Index) > 0 }
	if len(c.affinity.partners) > 0 && !c.nearPartners(node) {
		reasons |= NoAffinityPartner
	}
	if slices.ContainsFunc(c.affinity.avoided, occupied) {
		reasons |= AntiAffinity
	}
	if slices.ContainsFunc(c.affinity.repelling, occupied) {
		reasons |= Repelled
	}
	return reasons
}

func (c *cycle) nearPartners(node *Node) bool {
	near := true
	for _, counts := range c.affinity.partners {
		if !counts.labels(node.Index) {
			return false
		}
		near = near && counts.at(node.Index) > 0
	}
	// The first of pods that want each other may go anywhere.
	return near || c.affinity.partnerTotal == 0 && c.pod.belongsTo(c.pod.affinity.partners)
}

func (c *cycle) adjustAffinity(other *Pod, sign int) {
	a := &c.affinity
	rules := &c.pod.affinity
	node := other.Node.Index
	if rules.partners != nil && other.belongsTo(rules.partners) {
		for _, counts := range a.partners {
			if counts.add(node, sign) {
				a.partnerTotal += sign
			}
		}
	}
	for i, term := range rules.avoided {
		if other.belongsTo(term.group) {
			a.avoided[i].add(node, sign)
		}
	}
	for _, term := range other.affinity.avoided {
		if c.pod.belongsTo(term.group) && !c.pod.Skips("InterPodAffinity") {
			c.countsFor(&a.repelling, term.topology).add(node, sign)
		}
	}
}
