package analysis

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Oversubscription proves that some pod of several workloads stays Pending, though not which:
// they are confined to the same nodes, and together ask for more than those have.
type Oversubscription struct {
	Resource corev1.ResourceName
	// Demand and Supply are amounts of Resource. If Size is set, they instead count the
	// pods that ask for at least that much, and the places for such pods.
	Demand, Supply, PodSize int64
	Nodes                   int
	// Workloads has the one that asks for the most first.
	Workloads []*cluster.Workload
}

// workloadGroup is workloads that may use the same nodes.
type workloadGroup struct {
	nodes     []*scheduler.Node
	workloads []*cluster.Workload
}

// proveOversubscription finds the Pending pods that are certain only if several workloads are
// taken together. Each proof makes one of their faults an error, and names the rest as its rivals.
func (a *Analysis) proveOversubscription(pending map[*cluster.Workload]*Fault) {
	groups, groupOf := a.groupByEligibleNodes(pending)
	var unproved []*Fault
	for _, state := range a.sim.States {
		if f := pending[state.Workload]; groupOf[state.Workload] != nil && f != nil && f.Pending > 0 {
			unproved = append(unproved, f)
		}
	}

	proofs := map[*workloadGroup][]*Oversubscription{}
	// A workload is part of at most one proof, so that one lack of room is one error.
	reported := map[*cluster.Workload]bool{}
	isReported := func(w *cluster.Workload) bool { return reported[w] }
	for _, f := range unproved {
		if reported[f.Workload] {
			continue
		}
		group := groupOf[f.Workload]
		if _, isSearched := proofs[group]; !isSearched {
			proofs[group] = a.oversubscriptionsAround(group, groups)
		}
		for _, proof := range proofs[group] {
			if slices.Contains(proof.Workloads, f.Workload) && !slices.ContainsFunc(proof.Workloads, isReported) {
				proof.addTo(proof.mainLoser(unproved))
				for _, w := range proof.Workloads {
					reported[w] = true
				}
			}
		}
	}
}

// groupByEligibleNodes groups the workloads whose demand a proof may count on. The group with
// the fewest nodes comes first.
func (a *Analysis) groupByEligibleNodes(
	pending map[*cluster.Workload]*Fault,
) (groups []*workloadGroup, groupOf map[*cluster.Workload]*workloadGroup) {
	groupOf = map[*cluster.Workload]*workloadGroup{}
	byEligibility := map[*scheduler.Eligibility]*workloadGroup{}
	for _, state := range a.sim.States {
		w := state.Workload
		// The pods of a workload with an error of its own would put the blame on the others too.
		hasError := pending[w] != nil && pending[w].Cause().Certain
		if hasError || !a.isSureToNeedRoom(w) {
			continue
		}
		eligible := a.viewOf(w).Eligibility()
		if len(eligible.Templates) > 0 {
			continue // An autoscaler may add nodes for it.
		}
		group := byEligibility[eligible]
		if group == nil {
			group = &workloadGroup{nodes: eligible.Nodes}
			byEligibility[eligible] = group
			groups = append(groups, group)
		}
		group.workloads = append(group.workloads, w)
		groupOf[w] = group
	}
	slices.SortStableFunc(groups, func(a, b *workloadGroup) int { return len(a.nodes) - len(b.nodes) })
	return groups, groupOf
}

// isSureToNeedRoom reports whether a workload asks the scheduler for a known amount, and never gives it back.
func (a *Analysis) isSureToNeedRoom(w *cluster.Workload) bool {
	// A DaemonSet's pods do not choose a node, and may count among the fixed pods already.
	seeksNodes := w.Simulated() && !isDaemonSet(w) && !namesNode(w.Pod)
	hasKnownDemand := neededPods(w) > 0 && !a.quotas.mayRefuse(w)
	return seeksNodes && hasKnownDemand && !w.RunsToCompletion() && !a.staysBeyondItsRoom(w)
}

// oversubscriptionsAround lists the proofs on one group's nodes, and then on ever more nodes, adding an
// overlapping group at a time. A workload may lose its only node to others that found the rest of theirs full.
func (a *Analysis) oversubscriptionsAround(start *workloadGroup, groups []*workloadGroup) (proofs []*Oversubscription) {
	// These are the nodes that have been taken in so far.
	var rooms []*resources.List
	isTakenIn := make([]bool, len(a.fixed.roomLeft))
	isInside := func(node *scheduler.Node) bool { return !node.Added && isTakenIn[node.Index] }
	isOutside := func(node *scheduler.Node) bool { return !node.Added && !isTakenIn[node.Index] }

	for next := start; next != nil; {
		for _, node := range next.nodes {
			if isOutside(node) {
				isTakenIn[node.Index] = true
				rooms = append(rooms, &a.fixed.roomLeft[node.Index])
			}
		}
		next = nil
		var confined []*cluster.Workload
		for _, group := range groups {
			if !slices.ContainsFunc(group.nodes, isOutside) {
				confined = append(confined, group.workloads...)
			} else if next == nil && slices.ContainsFunc(group.nodes, isInside) {
				next = group
			}
		}
		proofs = append(proofs, oversubscriptionsOf(confined, rooms)...)
	}
	return proofs
}

// oversubscriptionsOf compares what some workloads need with the room on their nodes, one resource at a time.
func oversubscriptionsOf(workloads []*cluster.Workload, rooms []*resources.List) (proofs []*Oversubscription) {
	var demand resources.List
	for _, w := range workloads {
		for _, request := range w.Pod.Requests.Amounts() {
			demand.Accumulate(request.Name, resources.Times(request.Value, neededPods(w)))
		}
	}
	for _, total := range demand.Amounts() {
		o := &Oversubscription{Resource: total.Name, Demand: total.Value, Nodes: len(rooms)}
		o.Supply = o.countPlaces(rooms, 1)
		o.Workloads = lists.Filter(workloads, func(w *cluster.Workload) bool { return o.requestOf(w) != 0 })
		o.sortWorkloads(o.requestOf)
		if o.Demand <= o.Supply {
			o.narrowToLargePods(rooms)
		}
		// A single workload is left to its own bound.
		if o.Demand > o.Supply && len(o.Workloads) > 1 {
			o.sortWorkloads(func(w *cluster.Workload) int64 { return resources.Times(o.requestOf(w), w.Replicas) })
			proofs = append(proofs, o)
		}
	}
	return proofs
}

// narrowToLargePods looks for a size such that there are more pods of at least that size than places for
// them. That can be so although the total fits, since room on two nodes is not room for one pod. Of several
// such sizes it takes the smallest. Workloads must have the largest pods first.
func (o *Oversubscription) narrowToLargePods(rooms []*resources.List) {
	bySize := o.Workloads
	var pods int64
	for i, w := range bySize {
		size := o.requestOf(w)
		pods += int64(neededPods(w))
		if i+1 < len(bySize) && o.requestOf(bySize[i+1]) == size {
			continue // More pods of this size follow.
		}
		if places := o.countPlaces(rooms, size); pods > places {
			o.Demand = pods
			o.Supply = places
			o.PodSize = size
			o.Workloads = bySize[:i+1]
		}
	}
}

// countPlaces is how many requests of one size the nodes can hold. It stops short of overflowing.
func (o *Oversubscription) countPlaces(rooms []*resources.List, size int64) (places int64) {
	for _, room := range rooms {
		free := max(room.Get(o.Resource), 0)
		places = min(places+free/size, math.MaxInt64/2)
	}
	return places
}

// requestOf is how much of the resource one of a workload's pods asks for.
func (o *Oversubscription) requestOf(w *cluster.Workload) int64 {
	return w.Pod.Requests.Get(o.Resource)
}

func (o *Oversubscription) sortWorkloads(amountOf func(*cluster.Workload) int64) {
	largestFirst := func(a, b *cluster.Workload) int { return cmp.Compare(amountOf(b), amountOf(a)) }
	slices.SortStableFunc(o.Workloads, largestFirst)
}

// mainLoser picks the fault that the proof goes to. It prefers one that was diagnosed as a lack of
// room, then the one that lacks the most, and then the last to arrive.
func (o *Oversubscription) mainLoser(faults []*Fault) *Fault {
	losers := lists.Filter(faults, func(f *Fault) bool { return slices.Contains(o.Workloads, f.Workload) })
	slices.Reverse(losers)
	lacksRoom := func(f *Fault) bool { return f.Cause().Reason == NoRoom }
	shortfall := func(f *Fault) int64 { return resources.Times(o.requestOf(f.Workload), f.Desired-f.Running) }
	return slices.MinFunc(losers, func(a, b *Fault) int {
		return cmp.Or(trueFirst(lacksRoom(a), lacksRoom(b)), cmp.Compare(shortfall(b), shortfall(a)))
	})
}

// addTo makes the proof a fault's main cause. It replaces a diagnosis that says the same.
func (o *Oversubscription) addTo(f *Fault) {
	proved := Cause{Reason: Oversubscribed, Certain: true, Workload: f.Workload, Oversubscription: o}
	if f.Cause().Reason == NoRoom {
		proved.Others = f.Cause().Others
		f.Causes = f.Causes[1:]
	}
	f.Causes = slices.Insert(f.Causes, 0, proved)
	f.Rivals = lists.Without(o.Workloads, f.Workload)
	f.updateSeverity()
}
