package capacity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/text"
)

// shrinker drains and removes nodes for as long as a goal stays met.
type shrinker struct {
	*search
	sim *scenario.Simulation
	// left are the nodes that are yet to be tried, and gone those that went.
	left, gone []*scheduler.Node
	// stranded are the inventory's workloads that an outage leaves Pending for other than room.
	stranded map[workloadEvent]bool
	// worst is the most pods that each workload lacks in an outage today.
	worst map[workloadEvent]int
	// kept says why some nodes must stay, whatever the simulation shows.
	kept map[*cluster.Node]string
}

// shrink adds the nodes that can go to a plan.
func (s *search) shrink(plan *outcome.Plan) {
	plan.Remove = []outcome.NodeCount{}
	plan.Holds = s.whyNoneCanGo(plan)
	if plan.Holds != "" {
		return
	}
	k := &shrinker{
		search:   s,
		sim:      s.applied(make(order, len(s.shapes))),
		stranded: map[workloadEvent]bool{},
		worst:    map[workloadEvent]int{},
	}
	k.kept = keptNodes(k.sim)
	k.sim.WhatIf(func() {
		plan.Holds = cmp.Or(k.scaleAsItRuns(), k.failure(true))
		k.left = k.candidates()
		if plan.Holds == "" {
			plan.AtLeast, plan.Holds = !k.removeAll(), k.holdsNext()
		}
	})
	var nodes []*cluster.Node
	for _, node := range k.gone {
		nodes = append(nodes, node.Node)
		plan.Drain = append(plan.Drain, node.Name)
	}
	plan.Remove = cluster.CountNodes(nodes)
	if len(nodes) > 0 {
		plan.Assumes = takenToRun(s.cluster)
	}
}

// scaleAsItRuns gives each workload as many pods as the inventory shows, if those are more:
// an autoscaler or a person has scaled it. It words the first that then does not fit.
func (k *shrinker) scaleAsItRuns() (why string) {
	for _, run := range k.sim.States {
		if !run.Controller.Scales() || !run.Simulated() || run.Inherited <= k.sim.Desired(run) {
			continue
		}
		k.sim.Scale(run, run.Inherited)
		if k.sim.LacksPods(run) {
			return fmt.Sprintf(
				"%s comes up short with the %d pods that it has now: %s",
				run.Ref,
				run.Inherited,
				whyShort(k.sim, run),
			)
		}
	}
	return ""
}

// candidates puts the emptiest nodes first, but takes a pool's zones in turn, from the one that has most.
func (k *shrinker) candidates() []*scheduler.Node {
	nodes := slices.DeleteFunc(
		slices.Clone(k.sim.Scheduler.Nodes()),
		func(n *scheduler.Node) bool { return !n.Live() || k.kept[n.Node] != "" },
	)
	load := func(n *scheduler.Node) float64 {
		return max(
			float64(n.Used.CPU)/float64(max(n.Allocatable.CPU, 1)),
			float64(n.Used.Memory)/float64(max(n.Allocatable.Memory, 1)),
		)
	}
	slices.SortStableFunc(
		nodes,
		func(a, b *scheduler.Node) int { return cmp.Or(cmp.Compare(load(a), load(b)), b.Index-a.Index) },
	)
	// The pools keep the places that their loads gave them.
	queues := map[[2]string][]*scheduler.Node{}
	zones := map[*cluster.Pool][][2]string{}
	for _, node := range nodes {
		key := [2]string{node.Pool.Name, node.Zone()}
		queues[key] = append(queues[key], node)
		if len(queues[key]) == 1 {
			zones[node.Pool] = append(zones[node.Pool], key)
		}
	}
	for i, node := range nodes {
		key := slices.MaxFunc(zones[node.Pool], func(a, b [2]string) int { return len(queues[a]) - len(queues[b]) })
		nodes[i] = queues[key][0]
		queues[key] = queues[key][1:]
	}
	return nodes
}

// removeAll takes nodes in batches that grow while the goal holds. It reports whether each node was tried.
func (k *shrinker) removeAll() (whole bool) {
	whole = true
	first := 1
	if k.isLarge() {
		first += len(k.left) / 100
	}
	for size, rising := first, true; len(k.left) > 0; {
		var batch []*scheduler.Node
		met := k.sim.Try(func() bool {
			batch = k.retire(size)
			return len(batch) == 0 || k.failure(false) == ""
		})
		switch {
		case met:
			k.gone = append(k.gone, batch...)
			if rising {
				size *= 2
			}
		case len(batch) > 1:
			k.left = slices.Concat(batch, k.left)
			size = len(batch) / 2
			rising = false
		default:
			size, rising = 1, true
			if k.isLarge() {
				k.left = slices.DeleteFunc(k.left, func(n *scheduler.Node) bool { return n.Pool == batch[0].Pool })
				whole = false
			}
		}
	}
	return whole
}

// retire takes up to count nodes whose pods all find another.
func (k *shrinker) retire(count int) (batch []*scheduler.Node) {
	for ; len(batch) < count && len(k.left) > 0; k.left = k.left[1:] {
		if k.sim.Try(func() bool { return k.sim.Retire(k.left[0]) == nil }) {
			batch = append(batch, k.left[0])
		}
	}
	return batch
}

// holdsNext says why the emptiest of the nodes that are left stays. If it need not, it goes.
func (k *shrinker) holdsNext() (why string) {
	for _, node := range k.candidates() {
		if !k.sim.Try(func() bool {
			if held := k.sim.Retire(node); held != nil {
				why = fmt.Sprintf("node %s is held by %s: %s", node.Name, held.Ref, whyHeld(k.sim, held))
			} else if why = k.failure(false); why != "" {
				why = fmt.Sprintf("without node %s, %s", node.Name, why)
			}
			return why == ""
		}) {
			break
		}
		k.gone = append(k.gone, node)
	}
	for _, node := range k.sim.Cluster.Nodes {
		if why == "" && k.kept[node] != "" {
			why = fmt.Sprintf("node %s stays, as %s", node.Name, k.kept[node])
		}
	}
	return why
}

func whyHeld(sim *scenario.Simulation, run *scenario.WorkloadState) string {
	switch {
	case run.OldestPending() != nil:
		return whyShort(sim, run)
	case run.Undrained != nil:
		return run.Undrained.String()
	}
	return "nothing would replace its pod"
}

// failure plays the goal's events, and words the first that someone fails. Here the
// inventory's pods count too. Those that today fail for other than room must only fare no worse.
func (k *shrinker) failure(today bool) (why string) {
	for _, event := range k.suspectsFirst(k.sim)[1:] {
		k.sim.WhatIf(func() {
			k.sim.Play(event)
			for _, run := range slices.Concat(k.sim.Touched(), k.sim.TouchedExisting()) {
				key := workloadEvent{run.Workload, event.Kind}
				why = k.losesMore(run, event, today)
				if why != "" {
					return
				}
				fails := !run.Existing && missing(k.sim, run, event.Kind) > 0 ||
					run.Existing && run.OldestPending() != nil
				if !fails || k.excused[key] || k.excused[workloadEvent{run.Workload, scenario.Applied}] ||
					k.stranded[key] {
					continue
				}
				k.stranded[key] = today && run.Existing &&
					analysis.Diagnose(k.sim, run.OldestPending()).Reason != analysis.NoRoom
				if !k.stranded[key] {
					why = fmt.Sprintf("%s comes up short in %s: %s", run.Ref, event, whyShort(k.sim, run))
					return
				}
			}
		})
		if why != "" {
			k.suspect(event)
			break
		}
	}
	return why
}

// losesMore words an outage that takes more of a workload's pods than any did before nodes
// were removed. A StatefulSet has no Pending pod to show for it, as it replaces none.
func (k *shrinker) losesMore(run *scenario.WorkloadState, event scenario.Event, today bool) string {
	if !event.Kind.Outage() || !run.Controller.Scales() {
		return ""
	}
	key := workloadEvent{run.Workload, event.Kind}
	lacking := k.sim.Desired(run) - run.Running()
	if today {
		k.worst[key] = max(k.worst[key], lacking)
	}
	// A pod that is newly Pending is better told by what holds it back.
	if lacking <= k.worst[key] || k.sim.Pending(run) > 0 && !k.stranded[key] {
		return ""
	}
	return fmt.Sprintf(
		"%s loses %s in %s, and today at most %d",
		run.Ref,
		text.Count(lacking, "pod"),
		event,
		k.worst[key],
	)
}
