package scheduler

import (
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

// Diagnosis is all that stands between a pod and the nodes.
type Diagnosis struct {
	Nodes   []Obstacles
	Spreads []SpreadState
}

// Obstacles is a node, and every reason why a pod cannot go there.
type Obstacles struct {
	Node    *Node
	Reasons Reason
}

// SpreadState is how one hard constraint stands for a pod. Its maps go by the value of the topology key.
type SpreadState struct {
	*podspec.Spread
	// Domains lists the nodes that take part.
	Domains map[string][]*Node
	// Counts holds the matching pods.
	Counts map[string]int
	// Refuses holds the domains that the constraint refuses.
	Refuses map[string]bool
}

// Diagnose runs every filter on every node that the pod could be meant for.
func (s *Scheduler) Diagnose(pod *Pod) (diagnosis Diagnosis) {
	c := s.begin(pod)
	defer c.end()
	for _, node := range s.nodes {
		if node.state != Absent && (pod.PinnedNode == nil || pod.PinnedNode == node) {
			diagnosis.Nodes = append(diagnosis.Nodes, Obstacles{Node: node, Reasons: c.allReasons(node)})
		}
	}
	for i := range pod.hardSpreads {
		diagnosis.Spreads = append(diagnosis.Spreads, c.spreadState(&pod.hardSpreads[i]))
	}
	return diagnosis
}

func (c *cycle) spreadState(rule *spreadRule) SpreadState {
	spread := c.countHardSpread(rule)
	state := SpreadState{
		Spread:  rule.Spread,
		Domains: map[string][]*Node{},
		Counts:  map[string]int{},
		Refuses: map[string]bool{},
	}
	for _, node := range c.nodes {
		if c.takesPart(rule, node.Index) {
			domain := node.Labels[rule.Key()]
			state.Domains[domain] = append(state.Domains[domain], node)
			state.Counts[domain] = spread.at(node.Index)
			state.Refuses[domain] = spread.refuses(node) == Skewed
		}
	}
	return state
}
