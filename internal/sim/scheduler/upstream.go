package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// Upstream tells, by node index, the nodes whose pods could come to preempt on the
// given ones: by going there, or by taking the place of pods that could.
func (s *Scheduler) Upstream(nodes []*Node) []bool {
	// A pod that waits may move for the loss of any node.
	upstream := slices.Repeat([]bool{s.AnyWaits()}, len(s.nodes))
	movers := map[*view][]*PodInfo{}
	for _, node := range nodes {
		upstream[node.Index] = true
	}
	for _, p := range s.groups.infos[cluster.Label{}] {
		if !p.Daemon {
			movers[s.viewOf(p)] = append(movers[s.viewOf(p)], p)
		}
	}
	for before := -1; len(movers) != before; {
		before = len(movers)
		for v, infos := range movers {
			if !slices.ContainsFunc(
				s.nodes,
				func(node *Node) bool { return upstream[node.Index] && v.open[node.Index] != 0 },
			) {
				continue
			}
			for _, p := range infos {
				for _, pods := range p.placed.entries {
					upstream[pods.node] = true
				}
			}
			delete(movers, v)
		}
	}
	return upstream
}
