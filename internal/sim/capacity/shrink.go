package capacity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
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
	// untried are the nodes that are yet to be tried, and removed those that went.
	untried, removed []*scheduler.Node
	// kept says why some nodes must stay, whatever the simulation shows.
	kept map[*cluster.Node]string

	// isToday is set while the events are played with all nodes, to fill in the two maps.
	isToday bool
	// stuckToday are the existing workloads that an event leaves Pending for another reason than room.
	stuckToday map[workloadEvent]bool
	// missingToday is the most pods that each workload misses in an outage.
	missingToday map[workloadEvent]int
}

// shrink adds the nodes that can go to a plan.
func (s *search) shrink(plan *outcome.Plan) {
	plan.Remove = []outcome.NodeCount{}
	plan.WhyNoMore = s.whyNoneCanGo(plan)
	if plan.WhyNoMore != "" {
		return
	}
	sim := s.applied(s.noNodes())
	k := &shrinker{
		search:       s,
		sim:          sim,
		kept:         keptNodes(sim),
		stuckToday:   map[workloadEvent]bool{},
		missingToday: map[workloadEvent]int{},
	}
	sim.WhatIf(func() {
		plan.WhyNoMore = k.whyUnmetToday()
		if plan.WhyNoMore != "" {
			return
		}
		triedAll := k.removeInBatches()
		plan.AtLeast = !triedAll
		plan.WhyNoMore = k.removeUntilHeld()
	})
	var nodes []*cluster.Node
	for _, node := range k.removed {
		nodes = append(nodes, node.Node)
		plan.Drain = append(plan.Drain, node.Name)
	}
	plan.Remove = cluster.CountNodes(nodes)
	if len(nodes) > 0 {
		plan.Assumes = assumedToRun(s.cluster)
	}
}

// whyUnmetToday is whyUnmet before any node is removed, with the pods that really run.
func (k *shrinker) whyUnmetToday() string {
	if why := k.scaleToExistingPods(); why != "" {
		return why
	}
	k.isToday = true
	defer func() { k.isToday = false }()
	return k.whyUnmet()
}

// scaleToExistingPods gives each workload as many pods as the inventory shows, if those are
// more: an autoscaler or a person has scaled it. It describes the first that then does not fit.
func (k *shrinker) scaleToExistingPods() (why string) {
	for _, state := range k.sim.States {
		canScale := state.Controller.Scales() && state.Simulated()
		if !canScale || state.InheritedPods <= k.sim.Desired(state) {
			continue
		}
		k.sim.Scale(state, state.InheritedPods)
		if k.sim.LacksPods(state) {
			const format = "%s lacks pods with the %d pods that it has now: %s"
			return fmt.Sprintf(format, state.Ref, state.InheritedPods, whyShort(k.sim, state))
		}
	}
	return ""
}

// candidates lists the nodes that might go, in the order in which to try them.
func (k *shrinker) candidates() []*scheduler.Node {
	mightGo := func(node *scheduler.Node) bool { return node.Live() && k.kept[node.Node] == "" }
	nodes := lists.Filter(k.sim.Scheduler.Nodes(), mightGo)
	slices.SortStableFunc(nodes, func(a, b *scheduler.Node) int {
		return cmp.Or(cmp.Compare(load(a), load(b)), b.Index-a.Index)
	})
	alternateZones(nodes)
	return nodes
}

// load is the share that is requested of CPU or of memory, whichever is larger.
func load(node *scheduler.Node) float64 {
	cpu := float64(node.Used.CPU) / float64(max(node.Allocatable.CPU, 1))
	memory := float64(node.Used.Memory) / float64(max(node.Allocatable.Memory, 1))
	return max(cpu, memory)
}

// alternateZones reorders each pool's nodes among the places that they have, so that
// the next always comes from the zone with most nodes left.
func alternateZones(nodes []*scheduler.Node) {
	type poolZone struct{ pool, zone string }
	queues := map[poolZone][]*scheduler.Node{}
	zonesOf := map[*cluster.Pool][]poolZone{}
	for _, node := range nodes {
		zone := poolZone{pool: node.Pool.Name, zone: node.Zone()}
		if queues[zone] == nil {
			zonesOf[node.Pool] = append(zonesOf[node.Pool], zone)
		}
		queues[zone] = append(queues[zone], node)
	}
	byNodesLeft := func(a, b poolZone) int { return len(queues[a]) - len(queues[b]) }
	for i, node := range nodes {
		zone := slices.MaxFunc(zonesOf[node.Pool], byNodesLeft)
		nodes[i] = queues[zone][0]
		queues[zone] = queues[zone][1:]
	}
}

// removeInBatches doubles the batch while the goal stays met, and halves it to find a node that must stay.
func (k *shrinker) removeInBatches() (triedAll bool) {
	k.untried = k.candidates()
	triedAll = true
	size := 1
	if k.isLarge() {
		size += len(k.untried) / 100
	}
	isDoubling := true
	for len(k.untried) > 0 {
		var batch []*scheduler.Node
		met := k.sim.Try(func() bool {
			batch = k.retire(size)
			return len(batch) == 0 || k.whyUnmet() == ""
		})
		switch {
		case met:
			k.removed = append(k.removed, batch...)
			if isDoubling {
				size *= 2
			}
		case len(batch) > 1:
			k.untried = slices.Concat(batch, k.untried)
			size = len(batch) / 2
			isDoubling = false
		default:
			// This node stays. On a large cluster, so does the rest of its pool.
			size = 1
			isDoubling = true
			if k.isLarge() {
				inSamePool := func(node *scheduler.Node) bool { return node.Pool == batch[0].Pool }
				k.untried = slices.DeleteFunc(k.untried, inSamePool)
				triedAll = false
			}
		}
	}
	return triedAll
}

// retire drains and deletes up to count of the untried nodes. It skips one whose pods do not all find another.
func (k *shrinker) retire(count int) (batch []*scheduler.Node) {
	for len(batch) < count && len(k.untried) > 0 {
		node := k.untried[0]
		k.untried = k.untried[1:]
		if !k.isAtMinimum(node.Pool) && k.sim.Try(func() bool { return k.sim.DrainAndDelete(node) == nil }) {
			batch = append(batch, node)
		}
	}
	return batch
}

// isAtMinimum reports whether a pool's autoscaler would replace another node that is removed.
func (k *shrinker) isAtMinimum(pool *cluster.Pool) bool {
	if pool.MinNodes == 0 {
		return false
	}
	isLeft := func(node *scheduler.Node) bool { return node.Pool == pool && node.State() != scheduler.Absent }
	return len(lists.Filter(k.sim.Scheduler.Nodes(), isLeft)) <= pool.MinNodes
}

// removeUntilHeld goes on, from the emptiest node, until one must stay, and says why it must.
func (k *shrinker) removeUntilHeld() (why string) {
	var atMinimum *cluster.Pool
	for _, node := range k.candidates() {
		if k.isAtMinimum(node.Pool) {
			atMinimum = node.Pool
			continue
		}
		k.sim.Try(func() bool {
			why = k.whyNeeded(node)
			return why == ""
		})
		if why != "" {
			return why
		}
		k.removed = append(k.removed, node)
	}
	if atMinimum != nil {
		return fmt.Sprintf("pool %s is at its minCount of %d", atMinimum.Name, atMinimum.MinNodes)
	}
	for _, node := range k.sim.Cluster.Nodes {
		if reason := k.kept[node]; reason != "" {
			return fmt.Sprintf("node %s stays, as %s", node.Name, reason)
		}
	}
	return ""
}

// whyNeeded retires a node, and says what goes wrong, if anything.
func (k *shrinker) whyNeeded(node *scheduler.Node) string {
	if holder := k.sim.DrainAndDelete(node); holder != nil {
		why := whyCannotMove(k.sim, holder)
		return fmt.Sprintf("node %s cannot be drained because of %s: %s", node.Name, holder.Ref, why)
	}
	if why := k.whyUnmet(); why != "" {
		return fmt.Sprintf("without node %s, %s", node.Name, why)
	}
	return ""
}

func whyCannotMove(sim *scenario.Simulation, state *scenario.WorkloadState) string {
	switch {
	case state.OldestPending() != nil:
		return whyShort(sim, state)
	case state.Undrained != nil:
		return state.Undrained.String()
	}
	return "nothing would replace its pod"
}

// whyUnmet plays the goal's events, and describes the first failure, if any.
// Unlike in a search for nodes to add, the existing pods count too.
func (k *shrinker) whyUnmet() (why string) {
	afterApply := k.suspectsFirst(k.sim)[1:]
	for _, event := range afterApply {
		k.sim.WhatIf(func() { why = k.whyEventFails(event) })
		if why != "" {
			k.suspect(event)
			return why
		}
	}
	return ""
}

func (k *shrinker) whyEventFails(event scenario.Event) string {
	k.sim.Play(event)
	for _, state := range slices.Concat(k.sim.Touched(), k.sim.TouchedExisting()) {
		key := workloadEvent{workload: state.Workload, kind: event.Kind}
		if why := k.losesMoreThanToday(state, event); why != "" {
			return why
		}
		isTolerated := k.isExcused(key) || k.stuckToday[key]
		if isTolerated || !k.isShort(state, event.Kind) {
			continue
		}
		if k.isToday && state.Existing && !k.lacksRoom(state) {
			k.stuckToday[key] = true
			continue
		}
		return comesUpShort(state.Workload, event, whyShort(k.sim, state))
	}
	return ""
}

func (k *shrinker) isShort(state *scenario.WorkloadState, kind scenario.Kind) bool {
	if state.Existing {
		return k.sim.Harm(state).Pending > 0
	}
	return podsShort(k.sim, state, kind) > 0
}

func (k *shrinker) lacksRoom(state *scenario.WorkloadState) bool {
	return analysis.Diagnose(k.sim, state.OldestPending()).Reason == analysis.NoRoom
}

// losesMoreThanToday describes an outage that takes more of a workload's pods than any did before
// nodes were removed. A StatefulSet has no Pending pod to show for it, as it replaces none.
func (k *shrinker) losesMoreThanToday(state *scenario.WorkloadState, event scenario.Event) string {
	if !event.Kind.IsOutage() || !state.Controller.Scales() {
		return ""
	}
	key := workloadEvent{workload: state.Workload, kind: event.Kind}
	health := k.sim.Health(state)
	if k.isToday {
		k.missingToday[key] = max(k.missingToday[key], health.Missing())
	}
	// The diagnosis of such a pod makes a better message.
	isNewlyPending := health.Pending > 0 && !k.stuckToday[key]
	if isNewlyPending || health.Missing() <= k.missingToday[key] {
		return ""
	}
	pods := text.Count(health.Missing(), "pod")
	return fmt.Sprintf("%s loses %s in %s, and today at most %d", state.Ref, pods, event, k.missingToday[key])
}
