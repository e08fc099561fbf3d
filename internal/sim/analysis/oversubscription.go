package analysis

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Oversubscription proves that some pod of several workloads stays Pending:
// they are confined to the same nodes, and ask for more than those have.
type Oversubscription struct {
	Resource corev1.ResourceName
	// Demand and Supply are amounts of it. If Size is set, they count pods that
	// ask for at least that much, and the places for such pods.
	Demand, Supply, Size int64
	Nodes                int
	// Workloads has the hungriest first.
	Workloads []*cluster.Workload
}

// contenders are the workloads that are sure to want room for good, grouped by
// where they may go.
type contenders struct {
	*Analysis
	// groups has the one with the fewest nodes first.
	groups  []*scheduler.Eligibility
	members map[*scheduler.Eligibility][]*cluster.Workload
	proofs  map[*scheduler.Eligibility][]*Oversubscription
}

// proveLosers finds the Pending pods that are certain only together. Each proof
// goes to the workload that the simulation leaves shortest.
func (a *Analysis) proveLosers(pending map[*cluster.Workload]*Fault) {
	c := &contenders{
		Analysis: a,
		members:  map[*scheduler.Eligibility][]*cluster.Workload{},
		proofs:   map[*scheduler.Eligibility][]*Oversubscription{},
	}
	var losers []*Fault
	for _, run := range a.sim.States {
		f := pending[run.Workload]
		if !run.Simulated() || run.Controller == cluster.DaemonSet || run.RunsToCompletion() ||
			run.Pod.Spec.NodeName != "" ||
			len(run.Unchecked) > 0 ||
			surePods(run.Workload) == 0 ||
			a.quotas.contested(run.Workload) ||
			f != nil && f.Cause().Certain {
			continue
		}
		group := a.sim.Scheduler.View(run.PodInfo()).Eligibility()
		if len(group.Templates) > 0 {
			continue
		}
		c.members[group] = append(c.members[group], run.Workload)
		if len(c.members[group]) == 1 {
			c.groups = append(c.groups, group)
		}
		if f != nil && f.Pending > 0 {
			losers = append(losers, f)
		}
	}
	slices.SortStableFunc(c.groups, func(a, b *scheduler.Eligibility) int { return len(a.Nodes) - len(b.Nodes) })
	told := map[*cluster.Workload]bool{}
	for _, f := range losers {
		if told[f.Workload] {
			continue
		}
		for _, proof := range c.around(a.sim.Scheduler.View(a.sim.StateOf(f.Workload).PodInfo()).Eligibility()) {
			if slices.Contains(proof.Workloads, f.Workload) &&
				!slices.ContainsFunc(proof.Workloads, func(w *cluster.Workload) bool { return told[w] }) {
				for _, w := range proof.Workloads {
					told[w] = true
				}
				proof.blame(losers)
			}
		}
	}
}

func (o *Oversubscription) blame(losers []*Fault) {
	losers = slices.DeleteFunc(
		slices.Clone(losers),
		func(f *Fault) bool { return !slices.Contains(o.Workloads, f.Workload) },
	)
	// Of equals, the last to arrive is the loser.
	slices.Reverse(losers)
	f := slices.MinFunc(losers, func(a, b *Fault) int {
		return cmp.Or(first(a.Cause().Reason == NoRoom, b.Cause().Reason == NoRoom),
			cmp.Compare(o.asked(b.Workload, b.Desired-b.Running), o.asked(a.Workload, a.Desired-a.Running)))
	})
	proved := Cause{Reason: Oversubscribed, Certain: true, Workload: f.Workload, Oversubscription: o}
	if f.Cause().Reason == NoRoom {
		proved.Others = f.Cause().Others
		f.Causes = f.Causes[1:]
	}
	f.Causes = slices.Insert(f.Causes, 0, proved)
	f.Rivals = slices.DeleteFunc(slices.Clone(o.Workloads), func(w *cluster.Workload) bool { return w == f.Workload })
	f.rank()
}

func (o *Oversubscription) asked(w *cluster.Workload, pods int) int64 {
	return cluster.Times(w.Pod.Requests.Get(o.Resource), pods)
}

// around lists the proofs on a group's nodes, and then on ever more: a workload
// that is pinned to one node loses it to others that found the rest full.
func (c *contenders) around(start *scheduler.Eligibility) []*Oversubscription {
	proofs, known := c.proofs[start]
	if known {
		return proofs
	}
	var rooms []*cluster.Resources
	taken := make([]bool, len(c.ground.room))
	inside := func(node *scheduler.Node) bool { return !node.Added && taken[node.Index] }
	outside := func(node *scheduler.Node) bool { return !node.Added && !taken[node.Index] }
	for next := start; next != nil; {
		for _, node := range next.Nodes {
			if outside(node) {
				taken[node.Index] = true
				rooms = append(rooms, &c.ground.room[node.Index])
			}
		}
		var confined []*cluster.Workload
		next = nil
		for _, group := range c.groups {
			if !slices.ContainsFunc(group.Nodes, outside) {
				confined = append(confined, c.members[group]...)
			} else if next == nil && slices.ContainsFunc(group.Nodes, inside) {
				next = group
			}
		}
		proofs = append(proofs, weigh(confined, rooms)...)
	}
	c.proofs[start] = proofs
	return proofs
}

// weigh sets what workloads ask for against the room of their nodes, one
// resource at a time.
func weigh(workloads []*cluster.Workload, rooms []*cluster.Resources) []*Oversubscription {
	var demand cluster.Resources
	for _, w := range workloads {
		for _, amount := range w.Pod.Requests.Amounts() {
			demand.Accumulate(amount.Name, cluster.Times(amount.Value, surePods(w)))
		}
	}
	var proofs []*Oversubscription
	for _, wanted := range demand.Amounts() {
		size := func(w *cluster.Workload) int64 { return w.Pod.Requests.Get(wanted.Name) }
		places := func(size int64) (places int64) {
			for _, room := range rooms {
				places = min(places+max(room.Get(wanted.Name), 0)/size, math.MaxInt64/2)
			}
			return places
		}
		bySize := slices.DeleteFunc(slices.Clone(workloads), func(w *cluster.Workload) bool { return size(w) == 0 })
		slices.SortStableFunc(bySize, func(a, b *cluster.Workload) int { return cmp.Compare(size(b), size(a)) })
		o := Oversubscription{
			Resource:  wanted.Name,
			Demand:    wanted.Value,
			Supply:    places(1),
			Nodes:     len(rooms),
			Workloads: bySize,
		}
		// The total can fit although the large pods do not, as room on two nodes is not room for one pod.
		for i, pods, fits := 0, int64(0), o.Demand <= o.Supply; fits && i < len(bySize); i++ {
			w := bySize[i]
			pods += int64(surePods(w))
			if (i+1 == len(bySize) || size(bySize[i+1]) < size(w)) && pods > places(size(w)) {
				o.Demand, o.Supply, o.Size, o.Workloads = pods, places(size(w)), size(w), bySize[:i+1]
			}
		}
		if o.Demand > o.Supply && len(o.Workloads) > 1 {
			slices.SortStableFunc(
				o.Workloads,
				func(a, b *cluster.Workload) int { return cmp.Compare(o.asked(b, b.Replicas), o.asked(a, a.Replicas)) },
			)
			proofs = append(proofs, &o)
		}
	}
	return proofs
}
