package capacity

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// workloadEvent is one workload in one kind of scenario.
type workloadEvent struct {
	workload *cluster.Workload
	kind     scenario.Kind
}

// failure is the first event in which a workload comes up short.
type failure struct {
	workloadEvent
	event scenario.Event
	// pods sums the pods missing over all events of the kind.
	pods int
	// nodesNeeded is how many of each template node the event's Pending pods would fill.
	nodesNeeded []float64
}

// trials simulates additions for one goal, and remembers the results.
type trials struct {
	cluster   *cluster.Cluster
	templates []*cluster.Node
	// kinds are those of the goal's scenarios, with Applied first.
	kinds []scenario.Kind
	// excused holds the events that no number of nodes gets a workload through.
	excused map[workloadEvent]bool
	// results holds the first failure of each addition that was tried, or nil, by its key.
	results map[string]*failure
	// suspects are the events that have failed, the latest first.
	suspects []scenario.Event
	// last is the applied simulation of the addition with lastKey.
	last    *scenario.Simulation
	lastKey string
}

func newTrials(c *cluster.Cluster, g goal, obstacles []obstacle) *trials {
	t := &trials{
		cluster: c,
		kinds:   append([]scenario.Kind{scenario.Applied}, g.kinds...),
		excused: map[workloadEvent]bool{},
		results: map[string]*failure{},
	}
	for _, pool := range c.Pools {
		if !pool.SizeIsUnknown {
			t.templates = append(t.templates, pool.TemplateNodes...)
		}
	}
	for _, o := range obstacles {
		t.excused[o.workloadEvent] = true
	}
	return t
}

func (t *trials) noNodes() addition { return make(addition, len(t.templates)) }

func (t *trials) isExcused(key workloadEvent) bool {
	atApply := workloadEvent{workload: key.workload, kind: scenario.Applied}
	return t.excused[key] || t.excused[atApply]
}

func (t *trials) nodes(added addition) (nodes []*cluster.Node) {
	for i, template := range t.templates {
		for range added[i] {
			name := fmt.Sprintf("%s-added-%d", template.Pool.Name, len(nodes)+1)
			nodes = append(nodes, template.Named(name))
		}
	}
	return nodes
}

// applied returns the cluster with the added nodes, once everything is deployed.
func (t *trials) applied(added addition) *scenario.Simulation {
	if key := added.key(); key != t.lastKey {
		t.last = scenario.Apply(t.cluster.WithNodes(t.nodes(added)), scheduler.Options{})
		t.lastKey = key
	}
	return t.last
}

func (t *trials) events(sim *scenario.Simulation) (events []scenario.Event) {
	for _, kind := range t.kinds {
		events = append(events, sim.Events(kind)...)
	}
	return events
}

// play gives the workloads that come up short in an event, and are not excused.
func (t *trials) play(sim *scenario.Simulation, event scenario.Event) (failures []failure) {
	sim.WhatIf(func() {
		states := sim.States
		if event.Kind != scenario.Applied {
			sim.Play(event)
			states = sim.Touched()
		}
		// The event's failures share this, so each has the sum for all.
		nodesNeeded := make([]float64, len(t.templates))
		for _, state := range states {
			key := workloadEvent{workload: state.Workload, kind: event.Kind}
			pods := podsShort(sim, state, event.Kind)
			if pods > 0 && !t.isExcused(key) {
				t.addNodesNeeded(nodesNeeded, sim, state)
				f := failure{workloadEvent: key, event: event, pods: pods, nodesNeeded: nodesNeeded}
				failures = append(failures, f)
			}
		}
	})
	return failures
}

// podsShort counts a workload's pods that more nodes might help, and the existing
// pods that it has preempted.
func podsShort(sim *scenario.Simulation, state *scenario.WorkloadState, kind scenario.Kind) (pods int) {
	if state.NotSimulated != "" {
		return 0
	}
	if kind.IsOutage() {
		// No node helps a pod that is down, as its controller does not replace it.
		return sim.Harm(state).Pending
	}
	health := sim.Health(state)
	if health.Stalled {
		return max(health.Desired-state.Updated(), 1)
	}
	if health.LacksPods() || state.Refusal() != nil {
		pods = health.Missing()
	}
	for _, victim := range state.Victims {
		if victim.Pod.Existing != nil {
			pods++
		}
	}
	return pods
}

// addNodesNeeded shares a workload's Pending pods among the zones of the pool whose nodes hold most of them.
func (t *trials) addNodesNeeded(needed []float64, sim *scenario.Simulation, state *scenario.WorkloadState) {
	if state.PodInfo() == nil {
		return
	}
	var best []int
	var podsPerNode int64
	for i, template := range t.templates {
		if !sim.Scheduler.View(state.PodInfo()).AllowsTemplate(template) {
			continue
		}
		holds, _ := template.Allocatable.Holds(&state.Pod.Requests)
		inBestPool := len(best) > 0 && template.Pool == t.templates[best[0]].Pool
		if holds > podsPerNode {
			best = []int{i}
			podsPerNode = holds
		} else if holds == podsPerNode && inBestPool {
			best = append(best, i)
		}
	}
	pods := max(sim.Pending(state), 1)
	for _, i := range best {
		needed[i] += float64(pods) / float64(podsPerNode) / float64(len(best))
	}
}

// allFailures gives, for each workload and kind of scenario, the first event that fails it.
func (t *trials) allFailures(added addition) (failures []failure) {
	sim := t.applied(added)
	indexOf := map[workloadEvent]int{}
	for _, event := range t.events(sim) {
		for _, f := range t.play(sim, event) {
			if i, seen := indexOf[f.workloadEvent]; seen {
				failures[i].pods += f.pods
			} else {
				indexOf[f.workloadEvent] = len(failures)
				failures = append(failures, f)
			}
		}
	}
	return failures
}

// firstFailure returns nil if the addition meets the goal.
func (t *trials) firstFailure(added addition) *failure {
	key := added.key()
	if known, tried := t.results[key]; tried {
		return known
	}
	sim := t.applied(added)
	t.results[key] = nil
	for _, event := range t.suspectsFirst(sim) {
		if failures := t.play(sim, event); len(failures) > 0 {
			t.results[key] = &failures[0]
			t.suspect(event)
			break
		}
	}
	return t.results[key]
}

func (t *trials) meets(added addition) bool { return t.firstFailure(added) == nil }

// suspectsFirst lists the events: apply, those that have failed before, and the rest.
func (t *trials) suspectsFirst(sim *scenario.Simulation) []scenario.Event {
	events := t.events(sim)
	rank := func(event scenario.Event) int {
		if event.Kind == scenario.Applied {
			return -1
		}
		if i := slices.Index(t.suspects, event); i >= 0 {
			return i
		}
		return len(t.suspects)
	}
	slices.SortStableFunc(events, func(a, b scenario.Event) int { return rank(a) - rank(b) })
	return events
}

func (t *trials) suspect(event scenario.Event) {
	t.suspects = append([]scenario.Event{event}, lists.Without(t.suspects, event)...)
}

// reasons says why workloads come up short with an addition. It plays their
// events again, as a diagnosis is too costly to make in every trial.
func (t *trials) reasons(added addition, failures []failure) []string {
	sim := t.applied(added)
	reasons := make([]string, len(failures))
	for i, first := range failures {
		if reasons[i] != "" {
			continue
		}
		sim.WhatIf(func() {
			sim.Play(first.event)
			for j, f := range failures {
				if f.event == first.event {
					reasons[j] = whyShort(sim, sim.StateOf(f.workload))
				}
			}
		})
	}
	return reasons
}

func whyShort(sim *scenario.Simulation, state *scenario.WorkloadState) string {
	if refusal := state.Refusal(); refusal != nil {
		return "its pods are refused: " + refusal.Reason
	}
	if pod := state.OldestPending(); pod != nil {
		return "a pod stays Pending because of " + analysis.Diagnose(sim, pod).Constraint()
	}
	if _, reason := sim.OverQuota(state); reason != "" {
		return "a pod is refused: " + reason
	}
	if len(state.Preempted) > 0 {
		return "it is preempted, and nothing replaces its pods"
	}
	return "it preempts pods of the inventory"
}

func comesUpShort(w *cluster.Workload, event scenario.Event, reason string) string {
	return fmt.Sprintf("%s lacks pods after %s: %s", w.Ref, event, reason)
}
