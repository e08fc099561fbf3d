package analysis

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// podsUnfitForTheirNode lists the Pending pods of a DaemonSet that their node could not take even if
// it were empty, the oldest first.
func podsUnfitForTheirNode(daemonSet *scenario.WorkloadState) []*scenario.Pod {
	pods := slices.SortedFunc(daemonSet.Pods(), func(a, b *scenario.Pod) int { return a.ID - b.ID })
	return lists.Filter(pods, func(pod *scenario.Pod) bool {
		// In another order of arrival, an added node might never have come.
		if pod.Node != nil || pod.PinnedNode.Added {
			return false
		}
		count, lacking := pod.PinnedNode.Allocatable.Holds(&pod.Requests)
		isTooLarge := count == 0 && lacking != corev1.ResourcePods
		return isTooLarge || !hasTopologyKeys(pod.PinnedNode.Node, daemonSet.Pod)
	})
}

// portHeldByDaemonSet finds a DaemonSet that wants one of a workload's host ports on all of that
// workload's nodes, or returns nil. The holders are the workloads with host ports, in order of arrival.
func (a *Analysis) portHeldByDaemonSet(f *Fault, holders []*cluster.Workload) *Cause {
	w := f.Workload
	position := slices.Index(holders, w)
	if position < 0 {
		return nil
	}
	// DaemonSets arrive first, and of two of them the later one is blamed.
	for _, holder := range holders[:position] {
		port, _ := w.Pod.Clash(holder.Pod)
		if port == nil || !isDaemonSet(holder) || !isBoundToMeet(w, holder) {
			continue
		}
		isCertain := a.isSureToKeepPort(holder, w)
		// With an inventory, the proof only confirms what the simulation has shown.
		if a.sim == nil || isCertain && a.isPortClashObserved(f, holder) {
			return &Cause{
				Reason:  PortTakenByDaemonSet,
				Certain: isCertain,
				Port:    port,
				Others:  []*cluster.Workload{holder},
			}
		}
	}
	return nil
}

// isBoundToMeet reports whether the node selections leave some pod of w no node but one of the DaemonSet's.
func isBoundToMeet(w, daemonSet *cluster.Workload) bool {
	if selectsAllNodesOf(daemonSet.Pod, w.Pod) {
		return true
	}
	// Another DaemonSet wants every node that it selects, so it also meets one that selects fewer.
	return isDaemonSet(w) && selectsAllNodesOf(w.Pod, daemonSet.Pod)
}

// selectsAllNodesOf reports whether pod evidently selects every node that other does.
func selectsAllNodesOf(pod, other *cluster.Pod) bool {
	if namesNode(pod) {
		return false
	}
	selector := labels.SelectorFromValidatedSet(pod.Spec.NodeSelector)
	if !selector.Matches(labels.Set(other.Spec.NodeSelector)) {
		return false
	}
	affinity := podspec.RequiredNodeAffinity(pod.Spec)
	return affinity == nil || reflect.DeepEqual(affinity, podspec.RequiredNodeAffinity(other.Spec))
}

// isSureToKeepPort reports whether w has no way around a DaemonSet's host port.
func (a *Analysis) isSureToKeepPort(daemonSet, w *cluster.Workload) bool {
	// Other tolerations may lead to nodes that the two do not share.
	toleratesTheSame := reflect.DeepEqual(w.Template.Spec.Tolerations, daemonSet.Template.Spec.Tolerations)
	mayPreempt := w.Pod.Priority > daemonSet.Pod.Priority
	mayComeFirst := a.fixed.comesLate[daemonSet] && !isDaemonSet(w)
	mayDisplace := mayPreempt || mayComeFirst || namesNode(w.Pod)
	return toleratesTheSame && !mayDisplace && a.isPinned(daemonSet)
}

// isPortClashObserved reports whether the simulation left pods Pending for a port, which no bound has
// proved yet, while the DaemonSet holds all its nodes for good.
func (a *Analysis) isPortClashObserved(f *Fault, daemonSet *cluster.Workload) bool {
	waitsForPort := f.Pending > 0 && f.Cause().Reason == PortTaken
	if !waitsForPort || f.Cause().Certain {
		return false
	}
	return !a.lacksPods(daemonSet) && !a.fixed.mayBePreempted(daemonSet)
}
