package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// lastInDoubt returns a pod that may come to preempt, among those that wait and those that are left
// on a node. It is nil if each is sure to find room, or else has nobody to take it from.
func (l *lookout) lastInDoubt(left []*scenario.Pod) *scheduler.Pod {
	var ahead cluster.Resources
	// A drain comes back to a pod whose budget has healed meanwhile.
	var healing []*cluster.Budget
	for pod := range l.sim.Scheduler.Waiting() {
		if !l.hasNoVictim(pod) {
			return pod
		}
		ahead.Add(&pod.Requests, 1)
		healing = append(healing, pod.Budgets...)
	}
	var unsure []*scenario.Pod
	for _, pod := range left {
		if pod.Pin != nil {
			continue
		}
		harmless := l.hasNoVictim(&pod.Pod)
		ahead.Add(&pod.Requests, 1)
		if harmless || !pod.Ready() {
			healing = append(healing, pod.Budgets...)
		}
		if !harmless {
			unsure = append(unsure, pod)
		}
	}
	all := ahead.Clone()
	for _, pod := range slices.Backward(left) {
		if pod.Pin != nil {
			continue
		}
		others := &ahead
		ahead.Add(&pod.Requests, -1)
		if slices.ContainsFunc(pod.Budgets, func(b *cluster.Budget) bool { return slices.Contains(healing, b) }) {
			others = &all
		}
		if slices.Contains(unsure, pod) && !l.sim.Scheduler.IsSureToFit(&pod.Pod, others) {
			return &pod.Pod
		}
	}
	return nil
}

// hasNoVictim reports whether a pod outranks only the unit's, and would not fit in their place.
// Room only grows on the node that is being drained.
func (l *lookout) hasNoVictim(pod *scheduler.Pod) bool {
	if l.grows || pod.Preempts && pod.Priority > l.lowestResident {
		return false
	}
	for _, run := range l.runs {
		if !pod.Outranks(run.Pod) {
			continue
		}
		for own := range run.Pods() {
			if own.Node.State() == scheduler.Cordoned || l.sim.Scheduler.CouldPreemptOn(pod, own.Node) {
				return false
			}
		}
	}
	return true
}
