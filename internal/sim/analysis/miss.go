package analysis

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// NearestMiss is a node, and all that keeps a Pending pod off it.
type NearestMiss struct {
	scheduler.Obstacles
	// Lacks is by how much each resource falls short.
	Lacks    []cluster.Amount
	distance float64
}

// misses lists the live nodes, the nearest first. One that the pod is not meant for is
// further than one with a rival on it, and that is further than one that is merely full.
func misses(sim *scenario.Simulation, pod *scenario.Pod) []NearestMiss {
	var all []NearestMiss
	for _, o := range sim.Scheduler.Diagnose(&pod.Pod).Nodes {
		if !o.Node.Live() {
			continue
		}
		if o.Reasons&scheduler.Unschedulable != 0 && pod.Untolerated(o.Node.Fresh(o.Node.Name).Spec.Taints) == nil {
			o.Reasons &^= scheduler.Tainted
		}
		m := NearestMiss{
			Obstacles: o,
			distance: float64(
				2*bits.OnesCount(
					uint(o.Reasons&^scheduler.NoRoom),
				) + 4*bits.OnesCount(
					uint(o.Reasons&(scheduler.Static&^scheduler.Unschedulable)),
				),
			),
		}
		for _, name := range o.Node.Lacking(pod.Pod.Pod) {
			lack := pod.Requests.Get(name) - o.Node.Allocatable.Get(name) + o.Node.Used.Get(name)
			m.Lacks, m.distance = append(
				m.Lacks,
				cluster.Amount{Name: name, Value: lack},
			), m.distance+min(
				float64(lack)/float64(pod.Requests.Get(name)),
				1,
			)
		}
		all = append(all, m)
	}
	slices.SortStableFunc(all, func(a, b NearestMiss) int { return cmp.Compare(a.distance, b.distance) })
	return all
}
