package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// trial takes pods off one node at a time, on paper. Its slices are reused.
type trial struct {
	*cycle
	allowance Allowance
	// plain is set if victims can give the pod nothing but CPU, memory and a pod's place.
	plain bool

	used               cluster.Resources
	staying, victim    []*Pod
	violating, covered []*ranked
	// spent counts, by a budget's index, the disruptions on the node in hand.
	spent []int
}

// victimsOn removes every pod of lower priority, and then lets back as many as
// it can: first those that a budget protects, and the more important first.
func (t *trial) victimsOn(node *Node) (Preemption, bool) {
	lower := node.rankedBelow(t.pod.Priority)
	t.splitByBudget(lower)
	t.victim = t.victim[:0]
	option := Preemption{Node: node}
	if t.plain {
		option.Violations = t.chooseByRoom(node, lower)
	} else {
		option.Violations = t.chooseByFilters(node, lower)
	}
	if option.Victims = t.victim; option.Violations > 0 {
		slices.SortFunc(t.victim, byImportance)
	}
	return option, len(t.victim) > 0
}

// chooseByRoom is chooseByFilters for a plain trial, on a node that passes the other filters.
func (t *trial) chooseByRoom(node *Node, lower []ranked) (violations int) {
	left := t.loads[node.slot].roomAfter(roomOf(&t.pod.Requests))
	places := node.Allocatable.Pods - node.Used.Pods + int64(len(lower)) - 1
	for i := range lower {
		left = left.plus(lower[i].room, 1)
	}
	if places < 0 || !left.suffices() {
		return 0
	}
	for _, group := range [...][]*ranked{t.violating, t.covered} {
		violations = len(t.victim)
		for _, other := range group {
			if after := left.plus(other.room, -1); places > 0 && after.suffices() {
				left, places = after, places-1
			} else {
				t.victim = append(t.victim, other.pod)
			}
		}
	}
	return violations
}

func (t *trial) chooseByFilters(node *Node, lower []ranked) (violations int) {
	t.used, t.staying = node.Used.Clone(), t.staying[:0]
	for _, other := range occupancyOf(node).portHolders {
		if !t.pod.Outranks(other.Pod) {
			t.staying = append(t.staying, other)
		}
	}
	for i := range lower {
		t.move(lower[i].pod, -1)
	}
	possible := t.fits(node)
	for _, group := range [...][]*ranked{t.violating, t.covered} {
		violations = len(t.victim)
		for _, other := range group {
			t.move(other.pod, 1)
			if t.staying = append(t.staying, other.pod); possible && !t.fits(node) {
				t.move(other.pod, -1)
				t.staying, t.victim = t.staying[:len(t.staying)-1], append(t.victim, other.pod)
			}
		}
	}
	for _, gone := range t.victim {
		t.adjust(gone, 1)
	}
	return violations
}

func (t *trial) move(other *Pod, sign int) {
	t.used.Add(&other.Requests, int64(sign))
	t.adjust(other, sign)
}

func (t *trial) fits(node *Node) bool { return t.filterWith(node, occupancy{&t.used, t.staying}) == 0 }

// splitByBudget finds the pods whose budgets would run out if all were evicted.
func (t *trial) splitByBudget(lower []ranked) {
	t.violating, t.covered = t.violating[:0], t.covered[:0]
	for i := range lower {
		violates := false
		for _, budget := range lower[i].sparedBy {
			t.spent[budget]++
			violates = violates || t.spent[budget] > t.allowance(budget)
		}
		if violates {
			t.violating = append(t.violating, &lower[i])
		} else {
			t.covered = append(t.covered, &lower[i])
		}
	}
	for i := range lower {
		for _, budget := range lower[i].sparedBy {
			t.spent[budget] = 0
		}
	}
}
