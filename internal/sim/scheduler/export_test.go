package scheduler

import (
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// WithUndeclaredPlugin adds to the table, until the test ends, a plugin that declares nothing and
// that no shortcut could foresee. Its filter keeps a node within two pods of the next by index,
// and its score favours nodes by their place in the list.
func WithUndeclaredPlugin(t *testing.T) {
	const aheadOfNeighbour Reason = 1 << 31
	filter := func(c *cycle, node *Node) Reason {
		neighbour := c.nodes[(node.Index+1)%len(c.cluster.Nodes)]
		if neighbour.Index != node.Index && len(node.Pods) >= len(neighbour.Pods)+2 {
			return aheadOfNeighbour
		}
		return 0
	}
	score := func(_ *cycle, candidates []candidate, scores []int) {
		for i, other := range candidates {
			scores[i] = other.node.precedence * 37 % maxScore
		}
	}
	usual := plugins
	t.Cleanup(func() { plugins = usual })
	plugins = append(slices.Clone(usual), &plugin{
		name:     "Neighbourly",
		reasons:  []reasonInfo{{reason: aheadOfNeighbour, event: "node(s) were ahead of their neighbour"}},
		weight:   1,
		newHooks: func(*Scheduler) hooks { return hooks{filter: filter, score: score} },
	})
}

func TestEachReasonBelongsToOnePluginAndHasWords(t *testing.T) {
	var listed Reason
	s := New(cluster.New(manifest.NewUnit(""), nil, cluster.Options{}), Options{})
	for _, p := range s.plugins.all {
		for _, info := range p.reasons {
			if listed&info.reason != 0 || info.event == "" && p.describe == nil {
				t.Errorf("%s: the reason %b is listed twice, or has no words", p.name, info.reason)
			}
			listed |= info.reason
		}
	}
	if listed&(listed+1) != 0 || listed < ClaimMissing {
		t.Errorf("some reason has no plugin: %b", listed)
	}
}
