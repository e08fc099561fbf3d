// Package survey plays every scenario over every node and zone, and gathers
// what goes wrong and why, with equal results folded. Rules put it into words.
package survey

import (
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/proof"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Survey is what the scenarios do to one unit.
type Survey struct {
	// Sim is in its applied state.
	Sim    *scenario.Simulation
	Prover *proof.Prover
	// Harms are in the order of the scenarios, and then of arrival.
	Harms []*Harm
	// Added holds the most nodes that autoscalers add in each kind of scenario,
	// beyond those that applying takes.
	Added  map[scenario.Kind][]*scheduler.Node
	Played int

	// lowest is the lowest priority in the unit.
	lowest     int32
	exhaustive bool
	// short holds the workloads that lack pods once the unit is applied.
	short  map[*scenario.Run]bool
	folded map[foldKey]*Harm
}

// Injury is the way in which a workload suffers.
type Injury int

// The injuries.
const (
	Pending Injury = iota
	Preempted
	// Displaces is preempting pods of the inventory; the workload is the culprit.
	Displaces
	Stalled
	Undrained
)

// Harm is one injury to one workload, as it is on the first of its targets.
type Harm struct {
	Injury Injury
	Run    *scenario.Run
	Event  scenario.Event
	// Targets are all the nodes or zones with an equal result.
	Targets                   []string
	Desired, Running, Pending int
	// Diagnosis says why the oldest Pending pod, if any, has no node. For an
	// undrained workload, that may be the pod of another under its budget.
	Diagnosis *Diagnosis
	Losses    []scenario.Loss
	Blockage  *scenario.Blockage
	// Quota and QuotaReason are set when a quota refuses a pod.
	Quota       *cluster.Charge
	QuotaReason string
	// Below is a budget that ends with fewer healthy pods than it asks for.
	Below *cluster.Budget
	// HasRoom is set when a node that the Pending pod may use has the resources.
	HasRoom bool
	// Total is set when the event leaves no node at all.
	Total bool
}

type foldKey struct {
	run                         *scenario.Run
	kind                        scenario.Kind
	injury                      Injury
	pending                     int
	below, hasRoom, down, broke bool
}

// Take plays every scenario.
func Take(c *cluster.Cluster, options scenario.Options) *Survey {
	sim := scenario.Apply(c, options)
	v := &Survey{Sim: sim, Prover: proof.New(sim), Played: 1, Added: map[scenario.Kind][]*scheduler.Node{scenario.Applied: slices.Clone(sim.Added())},
		lowest: math.MaxInt32, exhaustive: options.Exhaustive, short: map[*scenario.Run]bool{}, folded: map[foldKey]*Harm{}}
	before := map[*scenario.Run]history{}
	for _, run := range sim.Runs {
		v.observe(scenario.Event{Kind: scenario.Applied}, run, history{}, false)
		if run.Simulated() && run.Running() < sim.Desired(run) {
			v.short[run] = true
		}
		v.lowest = min(v.lowest, run.Pod.Priority)
		before[run] = history{len(run.Losses), len(run.Victims)}
	}
	for _, definition := range scenario.Definitions[1:] {
		for _, event := range sim.Events(definition.Kind) {
			v.play(event, before)
		}
	}
	return v
}

// history is how many preemptions a run had taken part in before an event.
type history struct{ losses, victims int }

func (v *Survey) play(event scenario.Event, before map[*scenario.Run]history) {
	sim, added := v.Sim, len(v.Sim.Added())
	v.Played++
	if event.Kind.Scope() == "node" && !v.exhaustive && v.harmless(sim.Scheduler.Node(event.Target)) {
		return
	}
	total := event.Kind.Outage() && len(sim.NodesOf(event)) == len(sim.Cluster.Nodes)+added
	sim.WhatIf(func() {
		sim.Play(event)
		for _, run := range sim.Touched() {
			if !v.Broken(run) {
				v.observe(event, run, before[run], total)
			}
		}
		if more := sim.Added()[added:]; len(more) > len(v.Added[event.Kind]) {
			v.Added[event.Kind] = slices.Clone(more)
		}
	})
}

// harmless reports whether nothing that happens to a node can reach the unit:
// no pod of it waits for room, and the node has neither one of its pods nor one
// whose replacement could preempt them. That spares a small unit most of a
// large dump.
func (v *Survey) harmless(node *scheduler.Node) bool {
	return len(v.short) == 0 && !slices.ContainsFunc(node.Pods, func(pod *scheduler.Pod) bool {
		return !v.Sim.PodOf(pod).Run.Resident || pod.Pin == nil && pod.Priority > v.lowest
	})
}

// Broken reports whether a workload is short of pods from the start, or its
// replica count is a guess. What later scenarios do to it is no news.
func (v *Survey) Broken(run *scenario.Run) bool {
	return !run.Simulated() || run.Uncounted || v.short[run]
}

func (v *Survey) observe(event scenario.Event, run *scenario.Run, before history, total bool) {
	sim := v.Sim
	base := Harm{Run: run, Event: event, Running: run.Running(), Pending: sim.Pending(run), Total: total}
	if losses := run.Losses[before.losses:]; len(losses) > 0 {
		v.record(base, Preempted, losses)
	}
	if victims := run.Victims[before.victims:]; len(victims) > 0 {
		if residents := slices.DeleteFunc(slices.Clone(victims), func(l scenario.Loss) bool { return !l.Pod.Run.Resident }); len(residents) > 0 {
			v.record(base, Displaces, residents)
		}
	}
	switch {
	case sim.Stalled(run):
		v.record(base, Stalled, nil)
	case run.Undrained != nil:
		v.record(base, Undrained, nil)
	case base.Pending > 0:
		v.record(base, Pending, run.Losses[before.losses:])
	}
}

// record folds a harm into an equal one, or else diagnoses it, which costs a
// pass over all nodes.
func (v *Survey) record(harm Harm, injury Injury, losses []scenario.Loss) {
	sim, run := v.Sim, harm.Run
	waiting := run.OldestPending()
	if injury == Undrained {
		harm.Blockage, waiting = run.Undrained, v.holdsBack(run)
	}
	if waiting != nil && injury != Displaces {
		harm.HasRoom, harm.Below = sim.Scheduler.HasRoom(&waiting.Pod), v.belowBudget(run)
	}
	broke := slices.ContainsFunc(losses, func(l scenario.Loss) bool { return len(l.Broke) > 0 })
	key := foldKey{run, harm.Event.Kind, injury, harm.Pending, harm.Below != nil, harm.HasRoom, harm.Running == 0, broke}
	if known := v.folded[key]; known != nil {
		known.Targets = append(known.Targets, harm.Event.Target)
		return
	}
	harm.Injury, harm.Desired, harm.Losses = injury, sim.Desired(run), slices.Clone(losses)
	harm.Quota, harm.QuotaReason = sim.OverQuota(run)
	if harm.Event.Target != "" {
		harm.Targets = []string{harm.Event.Target}
	}
	if waiting != nil && injury != Displaces {
		harm.Diagnosis = Diagnose(sim, waiting)
	}
	v.folded[key] = &harm
	v.Harms = append(v.Harms, &harm)
}

// holdsBack returns a Pending pod that uses up the budget of an undrained run.
func (v *Survey) holdsBack(run *scenario.Run) *scenario.Pod {
	if pod := run.OldestPending(); pod != nil {
		return pod
	}
	for _, w := range run.Undrained.Budgets[0].Workloads {
		if other := v.Sim.RunOf(w); other != nil && other.OldestPending() != nil {
			return other.OldestPending()
		}
	}
	return nil
}

func (v *Survey) belowBudget(run *scenario.Run) *cluster.Budget {
	for _, budget := range run.Budgets {
		if census := v.Sim.Census(budget); census.Healthy < budget.Desired(census) {
			return budget
		}
	}
	return nil
}
