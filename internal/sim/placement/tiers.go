package placement

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// tiers lists the user's classes, and the others as far as they are used.
func tiers(c *cluster.Cluster) []outcome.Tier {
	users := map[*cluster.Class][]finding.Object{}
	for _, w := range c.Workloads {
		if w.Simulated() && !w.Pod.Unranked {
			users[w.Pod.Class] = append(users[w.Pod.Class], w.Ref)
		}
	}
	ladder := []outcome.Tier{}
	for _, class := range c.Classes.All {
		if !class.Rejected && !class.Unranked && (!class.System || len(users[class]) > 0) {
			ladder = append(ladder, outcome.Tier{Class: class.Name, Value: class.Value, Preempts: class.Preempts,
				GlobalDefault: class == c.Classes.Default, Workloads: append([]finding.Object{}, users[class]...)})
		}
	}
	if classless := users[nil]; len(classless) > 0 {
		ladder = append(ladder, outcome.Tier{Preempts: true, Workloads: classless})
	}
	slices.SortStableFunc(ladder, func(a, b outcome.Tier) int { return cmp.Compare(b.Value, a.Value) })
	return ladder
}
