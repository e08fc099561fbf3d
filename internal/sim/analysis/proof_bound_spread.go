package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// spreadBounds gives a bound for each hard topology spread constraint: no domain gets more than
// maxSkew pods above what the smallest domain can ever hold.
func (a *Analysis) spreadBounds(
	w *cluster.Workload,
	candidates, closed []candidateNode,
	antiAffinity []*podspec.Term,
	acrossRevisions bool,
) (bounds []Cause) {
	// A node that is added for these pods may enlarge the smallest domain, or start a new one.
	mayAddNodes := slices.ContainsFunc(candidates, func(node candidateNode) bool { return node.Added })
	if mayAddNodes {
		return nil
	}
	mostPerNode := unlimited
	if len(w.Pod.Ports) > 0 || slices.ContainsFunc(antiAffinity, isPerNode) {
		mostPerNode = 1
	}
	for i, spread := range w.Pod.Spreads {
		if !spread.Hard() || !a.countsOnlyOwnPods(w, i, acrossRevisions) {
			continue
		}
		capacities := a.countedDomains(w, spread)
		staying := map[string]int64{}
		for _, node := range candidates {
			count, _ := node.holds(w.Pod)
			capacities[node.Labels[spread.Key()]] += int64(min(count, mostPerNode))
			staying[node.Labels[spread.Key()]] += int64(node.staying)
		}
		a.addTransientPods(capacities, w, spread)
		bound := a.boundBySkew(spread, capacities, staying)
		for _, node := range closed {
			bound.MaxPods += node.staying
		}
		bounds = append(bounds, Cause{Reason: Skewed, Bound: bound, Spread: spread})
	}
	return bounds
}

// countsOnlyOwnPods reports whether a workload's spread constraint of that index counts all of its pods and no
// others. A pod that is not counted escapes the skew, and another workload's could fill the smallest domain.
func (a *Analysis) countsOnlyOwnPods(w *cluster.Workload, index int, acrossRevisions bool) bool {
	c := a.cluster
	scopeOf := func(pod *cluster.Pod) *selectors.Scope { return &pod.Spreads[index].Scope }
	scope := scopeOf(w.Pod)
	countsAllOwn := c.Selects(scope, w.Pod) && c.SelectsOwn(w, scopeOf, acrossRevisions)
	if !countsAllOwn {
		return false
	}
	mayCountOthers := len(c.Matching(scope)) > 1 || c.OtherPodsMayMatch(w, scope.Selector)
	return !mayCountOthers
}

// countedDomains gives a capacity of 0 to each domain that a constraint counts, whether or not the pods can go there.
func (a *Analysis) countedDomains(w *cluster.Workload, spread *podspec.Spread) map[string]int64 {
	view := a.viewOf(w)
	capacities := map[string]int64{}
	for _, node := range a.inventoryNodes() {
		isLeftOutByAffinity := spread.HonorsAffinity() && !view.Selects(node)
		isLeftOutByTaints := spread.HonorsTaints() && w.Pod.Untolerated(node.Spec.Taints) != nil
		if hasSpreadKeys(node.Node, w.Pod) && !isLeftOutByAffinity && !isLeftOutByTaints {
			capacities[node.Labels[spread.Key()]] = 0
		}
	}
	return capacities
}

// addTransientPods counts the matching pods that are about to leave. While one is there, it
// raises the count of its domain, which lets one more pod into each of the others.
// So does a staying pod on a node that is closed to new ones.
func (a *Analysis) addTransientPods(capacities map[string]int64, w *cluster.Workload, spread *podspec.Spread) {
	isOnCandidate := map[string]bool{}
	for _, inherited := range w.StayingPods() {
		isOnCandidate[inherited.Ref.Name] = a.viewOf(w).Allows(a.sim.Scheduler.Node(inherited.Node))
	}
	for _, pod := range a.cluster.TransientPods {
		isInCapacity := pod.Successor == w && isOnCandidate[pod.Name]
		if pod.Node == nil || isInCapacity || !a.cluster.Selects(&spread.Scope, &pod.Pod) {
			continue
		}
		domain := pod.Node.Labels[spread.Key()]
		if _, isCounted := capacities[domain]; isCounted {
			capacities[domain]++
		}
	}
}

// boundBySkew is given the most pods that each domain can hold, and those that it has already.
func (a *Analysis) boundBySkew(spread *podspec.Spread, capacities, staying map[string]int64) *Bound {
	globalMinimum := int64(unlimited)
	for _, capacity := range capacities {
		globalMinimum = min(globalMinimum, capacity)
	}
	// With fewer domains than minDomains, the scheduler takes the minimum as 0. That proves nothing
	// in a cluster that can grow, where a node for another workload may make one more domain.
	canGrow := len(a.cluster.TemplateNodes()) > 0
	if len(capacities) < spread.MinDomains() && !canGrow {
		globalMinimum = 0
	}
	var total int64
	for domain, capacity := range capacities {
		total += max(min(capacity, globalMinimum+int64(spread.MaxSkew())), staying[domain])
	}
	return &Bound{MaxPods: int(min(total, unlimited))}
}
