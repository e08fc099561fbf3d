package placement

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// tiers lists the user's PriorityClasses, and the system's as far as they are used, the highest first.
func tiers(c *cluster.Cluster) []outcome.Tier {
	all := []outcome.Tier{}
	for _, class := range c.PriorityClasses.All {
		if !class.Rejected && !class.ValueUnknown {
			all = append(all, outcome.Tier{
				PriorityClass: class.Name,
				Value:         class.Value,
				Preempts:      class.Preempts,
				GlobalDefault: class == c.PriorityClasses.Default,
			})
		}
	}
	for _, w := range slices.Concat(c.Workloads, c.ExistingWorkloads) {
		if w.KnownByPods() || w.Simulated() && !w.Pod.PriorityUnknown {
			all = addToTier(all, w)
		}
	}
	all = slices.DeleteFunc(all, func(tier outcome.Tier) bool {
		isUnused := len(tier.Workloads)+len(tier.ExistingWorkloads) == 0
		return isUnused && strings.HasPrefix(tier.PriorityClass, priorities.SystemPrefix)
	})
	slices.SortStableFunc(all, func(a, b outcome.Tier) int { return cmp.Compare(b.Value, a.Value) })
	return all
}

// addToTier makes a tier for pods that have no class, and for those of a dump whose class is not in it, or has changed.
func addToTier(all []outcome.Tier, w *cluster.Workload) []outcome.Tier {
	name := priorityClassOf(w.Pod)
	// The DaemonSets of a pool state only their priority.
	isUnnamed := name == "" && w.Pod.Priority != 0
	i := slices.IndexFunc(all, func(tier outcome.Tier) bool {
		return tier.Value == w.Pod.Priority && (tier.PriorityClass == name || isUnnamed)
	})
	if i < 0 {
		i = len(all)
		all = append(all, outcome.Tier{PriorityClass: name, Value: w.Pod.Priority, Preempts: w.Pod.Preempts})
	}
	if w.Existing {
		all[i].ExistingWorkloads = append(all[i].ExistingWorkloads, w.Ref)
	} else {
		all[i].Workloads = append(all[i].Workloads, w.Ref)
	}
	return all
}

func priorityClassOf(pod *cluster.Pod) string {
	if pod.PriorityClass != nil {
		return pod.PriorityClass.Name
	}
	return pod.Spec.PriorityClassName
}
