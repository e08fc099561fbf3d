package scheduler

import (
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// spreadRule is a compiled topology spread constraint.
type spreadRule struct {
	*cluster.Spread
	topology *topology
	group    *group
	// needs are the keys that a node must have to take part.
	needs []*topology
	// domainsKey is equal for rules under which the same nodes take part.
	domainsKey string
	// The node policies. False is the API's default for both.
	honorsTaints, ignoresAffinity bool
	// maxSkew and cachedDomains spare each node a visit to the constraint and the view.
	maxSkew       int
	cachedDomains *domains
}

// defaultSpreads are given to a pod that has no constraints.
var defaultSpreads = []corev1.TopologySpreadConstraint{
	{TopologyKey: corev1.LabelHostname, MaxSkew: 3, WhenUnsatisfiable: corev1.ScheduleAnyway},
	{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5, WhenUnsatisfiable: corev1.ScheduleAnyway},
}

func (s *Scheduler) compileSpread(w *cluster.Workload, p *PodInfo) {
	spreads := p.Spreads
	if len(p.Spec.TopologySpreadConstraints) == 0 && p.Profile != nil && p.Profile.ListsSpreads {
		for i, peers := 0, s.cluster.Peers(w, p.Pod); peers != nil && i < len(p.Profile.DefaultSpreads); i++ {
			if spread := (&cluster.Spread{Scope: *peers, Declared: &p.Profile.DefaultSpreads[i], Index: i, OfProfile: true}); !spread.Hard() || !p.Skips("PodTopologySpread") {
				spreads = append(spreads, spread)
			}
		}
	} else if len(p.Spec.TopologySpreadConstraints) == 0 {
		if peers := s.cluster.Peers(w, p.Pod); peers != nil {
			g := s.groups.group(peers)
			for i := range defaultSpreads {
				spread := &cluster.Spread{Scope: *peers, Declared: &defaultSpreads[i]}
				p.soft = append(p.soft, spreadRule{Spread: spread, topology: s.topologies.byKey[spread.Key()], group: g, maxSkew: spread.MaxSkew()})
			}
		}
		return
	}
	for _, spread := range spreads {
		rule := spreadRule{Spread: spread, topology: s.topologies.byKey[spread.Key()], group: s.groups.group(&spread.Scope), maxSkew: spread.MaxSkew()}
		rule.honorsTaints, rule.ignoresAffinity = spread.HonorsTaints(), !spread.HonorsAffinity()
		rule.domainsKey = spread.Key() + strconv.FormatBool(rule.ignoresAffinity) + strconv.FormatBool(rule.honorsTaints)
		for _, sibling := range spreads {
			if sibling.Hard() == spread.Hard() {
				rule.needs = append(rule.needs, s.topologies.byKey[sibling.Key()])
				rule.domainsKey += "," + sibling.Key()
			}
		}
		if spread.Hard() {
			p.hard = append(p.hard, rule)
			p.watch(rule.group)
		} else {
			p.soft = append(p.soft, rule)
		}
	}
}

func (c *cycle) countSpread(rule *spreadRule) *counts {
	c.findDomains(rule)
	counts := c.borrow(rule.topology)
	for entries := range rule.group.tallies {
		for _, pods := range entries {
			if pods.live > 0 && c.takesPart(rule, pods.node) {
				counts.add(pods.node, int(pods.live))
			}
		}
	}
	return counts
}

// spreadCounts are parallel to a PodInfo's hard and soft rules.
type spreadCounts struct {
	hard []hardCount
	soft []*counts
}

type hardCount struct {
	*counts
	// floor is the count of the emptiest domain.
	floor int
	// self is 1 if the pod will count under the rule.
	self int
}

func (c *cycle) prepareSpread() {
	c.spread.hard = c.spread.hard[:0]
	for i := range c.pod.hard {
		rule := &c.pod.hard[i]
		count := hardCount{counts: c.countSpread(rule)}
		if domains := c.countDomains(rule); domains >= rule.MinDomains() && domains == len(count.touched) {
			count.floor = math.MaxInt32
			for _, domain := range count.touched {
				count.floor = min(count.floor, count.byDomain[domain])
			}
		}
		if c.pod.belongsTo(rule.group) {
			count.self = 1
		}
		c.spread.hard = append(c.spread.hard, count)
	}
}

func (c *cycle) spreadReason(node *Node) Reason {
	for i := range c.spread.hard {
		count := &c.spread.hard[i]
		if !count.labels(node.Index) {
			return SpreadKeyMissing
		}
		if count.skew(node) > c.pod.hard[i].maxSkew {
			return Skewed
		}
	}
	return 0
}

// skew is what the pod would make it. Preemption can take the node's own
// domain below the floor that was counted.
func (h *hardCount) skew(node *Node) int {
	here := h.at(node.Index)
	return here + h.self - min(h.floor, here)
}

func (c *cycle) adjustSpread(other *Pod, sign int) {
	for i := range c.spread.hard {
		if rule := &c.pod.hard[i]; !other.Terminating && other.belongsTo(rule.group) && c.takesPart(rule, other.Node.Index) {
			c.spread.hard[i].add(other.Node.Index, sign)
		}
	}
}

// honorsTaints reports whether a taint on some node can lift a constraint.
func (p *PodInfo) honorsTaints() bool {
	return slices.ContainsFunc(p.hard, func(rule spreadRule) bool { return rule.honorsTaints })
}
