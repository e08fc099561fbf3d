package analysis

import (
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// fixedPods are the pods that are on the same node in any order of arrival, and that nothing can preempt.
// They are the only pods that a proof may count as being in the way.
//
// An existing pod can be fixed, since the inventory is taken as it is declared. So can the pod of one of the
// unit's DaemonSets, since those are taken to arrive first, as they do on a new node. That does not
// hold for one that a change adds or alters, which finds the other pods there.
type fixedPods struct {
	// highestPreemptor is the highest priority with which a pod of the unit may preempt on any node.
	highestPreemptor int64
	// highestWithDaemonSets also counts the pinned DaemonSets, which preempt only where they lack room.
	highestWithDaemonSets int64
	// daemonSetsArePinned is set if each of the unit's DaemonSets is. One that is not may take or leave
	// the room of any other.
	daemonSetsArePinned bool

	// comesLate holds the DaemonSets whose room other pods may have taken first.
	comesLate map[*cluster.Workload]bool
	// roomLeft is what each node of the inventory has beside its fixed pods, by the node's index.
	roomLeft []resources.List
	// usesQuota holds the fixed existing pods that count against a quota.
	usesQuota map[*cluster.ExistingPod]bool
	// claimsOn holds their ResourceClaims, and those of no listed pod, by the node's name.
	claimsOn map[string][]*devices.Recorded
}

// These are the priorities of a pod that preempts nobody, and of one that may preempt anybody.
const (
	preemptsNone = math.MinInt32
	preemptsAll  = math.MaxInt64
)

func (a *Analysis) findFixedPods() *fixedPods {
	fixed := &fixedPods{
		highestPreemptor:      preemptsNone,
		highestWithDaemonSets: preemptsNone,
		daemonSetsArePinned:   true,
		comesLate:             a.lateDaemonSets(),
		usesQuota:             map[*cluster.ExistingPod]bool{},
		claimsOn:              map[string][]*devices.Recorded{},
	}
	fixed.addClaims(a.cluster.Devices.Unheld)
	for _, w := range a.cluster.Workloads {
		if w.Refusal() != nil || w.MostReplicas() == 0 {
			continue
		}
		priority := preemptingPriority(w.Pod)
		fixed.highestWithDaemonSets = max(fixed.highestWithDaemonSets, priority)
		if !isDaemonSet(w) {
			fixed.highestPreemptor = max(fixed.highestPreemptor, priority)
		} else if !a.isPinned(w) {
			fixed.daemonSetsArePinned = false
		}
	}
	if !fixed.daemonSetsArePinned {
		// One simulation then cannot tell on which nodes a DaemonSet lacks room.
		fixed.highestPreemptor = fixed.highestWithDaemonSets
	}
	if a.sim != nil {
		isContested := nodesContestedByDaemonSets(a.sim)
		for _, node := range a.inventoryNodes() {
			fixed.addNode(a.sim, node, isContested[node.Index])
		}
	}
	return fixed
}

// lateDaemonSets finds those that the change adds or alters, and that cannot preempt every other workload.
func (a *Analysis) lateDaemonSets() map[*cluster.Workload]bool {
	if a.overBase == nil {
		return nil
	}
	wasThere := map[cluster.ID]bool{}
	for _, w := range lists.Filter(a.overBase.Workloads, isDaemonSet) {
		wasThere[w.ID()] = w.Before != nil && w.Pod.PlacedLike(w.Before.Pod)
	}
	comesLate := map[*cluster.Workload]bool{}
	for _, w := range lists.Filter(a.cluster.Workloads, isDaemonSet) {
		givesWay := func(other *cluster.Workload) bool { return isDaemonSet(other) || w.Pod.Outranks(other.Pod) }
		comesLate[w] = !wasThere[w.ID()] && !lists.All(a.cluster.Workloads, givesWay)
	}
	return comesLate
}

// preemptingPriority is the priority below which a pod may preempt others.
func preemptingPriority(pod *cluster.Pod) int64 {
	switch {
	case namesNode(pod):
		return preemptsNone
	case pod.PriorityUnknown:
		return preemptsAll
	case pod.Preempts:
		return int64(pod.Priority)
	}
	return preemptsNone
}

// isPinned reports whether the node alone decides if a DaemonSet runs a pod there. It is not
// pinned if other pods, and so their order of arrival, have a say.
func (a *Analysis) isPinned(daemonSet *cluster.Workload) bool {
	keepsOldPods := daemonSet.KeptPods > 0 // Those may differ from its template.
	isHalfUpdated := a.sim != nil && a.sim.Stalled(a.sim.StateOf(daemonSet))
	mayNotFit := daemonSet.Unchecked.Has("resources")
	mayHaveOtherPods := keepsOldPods || isHalfUpdated
	mayLackPods := !daemonSet.Simulated() || mayNotFit || a.quotas.mayRefuse(daemonSet)
	if mayHaveOtherPods || mayLackPods {
		return false
	}
	pod := daemonSet.Pod
	// Anti-affinity per node does not count: it sees only that node, where the DaemonSets come first.
	dependsOnOtherPods := func(t *podspec.Term) bool { return t.Required && (!t.Anti || !isPerNode(t)) }
	hasTopology := slices.ContainsFunc(pod.Spreads, (*podspec.Spread).Hard) ||
		slices.ContainsFunc(pod.Terms, dependsOnOtherPods)
	hasVolumes := len(a.cluster.Storage.Mounts(daemonSet, pod, 0)) > 0
	hasDevices := !pod.Devices.IsEmpty() || len(pod.ClaimCharges) > 0
	return !hasTopology && !hasVolumes && !hasDevices && !a.hasUndeclaredFilter(daemonSet)
}

// hasUndeclaredFilter keeps the proofs from counting on a pod that a filter unknown to them may refuse.
func (a *Analysis) hasUndeclaredFilter(w *cluster.Workload) bool {
	if a.sim == nil {
		return false
	}
	for pod := range a.sim.StateOf(w).Pods() {
		if a.sim.Scheduler.HasUndeclaredFilter(&pod.Pod) {
			return true
		}
	}
	return false
}

// nodesContestedByDaemonSets marks, by index, the nodes where a DaemonSet's pod had to wait or
// to preempt. In another order of arrival, other pods would be left on them.
func nodesContestedByDaemonSets(sim *scenario.Simulation) []bool {
	isContested := make([]bool, len(sim.Scheduler.Nodes()))
	for _, state := range sim.States {
		if !isDaemonSet(state.Workload) {
			continue
		}
		for pod := range state.Pods() {
			if pod.WasUnschedulable {
				isContested[pod.PinnedNode.Index] = true
			}
		}
		for _, victim := range state.Victims {
			isContested[victim.Node.Index] = true
		}
	}
	return isContested
}

// addNode finds the fixed pods among those on the next node of the inventory.
func (f *fixedPods) addNode(sim *scenario.Simulation, node *scheduler.Node, isContested bool) {
	highestPreemptor := f.highestPreemptor
	if isContested {
		highestPreemptor = f.highestWithDaemonSets
	}
	room := node.Allocatable.Clone()
	for _, placed := range node.Pods {
		pod := sim.PodOf(placed)
		if !f.isAlwaysPlaced(pod, isContested) || !isSafeFrom(highestPreemptor, pod.Pod.Pod) {
			continue
		}
		room.Add(&pod.Requests, -1)
		f.addClaims(pod.Recorded)
		if pod.Existing != nil && len(pod.Charges) > 0 {
			f.usesQuota[pod.Existing] = true
		}
	}
	f.roomLeft = append(f.roomLeft, room)
}

// isAlwaysPlaced reports whether a pod gets its node in any order of arrival, and keeps it unless it is preempted.
func (f *fixedPods) isAlwaysPlaced(pod *scenario.Pod, isNodeContested bool) bool {
	if pod.Existing != nil {
		return pod.Existing.Lasting
	}
	isOfUnitsDaemonSet := isDaemonSet(pod.Owner.Workload) && !pod.Owner.Existing
	return isOfUnitsDaemonSet && f.daemonSetsArePinned && !isNodeContested && !f.comesLate[pod.Owner.Workload]
}

// isSafeFrom reports whether a preemptor of that priority is sure to leave a pod alone.
func isSafeFrom(preemptor int64, pod *cluster.Pod) bool {
	return !pod.PriorityUnknown && int64(pod.Priority) >= preemptor
}

// mayBePreempted reports whether a workload of the unit may take the place of one of w's pods.
func (f *fixedPods) mayBePreempted(w *cluster.Workload) bool {
	return !isSafeFrom(f.highestPreemptor, w.Pod)
}
