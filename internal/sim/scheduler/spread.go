package scheduler

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// spreadRule is a compiled topology spread constraint.
type spreadRule struct {
	*cluster.Spread
	participation
	group *group
	// needs are the keys that a node must have to take part.
	needs []*topology
	// maxSkew and cachedDomains spare each node a visit to the constraint and the view.
	maxSkew       int
	cachedDomains *domains
}

// participation is equal for rules under which the same nodes take part.
type participation struct {
	topology *topology
	// needed names the rule's needs.
	needed string
	// The node policies. False is the API's default for both.
	honorsTaints, ignoresAffinity bool
}

var builtInSpreads = []corev1.TopologySpreadConstraint{
	{TopologyKey: corev1.LabelHostname, MaxSkew: 3, WhenUnsatisfiable: corev1.ScheduleAnyway},
	{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5, WhenUnsatisfiable: corev1.ScheduleAnyway},
}

// spreadRules compiles the hard constraints of a workload's pod, or the soft ones.
func (s *Scheduler) spreadRules(w *cluster.Workload, pod *cluster.Pod, hard bool) (rules []spreadRule) {
	spreads := pod.Spreads
	declared := len(pod.Spec.TopologySpreadConstraints) > 0
	listed := pod.Profile != nil && pod.Profile.ListsSpreads
	if !declared && (listed || !hard) {
		spreads = s.defaultSpreads(w, pod)
	}
	var needs []*topology
	var needed string
	for _, spread := range spreads {
		// Under the built-in constraints, a node takes part whatever keys it lacks.
		if spread.Hard() == hard && (declared || listed) {
			needs, needed = append(needs, s.topologies.byKey[spread.Key()]), needed+","+spread.Key()
		}
	}
	for i, spread := range spreads {
		if spread.Hard() != hard {
			continue
		}
		rule := spreadRule{
			Spread:  spread,
			needs:   needs,
			maxSkew: spread.MaxSkew(),
			participation: participation{
				s.topologies.byKey[spread.Key()],
				needed,
				spread.HonorsTaints(),
				!spread.HonorsAffinity(),
			},
		}
		if declared || len(rules) == 0 {
			rule.group = s.groups.group(&spread.Scope)
		} else {
			rule.group = rules[0].group // The defaults all count the peers.
		}
		rules = append(slices.Grow(rules, len(spreads)-i), rule)
	}
	return rules
}

// defaultSpreads are given to a pod that has no constraints, if it has peers.
func (s *Scheduler) defaultSpreads(w *cluster.Workload, pod *cluster.Pod) (spreads []*cluster.Spread) {
	peers := s.cluster.Peers(w, pod)
	constraints := builtInSpreads
	listed := pod.Profile != nil && pod.Profile.ListsSpreads
	if listed {
		constraints = pod.Profile.DefaultSpreads
	}
	for i := 0; peers != nil && i < len(constraints); i++ {
		if spread := (&cluster.Spread{Scope: *peers, Declared: &constraints[i], Index: i, OfProfile: listed}); !spread.Hard() ||
			!pod.Skips("PodTopologySpread") {
			spreads = append(spreads, spread)
		}
	}
	return spreads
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
		if rule := &c.pod.hard[i]; !other.Terminating && other.belongsTo(rule.group) &&
			c.takesPart(rule, other.Node.Index) {
			c.spread.hard[i].add(other.Node.Index, sign)
		}
	}
}

// honorsTaints reports whether a taint on some node can lift a constraint.
func (p *PodInfo) honorsTaints() bool {
	return slices.ContainsFunc(p.hard, func(rule spreadRule) bool { return rule.honorsTaints })
}
