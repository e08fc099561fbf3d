package analysis

import (
	"cmp"
	"slices"

	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Summarize lists the workloads that differ between a unit and its base, given the
// model of that change. The unit's own model has what a refused update asks for.
func Summarize(unit, change *cluster.Cluster) outcome.UnitChange {
	summary := outcome.UnitChange{Unit: unit.Unit}
	applied := map[cluster.ID]*cluster.Workload{}
	for _, w := range change.Workloads {
		applied[w.ID()] = w
	}
	request := func(w *cluster.Workload) {
		size := sizeOf(change, w)
		summary.MilliCPU.Requested += int64(size.Replicas) * size.MilliCPU
		summary.MemoryBytes.Requested += int64(size.Replicas) * size.MemoryBytes
	}
	for _, written := range unit.Workloads {
		w := cmp.Or(applied[written.ID()], written)
		request(w)
		entry := outcome.Change{
			Object: w.Ref,
			Part:   w.Part,
			Unit:   unit.Unit,
			Change: outcome.Added,
			After:  sizeOf(change, w),
		}
		if w.Before != nil {
			entry.Change, entry.Before = outcome.Modified, sizeOf(change, w.Before)
			entry.Restarts = w.Restarts &&
				(w.Strategy.Kind != cluster.NoRollout || !w.Controller.Scales() && w.Controller != cluster.DaemonSet && w.Ref.Kind != "CronJob")
		}
		if w.Before == nil || *entry.Before != *entry.After || w.Restarts ||
			!manifest.Same(w.Before.Object, written.Object) {
			summary.Workloads = append(summary.Workloads, entry)
		}
	}
	for _, w := range change.Change.Removed {
		summary.Workloads = append(
			summary.Workloads,
			outcome.Change{
				Object: w.Ref,
				Part:   w.Part,
				Unit:   unit.Unit,
				Change: outcome.Deleted,
				Before: sizeOf(change, w),
			},
		)
	}
	slices.SortStableFunc(
		summary.Workloads,
		func(a, b outcome.Change) int { return cluster.CompareRefs(a.Object, b.Object) },
	)
	for _, owner := range change.ExistingWorkloads {
		request(owner)
	}
	for _, node := range change.Nodes {
		summary.MilliCPU.Allocatable += node.Allocatable.CPU
		summary.MemoryBytes.Allocatable += node.Allocatable.Memory
	}
	return summary
}

// sizeOf counts a DaemonSet's pods by the nodes that it selects and tolerates, if there are any.
func sizeOf(c *cluster.Cluster, w *cluster.Workload) *outcome.Size {
	size := &outcome.Size{Replicas: w.Replicas, MilliCPU: w.Pod.Requests.CPU, MemoryBytes: w.Pod.Requests.Memory}
	if w.Controller == cluster.DaemonSet && !w.Existing && c.HasInventory {
		selection := nodeaffinity.NewRequiredNodeAffinity(w.Pod.Spec.NodeSelector, w.Pod.Spec.Affinity)
		size.Replicas = 0
		for _, node := range c.Nodes {
			if selected, _ := selection.Match(node.Node); selected && w.Pod.Untolerated(node.Spec.Taints) == nil {
				size.Replicas++
			}
		}
	}
	return size
}

// summarise adds to Summarise who is preempted.
func (a *Analysis) summarise(change *cluster.Cluster) outcome.UnitChange {
	summary := Summarize(a.cluster, change)
	for _, f := range a.Faults {
		victims := map[Effect][]*cluster.Workload{Preempted: {f.Workload}, Preempts: f.Rivals}[f.Effect]
		for _, w := range victims {
			if (f.Event.Kind == scenario.Change || f.Event.Kind == scenario.Applied && len(change.BaseWorkloads()) == 0) &&
				!slices.Contains(summary.Preempted, w.Ref) {
				summary.Preempted = append(summary.Preempted, w.Ref)
			}
		}
	}
	return summary
}
