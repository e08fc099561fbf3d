package scheduler

import (
	"cmp"
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// Allowance returns how many disruptions a budget allows right now.
type Allowance func(*cluster.Budget) int

// Preemption is a node, and the pods that must go for another to fit there.
type Preemption struct {
	Node *Node
	// Victims are sorted by descending priority, then earliest start.
	Victims []*Pod
	// Violations counts the victims that their budgets do not allow.
	Violations int
}

func (s *Scheduler) mayPreempt(pod *Pod) bool {
	return pod.Preempts && !pod.Unranked && pod.Priority > s.lowest && pod.Spec.NodeName == ""
}

func (p *Pod) mayPreemptOn(node *Node) bool { return p.Preempts && p.Priority > node.lowest }

// Preempt finds the cheapest way to make room for a pod that fits nowhere. It
// returns nil if there is none, and changes nothing.
func (s *Scheduler) Preempt(pod *Pod, allowance Allowance) *Preemption {
	if !s.mayPreempt(pod) {
		return nil
	}
	c := s.begin(pod)
	defer c.end()
	nodes := s.nodes
	if pod.Pin != nil {
		nodes = []*Node{pod.Pin}
	}
	trial := trial{cycle: c, allowance: allowance, allowed: map[*cluster.Budget]int{}}
	var best *Preemption
	equals := 0
	for _, node := range nodes {
		// A victim on an unreachable node would never exit.
		if !pod.mayPreemptOn(node) || !node.Live() || !s.exhaustive && best.beatsAnyOn(node) || c.filter(node)&incurable != 0 {
			continue
		}
		option, possible := trial.victimsOn(node)
		if !possible {
			continue
		}
		order := -1
		if best != nil {
			order = compareCost(&option, best)
		}
		if order < 0 {
			equals = 0
		}
		if order <= 0 {
			if equals++; order < 0 || s.winsTie(node, best.Node, equals) {
				best = &Preemption{node, slices.Clone(option.Victims), option.Violations}
			}
		}
	}
	return best
}

// beatsAnyOn reports whether even the node's cheapest single victim would cost
// more than p.
func (p *Preemption) beatsAnyOn(node *Node) bool {
	if p == nil || p.Violations > 0 {
		return false
	}
	top := p.Victims[0]
	if top.Priority != node.lowest || len(p.Victims) > 1 {
		return top.Priority < node.lowest
	}
	return !slices.ContainsFunc(node.Pods, func(other *Pod) bool { return other.Started >= top.Started && other.Priority == node.lowest })
}

func compareCost(a, b *Preemption) int {
	return cmp.Or(
		cmp.Compare(a.Violations, b.Violations),
		cmp.Compare(a.Victims[0].Priority, b.Victims[0].Priority),
		cmp.Compare(a.prioritySum(), b.prioritySum()),
		cmp.Compare(len(a.Victims), len(b.Victims)),
		cmp.Compare(b.Victims[0].Started, a.Victims[0].Started),
	)
}

// prioritySum shifts priorities above zero, so that more victims always cost more.
func (p *Preemption) prioritySum() int64 {
	var sum int64
	for _, victim := range p.Victims {
		sum += int64(victim.Priority) - math.MinInt32
	}
	return sum
}

func byImportance(a, b *Pod) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Started, b.Started))
}

// trial takes pods off one node at a time, on paper. Its slices are reused.
type trial struct {
	*cycle
	allowance Allowance
	allowed   map[*cluster.Budget]int

	used                   cluster.Resources
	staying, lower, victim []*Pod
	violating, covered     []*Pod
	spent                  []*cluster.Budget
}

// victimsOn removes every pod of lower priority, and then lets back as many as
// it can: first those that a budget protects, and the more important first.
func (t *trial) victimsOn(node *Node) (Preemption, bool) {
	t.used = node.Used.Clone()
	t.staying, t.lower, t.victim = t.staying[:0], t.lower[:0], t.victim[:0]
	for _, other := range node.Pods {
		if t.pod.Outranks(other.Pod) {
			t.lower = append(t.lower, other)
			t.move(other, -1)
		} else if len(other.Ports) > 0 {
			t.staying = append(t.staying, other)
		}
	}
	option := Preemption{Node: node}
	if t.fits(node) {
		slices.SortStableFunc(t.lower, byImportance)
		t.splitByBudget()
		t.reprieve(node, t.violating)
		option.Violations = len(t.victim)
		t.reprieve(node, t.covered)
		slices.SortStableFunc(t.victim, byImportance)
		option.Victims = t.victim
	} else {
		t.victim = append(t.victim, t.lower...)
	}
	for _, gone := range t.victim {
		t.adjust(gone, 1)
	}
	return option, len(option.Victims) > 0
}

func (t *trial) move(other *Pod, sign int) {
	t.used.Add(&other.Requests, int64(sign))
	t.adjust(other, sign)
}

func (t *trial) fits(node *Node) bool { return t.filterWith(node, occupancy{&t.used, t.staying}) == 0 }

func (t *trial) reprieve(node *Node, pods []*Pod) {
	for _, other := range pods {
		t.move(other, 1)
		if t.staying = append(t.staying, other); !t.fits(node) {
			t.move(other, -1)
			t.staying, t.victim = t.staying[:len(t.staying)-1], append(t.victim, other)
		}
	}
}

// splitByBudget finds the pods whose budgets would run out if all were evicted.
func (t *trial) splitByBudget() {
	t.violating, t.covered, t.spent = t.violating[:0], t.covered[:0], t.spent[:0]
	for _, other := range t.lower {
		violates := false
		for _, budget := range other.Budgets {
			if budget.Spares(other.Pod) && !t.spend(budget) {
				violates = true
			}
		}
		if violates {
			t.violating = append(t.violating, other)
		} else {
			t.covered = append(t.covered, other)
		}
	}
	for _, budget := range t.spent {
		t.allowed[budget]++
	}
}

func (t *trial) spend(budget *cluster.Budget) bool {
	left, known := t.allowed[budget]
	if !known {
		left = t.allowance(budget)
	}
	t.allowed[budget], t.spent = left-1, append(t.spent, budget)
	return left > 0
}
