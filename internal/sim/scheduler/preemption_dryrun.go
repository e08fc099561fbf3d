package scheduler

import (
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
)

// dryRun takes pods off one node at a time, on paper. Its slices are reused.
type dryRun struct {
	*cycle
	allowances *Allowances
	need       room
	// onlyRoomMatters is set if victims can give the pod nothing but CPU, memory and a place among the node's pods.
	onlyRoomMatters bool

	// lower are the node's pods that may be preempted. The next three lists hold places in it.
	lower                            []rankedPod
	violating, withinBudget, victims []int
	// disruptions counts those on the node in hand, by a budget's index. disrupted lists those indexes.
	disruptions, disrupted []int
	// paperNode is the copy of the node that the filters see.
	paperNode Node
}

func (c *cycle) newDryRun(allowances *Allowances) *dryRun {
	d := &c.dryRun
	d.cycle = c
	d.allowances = allowances
	d.need = needOf(&c.pod.Requests)
	ignoresVictims := func(p *instance) bool { return p.ignoresVictims != nil && p.ignoresVictims(c) }
	d.onlyRoomMatters = !c.exhaustive && lists.All(c.filters, ignoresVictims)
	return d
}

// selectVictims removes every pod of lower priority, and then reprieves as many as it can:
// first those whose budgets forbid their eviction, and the more important first.
// There are no victims if even removing all makes no room.
func (d *dryRun) selectVictims(node *Node) (c cost) {
	d.lower = d.rankedBelow(node.slot, d.pod.Priority)
	d.victims = d.victims[:0]
	d.splitByBudget()
	if d.onlyRoomMatters {
		c.violations = d.reprieveByRoom(node)
	} else {
		c.violations = d.reprieveByFilters(node)
	}
	c.victims = len(d.victims)
	if c.victims > 0 {
		top := &d.lower[slices.Min(d.victims)]
		c.topPriority = top.priority
		c.topStarted = top.started
	}
	for _, i := range d.victims {
		c.prioritySum += int64(d.lower[i].priority) - math.MinInt32
	}
	return c
}

func (d *dryRun) reprieveByFilters(node *Node) (violations int) {
	d.removeAllLower(node)
	fitsAtAll := d.fits()
	reprieve := func(places []int) {
		for _, i := range places {
			d.addPod(d.lower[i].pod)
			if fitsAtAll && !d.fits() {
				d.removeLastPod()
				d.victims = append(d.victims, i)
			}
		}
	}
	reprieve(d.violating)
	violations = len(d.victims)
	reprieve(d.withinBudget)
	// The filters' counts must be whole again for the next node.
	for _, i := range d.victims {
		d.countPod(d.lower[i].pod, 1)
	}
	return violations
}

func (d *dryRun) removeAllLower(node *Node) {
	staying := d.paperNode.Pods[:0]
	for _, other := range node.Pods {
		if !d.pod.Outranks(other.Pod) {
			staying = append(staying, other)
		}
	}
	d.paperNode = *node
	d.paperNode.Pods = staying
	d.paperNode.Used = node.Used.Clone()
	for i := range d.lower {
		d.count(d.lower[i].pod, -1)
	}
}

func (d *dryRun) addPod(other *Pod) {
	d.paperNode.Pods = append(d.paperNode.Pods, other)
	d.count(other, 1)
}

func (d *dryRun) removeLastPod() {
	last := len(d.paperNode.Pods) - 1
	d.count(d.paperNode.Pods[last], -1)
	d.paperNode.Pods = d.paperNode.Pods[:last]
}

func (d *dryRun) count(other *Pod, sign int) {
	d.paperNode.count(other, sign)
	d.countPod(other, sign)
}

func (d *dryRun) fits() bool { return d.firstReason(d.filters, &d.paperNode) == 0 }

// reprieveByRoom is reprieveByFilters where only room matters, on a node that passes the other filters.
func (d *dryRun) reprieveByRoom(node *Node) (violations int) {
	left := d.free[node.slot].minus(d.need)
	for i := range d.lower {
		left = left.plus(d.lower[i].room)
	}
	podsLeft := node.Allocatable.Pods - node.Used.Pods + int64(len(d.lower)) - 1
	if podsLeft < 0 || !left.suffices() {
		return 0
	}
	reprieve := func(places []int) {
		for _, i := range places {
			if after := left.minus(d.lower[i].room); podsLeft > 0 && after.suffices() {
				left = after
				podsLeft--
			} else {
				d.victims = append(d.victims, i)
			}
		}
	}
	reprieve(d.violating)
	violations = len(d.victims)
	reprieve(d.withinBudget)
	return violations
}

// splitByBudget finds the pods whose budgets would run out if all were evicted.
func (d *dryRun) splitByBudget() {
	d.violating = d.violating[:0]
	d.withinBudget = d.withinBudget[:0]
	for i := range d.lower {
		if d.violatesBudget(&d.lower[i]) {
			d.violating = append(d.violating, i)
		} else {
			d.withinBudget = append(d.withinBudget, i)
		}
	}
	for _, budget := range d.disrupted {
		d.disruptions[budget] = 0
	}
	d.disrupted = d.disrupted[:0]
}

func (d *dryRun) violatesBudget(other *rankedPod) (violates bool) {
	switch other.budget {
	case noBudget:
		return false
	case severalBudgets:
		for _, budget := range other.pod.heededBudgets {
			violates = !d.disrupt(budget) || violates
		}
		return violates
	default:
		return !d.disrupt(int(other.budget))
	}
}

// disrupt counts one more disruption, if the budget allows it.
func (d *dryRun) disrupt(budget int) (allowed bool) {
	if d.disruptions[budget] >= d.allowances.Of(budget) {
		return false
	}
	d.disruptions[budget]++
	d.disrupted = append(d.disrupted, budget)
	return true
}
