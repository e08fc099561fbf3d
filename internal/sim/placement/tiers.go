package placement

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// tiers lists the user's PriorityClasses, and the system's as far as they are used, the highest first.
func tiers(c *cluster.Cluster) []outcome.Tier {
	users := map[*priorities.PriorityClass][]finding.Object{}
	for _, w := range c.Workloads {
		if w.Simulated() && !w.Pod.PriorityUnknown {
			users[w.Pod.PriorityClass] = append(users[w.Pod.PriorityClass], w.Ref)
		}
	}
	all := []outcome.Tier{}
	for _, class := range c.PriorityClasses.All {
		isUnusedSystemClass := class.System && len(users[class]) == 0
		if class.Rejected || class.ValueUnknown || isUnusedSystemClass {
			continue
		}
		all = append(all, outcome.Tier{
			PriorityClass: class.Name,
			Value:         class.Value,
			Preempts:      class.Preempts,
			GlobalDefault: class == c.PriorityClasses.Default,
			Workloads:     append([]finding.Object{}, users[class]...),
		})
	}
	if classless := users[nil]; len(classless) > 0 {
		all = append(all, outcome.Tier{Preempts: true, Workloads: classless})
	}
	slices.SortStableFunc(all, func(a, b outcome.Tier) int { return cmp.Compare(b.Value, a.Value) })
	return all
}
