package scheduler

import (
	"cmp"
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// trial takes pods off one node at a time, on paper. Its slices are reused.
type trial struct {
	*cycle
	allowances *Allowances
	need       room
	// plain is set if victims can give the pod nothing but CPU, memory and a pod's place.
	plain bool

	used    cluster.Resources
	staying []*Pod
	// lower are the node's pods that may be preempted. The lists below hold places in it.
	lower                       []ranked
	violating, covered, victims []int
	// spent counts, by a budget's index, the disruptions on the node in hand. spending lists those indexes.
	spent, spending []int
}

// cost is what the choice among nodes goes by, in order.
type cost struct {
	violations int
	// top and started are those of the most important victim.
	top int32
	// sum has the priorities shifted above zero, so that more victims always cost more.
	sum     int64
	victims int
	started int64
}

func (a *cost) compare(b *cost) int {
	return cmp.Or(
		a.violations-b.violations,
		cmp.Compare(a.top, b.top),
		cmp.Compare(a.sum, b.sum),
		a.victims-b.victims,
		cmp.Compare(b.started, a.started),
	)
}

// victimsOn removes every pod of lower priority, and then lets back as many as
// it can: first those that a budget protects, and the more important first.
// There are no victims if that makes no room.
func (t *trial) victimsOn(node *Node) (c cost) {
	t.lower = t.rankedBelow(node.slot, t.pod.Priority)
	t.victims = t.victims[:0]
	t.splitByBudget()
	if t.plain {
		c.violations = t.chooseByRoom(node)
	} else {
		c.violations = t.chooseByFilters(node)
	}
	c.victims = len(t.victims)
	if c.victims > 0 {
		top := &t.lower[slices.Min(t.victims)]
		c.top, c.started = top.priority, top.started
	}
	for _, i := range t.victims {
		c.sum += int64(t.lower[i].priority) - math.MinInt32
	}
	return c
}

// chooseByRoom is chooseByFilters for a plain trial, on a node that passes the other filters.
func (t *trial) chooseByRoom(node *Node) (violations int) {
	left := t.free[node.slot].minus(t.need)
	places := node.Allocatable.Pods - node.Used.Pods + int64(len(t.lower)) - 1
	for i := range t.lower {
		left = left.plus(t.lower[i].room, 1)
	}
	if places < 0 || !left.suffices() {
		return 0
	}
	for _, group := range [...][]int{t.violating, t.covered} {
		violations = len(t.victims)
		for _, i := range group {
			if after := left.minus(t.lower[i].room); places > 0 && after.suffices() {
				left, places = after, places-1
			} else {
				t.victims = append(t.victims, i)
			}
		}
	}
	return violations
}

func (t *trial) chooseByFilters(node *Node) (violations int) {
	t.used = node.Used.Clone()
	t.staying = t.staying[:0]
	for _, other := range occupancyOf(node).portHolders {
		if !t.pod.Outranks(other.Pod) {
			t.staying = append(t.staying, other)
		}
	}
	for i := range t.lower {
		t.move(t.lower[i].pod, -1)
	}
	possible := t.fits(node)
	for _, group := range [...][]int{t.violating, t.covered} {
		violations = len(t.victims)
		for _, i := range group {
			other := t.lower[i].pod
			t.move(other, 1)
			t.staying = append(t.staying, other)
			if possible && !t.fits(node) {
				t.move(other, -1)
				t.staying = t.staying[:len(t.staying)-1]
				t.victims = append(t.victims, i)
			}
		}
	}
	for _, i := range t.victims {
		t.adjust(t.lower[i].pod, 1)
	}
	return violations
}

func (t *trial) move(other *Pod, sign int) {
	t.used.Add(&other.Requests, int64(sign))
	t.adjust(other, sign)
}

func (t *trial) fits(node *Node) bool { return t.filterWith(node, occupancy{&t.used, t.staying}) == 0 }

// splitByBudget finds the pods whose budgets would run out if all were evicted.
func (t *trial) splitByBudget() {
	t.violating = t.violating[:0]
	t.covered = t.covered[:0]
	for i := range t.lower {
		violates := false
		if other := &t.lower[i]; other.budget >= 0 {
			violates = t.overspends(int(other.budget))
		} else if other.budget == severalBudgets {
			for _, budget := range other.pod.sparedBy {
				violates = t.overspends(budget) || violates
			}
		}
		if violates {
			t.violating = append(t.violating, i)
		} else {
			t.covered = append(t.covered, i)
		}
	}
	for _, budget := range t.spending {
		t.spent[budget] = 0
	}
	t.spending = t.spending[:0]
}

// overspends counts one more disruption, and reports whether the budget forbids it.
func (t *trial) overspends(budget int) bool {
	if t.allowances.Of(budget) <= t.spent[budget] {
		return true
	}
	t.spent[budget]++
	t.spending = append(t.spending, budget)
	return false
}
