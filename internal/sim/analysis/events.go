package analysis

import (
	"slices"
	"sync/atomic"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// harm is a fault as the simulation shows it, before it is weighed. It has the
// diagnosis of a Pending pod for a cause, or a quota, or none.
type harm struct {
	Fault
	run      *scenario.WorkloadState
	losses   []scenario.PreemptedPod
	blockage *scenario.EvictionRefusal
	// below is a budget that ends with fewer healthy pods than it asks for.
	below *cluster.Budget
	// hasRoom is set when a node that the Pending pod may use has the resources.
	hasRoom bool
	// total is set when the event leaves no node at all.
	total bool
}

// player plays events on one simulation, and folds equal results.
type player struct {
	sim *scenario.Simulation
	// earlyExit is nil if every event is played to its end.
	earlyExit *earlyExit
	harms     []*harm
	halts     []*scenario.EvictionRefusal
	added     map[scenario.Kind][]*cluster.Node
	// short holds the workloads that lack pods once the unit is applied.
	short  map[*scenario.WorkloadState]bool
	before map[*scenario.WorkloadState]history
	folded map[foldKey]*harm
}

// history is how many preemptions a run had taken part in before an event.
type history struct{ losses, victims int }

type foldKey struct {
	run                         *scenario.WorkloadState
	kind                        scenario.Kind
	effect                      Effect
	pending                     int
	below, hasRoom, down, broke bool
}

// playEvents plays every scenario over every node, zone and pool.
func (a *Analysis) playEvents(options Options) {
	shares := a.shareEvents(options)
	a.Played = 1 + len(slices.Concat(shares...))
	players := make([]*player, len(shares))
	var played atomic.Int64
	parallel.Each(len(shares), nil, func(i int) {
		if i == 0 {
			players[i] = newPlayer(a.sim, options)
		} else {
			players[i] = newPlayer(
				scenario.Apply(a.cluster, scheduler.Options{Exhaustive: options.Exhaustive}),
				options,
			)
			players[i].harms = nil // The first player has those of applying.
		}
		for _, event := range shares[i] {
			players[i].play(event)
			if options.Progress != nil {
				options.Progress(1+int(played.Add(1)), a.Played)
			}
		}
	})

	a.Added = map[scenario.Kind][]*cluster.Node{scenario.Applied: a.sim.AddedNodes()}
	a.Halts = players[0].halts
	for _, definition := range scenario.Definitions {
		isOfKind := func(h *harm) bool { return h.Event.Kind == definition.Kind }
		for _, p := range players {
			if len(p.added[definition.Kind]) > 0 {
				a.Added[definition.Kind] = p.added[definition.Kind]
			}
			a.harms = append(a.harms, lists.Filter(p.harms, isOfKind)...)
		}
	}
}

// shareEvents divides the events of a large cluster between two simulations, which get about the
// same work. The first has all that bounds are proved on.
func (a *Analysis) shareEvents(options Options) [][]scenario.Event {
	var first, second []scenario.Event
	for _, definition := range scenario.Definitions {
		kind := definition.Kind
		switch {
		case kind == scenario.Applied, options.onlyErrors && definition.Scope != "":
			continue
		case kind.Outage() && kind != scenario.FailNode && a.sim.IsLarge():
			second = append(second, a.sim.Events(kind)...)
		default:
			first = append(first, a.sim.Events(kind)...)
		}
	}
	if len(second) == 0 {
		return [][]scenario.Event{first}
	}
	return [][]scenario.Event{first, second}
}

// newPlayer starts with the harms of applying.
func newPlayer(sim *scenario.Simulation, options Options) *player {
	p := &player{
		sim:    sim,
		added:  map[scenario.Kind][]*cluster.Node{},
		short:  map[*scenario.WorkloadState]bool{},
		before: map[*scenario.WorkloadState]history{},
		folded: map[foldKey]*harm{},
	}
	for _, run := range sim.States {
		p.observe(scenario.Event{Kind: scenario.Applied}, run, false)
		if sim.LacksPods(run) {
			p.short[run] = true
		}
		p.before[run] = history{losses: len(run.Preempted), victims: len(run.Victims)}
	}
	if !options.Exhaustive {
		p.earlyExit = newEarlyExit(sim)
	}
	return p
}

func (p *player) play(event scenario.Event) {
	sim := p.sim
	addedBefore := len(sim.Added())
	losesAllNodes := event.Kind.Outage() && len(sim.NodesOf(event)) >= len(sim.Cluster.Nodes)+addedBefore
	sim.WhatIf(func() {
		sim.PlayUntil(event, p.earlyExit.testFor(event.Kind))
		var halt *scenario.EvictionRefusal
		if event.Kind == scenario.UpgradePool {
			halt = sim.Stuck()
		}
		for _, run := range sim.Touched() {
			if p.isWorthObserving(run, halt != nil) {
				p.observe(event, run, losesAllNodes)
			}
		}
		if halt != nil && p.isReportedElsewhere(halt.Workload) {
			p.halts = append(p.halts, halt)
		}
		if len(sim.Added())-addedBefore > len(p.added[event.Kind]) {
			p.added[event.Kind] = sim.AddedNodes()[addedBefore:]
		}
	})
}

// isReportedElsewhere reports whether a workload that blocks an upgrade is not the unit's, or has a fault of its own.
func (p *player) isReportedElsewhere(blocker *cluster.Workload) bool {
	return blocker.Existing || !blocker.Live && p.short[p.sim.StateOf(blocker)]
}

// isWorthObserving reports whether what an event has done to a workload is a fault of its own.
func (p *player) isWorthObserving(run *scenario.WorkloadState, upgradeHalted bool) bool {
	switch {
	case !run.Simulated() || run.ReplicasUnknown:
		return false
	case p.short[run]:
		// It has its fault already. In a running cluster, it still matters that it blocks a drain.
		return run.Live && run.Undrained != nil
	case upgradeHalted:
		// The others are only left halfway by the one that blocks the upgrade.
		return run.Undrained != nil
	}
	return true
}

func (p *player) observe(event scenario.Event, run *scenario.WorkloadState, total bool) {
	now := p.sim.Harm(run)
	before := p.before[run]
	record := func(effect Effect, losses []scenario.PreemptedPod) {
		p.record(
			harm{
				Fault: Fault{
					Effect:   effect,
					Workload: run.Workload,
					Event:    event,
					Running:  run.Running(),
					Pending:  now.Pending,
				},
				run:    run,
				losses: losses,
				total:  total,
			},
		)
	}
	losses := run.Preempted[before.losses:]
	if len(losses) > 0 {
		record(Preempted, losses)
	}
	if victims := slices.DeleteFunc(
		slices.Clone(run.Victims[before.victims:]),
		func(l scenario.PreemptedPod) bool { return !isOfResident(l) },
	); len(
		victims,
	) > 0 {
		record(Preempts, victims)
	}
	switch {
	case now.Stalled:
		record(Stalled, nil)
	case now.Undrained:
		record(Undrained, nil)
	case now.Pending > 0 && (len(losses) == 0 || event.Target == ""):
		// Otherwise the preemption tells of them.
		record(Pending, losses)
	}
}

func isOfResident(loss scenario.PreemptedPod) bool { return loss.Pod.Owner.Existing }

// record folds a harm into an equal one, or else diagnoses it, which costs a
// pass over all nodes.
func (p *player) record(h harm) {
	sim, run := p.sim, h.run
	waiting := run.OldestPending()
	switch h.Effect {
	case Undrained:
		h.blockage, waiting = run.Undrained, p.holdsBack(run)
	case Preempts:
		waiting = nil
	}
	if waiting != nil {
		h.hasRoom, h.below = sim.Scheduler.HasRoom(&waiting.Pod), p.belowBudget(run)
	}
	if i := slices.IndexFunc(h.losses, func(l scenario.PreemptedPod) bool { return len(l.Broke) > 0 }); i >= 0 {
		h.Budget = h.losses[i].Broke[0]
	}
	key := foldKey{run, h.Event.Kind, h.Effect, h.Pending, h.below != nil, h.hasRoom, h.Running == 0, h.Budget != nil}
	if known := p.folded[key]; known != nil {
		known.Targets = append(known.Targets, h.Event.Target)
		return
	}
	h.Desired = sim.Desired(run)
	h.Size = h.Pending
	h.losses = slices.Clone(h.losses)
	if h.Event.Target != "" {
		h.Targets = []string{h.Event.Target}
	}
	if waiting != nil && h.Effect == Preempted {
		h.Scheduler = sim.Scheduler.Message(&waiting.Pod)
	} else if waiting != nil {
		h.Causes, h.Scheduler = []Cause{Diagnose(sim, waiting)}, sim.Scheduler.Message(&waiting.Pod)
	} else if charge, clause := sim.OverQuota(run); charge != nil {
		h.Causes = []Cause{{Reason: OverQuota, Workload: run.Workload, Quota: charge.Limit, Clause: clause}}
	}
	p.folded[key] = new(h)
	p.harms = append(p.harms, p.folded[key])
}

// holdsBack returns a Pending pod that uses up the budget of an undrained run.
func (p *player) holdsBack(run *scenario.WorkloadState) *scenario.Pod {
	if pod := run.OldestPending(); pod != nil {
		return pod
	}
	for _, w := range run.Undrained.Budgets[0].Workloads {
		if other := p.sim.StateOf(w); other != nil && other.OldestPending() != nil {
			return other.OldestPending()
		}
	}
	return nil
}

func (p *player) belowBudget(run *scenario.WorkloadState) *cluster.Budget {
	for _, budget := range run.Budgets {
		if census := p.sim.BudgetCounts(budget); budget.Made == nil && census.Healthy < budget.Desired(census) {
			return budget
		}
	}
	return nil
}

// harmsWith lists one effect, in the order of the events and then of arrival.
func (a *Analysis) harmsWith(effect Effect) []*harm {
	return slices.DeleteFunc(slices.Clone(a.harms), func(h *harm) bool { return h.Effect != effect })
}

// poolOf returns the pool of all the nodes that a fault bites on, or nil.
func (a *Analysis) poolOf(f *Fault) *cluster.Pool {
	if f.Event.Kind.Scope() != "node" || len(f.Targets) == 0 {
		return nil
	}
	pool := a.sim.Scheduler.Node(f.Targets[0]).Pool
	if slices.ContainsFunc(f.Targets, func(name string) bool { return a.sim.Scheduler.Node(name).Pool != pool }) {
		return nil
	}
	return pool
}
