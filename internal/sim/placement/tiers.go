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
	users := map[*cluster.PriorityClass][]finding.Object{}
	for _, w := range c.Workloads {
		if w.Simulated() && !w.Pod.PriorityUnknown {
			users[w.Pod.PriorityClass] = append(users[w.Pod.PriorityClass], w.Ref)
		}
	}
	ladder := []outcome.Tier{}
	for _, class := range c.PriorityClasses.All {
		if !class.Rejected && !class.ValueUnknown && (!class.System || len(users[class]) > 0) {
			ladder = append(ladder, outcome.Tier{
				Class:         class.Name,
				Value:         class.Value,
				Preempts:      class.Preempts,
				GlobalDefault: class == c.PriorityClasses.Default,
				Workloads:     append([]finding.Object{}, users[class]...),
			})
		}
	}
	if classless := users[nil]; len(classless) > 0 {
		ladder = append(ladder, outcome.Tier{Preempts: true, Workloads: classless})
	}
	slices.SortStableFunc(ladder, func(a, b outcome.Tier) int { return cmp.Compare(b.Value, a.Value) })
	return ladder
}
