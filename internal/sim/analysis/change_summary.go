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

// Summarize lists the workloads that differ between a unit and its base, given the model of that change.
// It needs the unit's own model too, since only that has what a refused update asks for.
func Summarize(unit, change *cluster.Cluster) outcome.UnitChange {
	summary := outcome.UnitChange{Unit: unit.Unit}
	addRequests := func(w *cluster.Workload) {
		size := sizeOf(change, w)
		summary.MilliCPU.Requested += int64(size.Replicas) * size.MilliCPU
		summary.MemoryBytes.Requested += int64(size.Replicas) * size.MemoryBytes
	}
	appliedByID := map[cluster.ID]*cluster.Workload{}
	for _, w := range change.Workloads {
		appliedByID[w.ID()] = w
	}

	for _, written := range unit.Workloads {
		applied := cmp.Or(appliedByID[written.ID()], written)
		addRequests(applied)
		entry := outcome.Change{Object: applied.Ref, Part: applied.Part, Unit: unit.Unit, Change: outcome.Added}
		entry.After = sizeOf(change, applied)
		if before := applied.Before; before != nil {
			entry.Change = outcome.Modified
			entry.Before = sizeOf(change, before)
			entry.Restarts = applied.Restarts && replacesRunningPods(applied)
			if *entry.Before == *entry.After && !applied.Restarts && manifest.Same(before.Object, written.Object) {
				continue
			}
		}
		summary.Workloads = append(summary.Workloads, entry)
	}
	for _, removed := range change.Change.Removed {
		entry := outcome.Change{Object: removed.Ref, Part: removed.Part, Unit: unit.Unit, Change: outcome.Deleted}
		entry.Before = sizeOf(change, removed)
		summary.Workloads = append(summary.Workloads, entry)
	}
	byObject := func(a, b outcome.Change) int { return cluster.CompareRefs(a.Object, b.Object) }
	slices.SortStableFunc(summary.Workloads, byObject)

	for _, owner := range change.ExistingWorkloads {
		addRequests(owner)
	}
	for _, node := range change.Nodes {
		if node.Pool.SizeIsUnknown {
			summary.MilliCPU.Allocatable = 0
			summary.MemoryBytes.Allocatable = 0
			break
		}
		summary.MilliCPU.Allocatable += node.Allocatable.CPU
		summary.MemoryBytes.Allocatable += node.Allocatable.Memory
	}
	return summary
}

// replacesRunningPods reports whether a new pod template takes effect at once.
func replacesRunningPods(w *cluster.Workload) bool {
	if w.Strategy.Kind != cluster.NoRollout {
		return true
	}
	// These use it only for their next pods, whereas a Job or a bare pod must be created anew.
	keepsRunningPods := w.Controller.Scales() || isDaemonSet(w) || w.Ref.Kind == "CronJob"
	return !keepsRunningPods
}

// sizeOf counts a DaemonSet's pods by the nodes that it selects and tolerates, if there is an inventory.
func sizeOf(c *cluster.Cluster, w *cluster.Workload) *outcome.Size {
	size := &outcome.Size{Replicas: w.Replicas, MilliCPU: w.Pod.Requests.CPU, MemoryBytes: w.Pod.Requests.Memory}
	if isDaemonSet(w) && !w.Existing && c.HasInventory {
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

// summarizeChange is Summarize with the workloads that the change preempts.
func (a *Analysis) summarizeChange(change *cluster.Cluster) outcome.UnitChange {
	summary := Summarize(a.cluster, change)
	isFirstInstall := len(change.BaseWorkloads()) == 0
	for _, f := range a.Faults {
		isOfChange := f.Event.Kind == scenario.Change || f.Event.Kind == scenario.Applied && isFirstInstall
		if !isOfChange {
			continue
		}
		for _, w := range f.victims() {
			if !slices.Contains(summary.Preempted, w.Ref) {
				summary.Preempted = append(summary.Preempted, w.Ref)
			}
		}
	}
	return summary
}

// victims lists the workloads that lose pods, if the fault is a preemption.
func (f *Fault) victims() []*cluster.Workload {
	switch f.Effect {
	case Preempted:
		return []*cluster.Workload{f.Workload}
	case Preempts:
		return f.Rivals
	}
	return nil
}
