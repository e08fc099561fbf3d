package scheduler

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

// spreadRule is a compiled topology spread constraint.
type spreadRule struct {
	*podspec.Spread
	spreadPolicy
	group *group
	// requiredKeys are those that a node must have to take part.
	requiredKeys []*topology

	// maxSkew and cachedNodes spare each node a visit to the constraint and the view.
	maxSkew     int
	cachedNodes *spreadNodes
}

// spreadPolicy is equal for the rules of one view under which the same nodes take part.
type spreadPolicy struct {
	topology *topology
	// requiredKeyNames names the rule's requiredKeys.
	requiredKeyNames string
	// These are nodeTaintsPolicy and nodeAffinityPolicy. False is the API's default for both.
	honorsTaints, ignoresAffinity bool
}

var builtInSpreads = []corev1.TopologySpreadConstraint{
	{TopologyKey: corev1.LabelHostname, MaxSkew: 3, WhenUnsatisfiable: corev1.ScheduleAnyway},
	{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5, WhenUnsatisfiable: corev1.ScheduleAnyway},
}

// spreadRules compiles the hard constraints of a workload's pod, or the soft ones.
func (s *Scheduler) spreadRules(w *cluster.Workload, pod *cluster.Pod, hard bool) []spreadRule {
	hasOwn := len(pod.Spec.TopologySpreadConstraints) > 0
	builtIn := !hasOwn && !listsDefaultSpreads(pod.Profile)
	if builtIn && hard {
		return nil
	}
	spreads := pod.Spreads
	if !hasOwn {
		spreads = s.defaultSpreads(w, pod)
	}
	spreads = lists.Filter(spreads, func(spread *podspec.Spread) bool { return spread.Hard() == hard })

	// Under the built-in constraints, a node takes part whatever keys it lacks.
	var requiredKeys []*topology
	var requiredKeyNames string
	if !builtIn {
		for _, spread := range spreads {
			requiredKeys = append(requiredKeys, s.topologies.byKey[spread.Key()])
			requiredKeyNames += "," + spread.Key()
		}
	}
	rules := make([]spreadRule, len(spreads))
	for i, spread := range spreads {
		rules[i] = spreadRule{Spread: spread, requiredKeys: requiredKeys, maxSkew: spread.MaxSkew()}
		rules[i].spreadPolicy = spreadPolicy{
			topology:         s.topologies.byKey[spread.Key()],
			requiredKeyNames: requiredKeyNames,
			honorsTaints:     spread.HonorsTaints(),
			ignoresAffinity:  !spread.HonorsAffinity(),
		}
		if hasOwn || i == 0 {
			rules[i].group = s.groups.group(&spread.Scope)
		} else {
			rules[i].group = rules[0].group // All the default constraints count the same pods.
		}
	}
	return rules
}

func listsDefaultSpreads(profile *manifest.Profile) bool {
	return profile != nil && profile.ListsSpreads
}

// defaultSpreads are given to a pod that has no constraints, if it has peers.
func (s *Scheduler) defaultSpreads(w *cluster.Workload, pod *cluster.Pod) (spreads []*podspec.Spread) {
	peers := s.cluster.Peers(w, pod)
	if peers == nil {
		return nil
	}
	constraints := builtInSpreads
	ofProfile := listsDefaultSpreads(pod.Profile)
	if ofProfile {
		constraints = pod.Profile.DefaultSpreads
	}
	for i := range constraints {
		spread := &podspec.Spread{Scope: *peers, Declared: &constraints[i], Index: i, OfProfile: ofProfile}
		if !spread.Hard() || !pod.Skips("PodTopologySpread") {
			spreads = append(spreads, spread)
		}
	}
	return spreads
}

// spreadNodes says which nodes take part under a spreadPolicy.
type spreadNodes struct {
	// states holds, by node index, those in which the node takes part.
	states []State
	// domains is how many took part in that epoch.
	domains, epoch int
}

// countSpread counts the matching pods in each domain. It must come before takesPart.
func (c *cycle) countSpread(rule *spreadRule) *domainCounts {
	c.findSpreadNodes(rule)
	counts := c.borrow(rule.topology)
	for entries := range rule.group.tallies {
		for _, entry := range entries {
			if entry.live > 0 && c.takesPart(rule, entry.node) {
				counts.add(entry.node, int(entry.live))
			}
		}
	}
	return counts
}

func (c *cycle) findSpreadNodes(rule *spreadRule) {
	if rule.cachedNodes == nil {
		if c.view.spreadNodes[rule.spreadPolicy] == nil {
			c.view.spreadNodes[rule.spreadPolicy] = &spreadNodes{epoch: -1}
		}
		rule.cachedNodes = c.view.spreadNodes[rule.spreadPolicy]
	}
	known := rule.cachedNodes
	for _, node := range c.nodes[len(known.states):] {
		known.states = append(known.states, c.statesTakingPart(rule, node))
	}
}

func (c *cycle) statesTakingPart(rule *spreadRule, node *Node) (states State) {
	hasKeys := lists.All(rule.requiredKeys, func(t *topology) bool { return t.labels(node.Index) })
	if !hasKeys || !rule.ignoresAffinity && !c.view.Selects(node) {
		return 0
	}
	for _, state := range presentStates {
		if !rule.honorsTaints || c.view.reasonsAgainst(node.Index, state)&Tainted == 0 {
			states |= state
		}
	}
	return states
}

// takesPart reports whether a node and its pods count under a rule.
func (c *cycle) takesPart(rule *spreadRule, node int) bool {
	// A DaemonSet's pod has node affinity for its one node.
	selected := c.pod.PinnedNode == nil || rule.ignoresAffinity || c.pod.PinnedNode.Index == node
	return selected && rule.cachedNodes.states[node]&c.states[node] != 0
}

func (c *cycle) countDomains(rule *spreadRule) int {
	if c.pod.PinnedNode != nil && !rule.ignoresAffinity {
		return 1
	}
	known := rule.cachedNodes
	if known.epoch != c.epoch || c.exhaustive {
		seen := rule.topology.borrow()
		for node := range c.nodes {
			if c.takesPart(rule, node) {
				seen.add(node, 1)
			}
		}
		known.domains = len(seen.touched)
		known.epoch = c.epoch
		seen.release()
	}
	return known.domains
}
