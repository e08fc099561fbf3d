package analysis

import (
	"slices"
	"sync/atomic"

	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// harm is a fault as the simulation shows it, before it is weighed. It has the
// diagnosis of a Pending pod for a cause, or a quota, or none.
type harm struct {
	Fault
	run      *scenario.Run
	losses   []scenario.Loss
	blockage *scenario.Blockage
	// below is a budget that ends with fewer healthy pods than it asks for.
	below *cluster.Budget
	// hasRoom is set when a node that the Pending pod may use has the resources.
	hasRoom bool
	// total is set when the event leaves no node at all.
	total bool
}

// player plays every scenario over every node and zone, and folds equal results.
type player struct {
	sim        *scenario.Simulation
	exhaustive bool
	lookout    *lookout
	harms      []*harm
	halts      []*scenario.Blockage
	added      map[scenario.Kind][]*cluster.Node
	// told holds the preemptions that have been met. If sought is set, only the targets of those are wanted.
	told, sought map[preemptionStory]bool
	// counts is set if it matters only whether a preemption happens, and not where or how it ends.
	counts bool
	// short holds the workloads that lack pods once the unit is applied.
	short  map[*scenario.Run]bool
	before map[*scenario.Run]history
	folded map[foldKey]*harm
}

// history is how many preemptions a run had taken part in before an event.
type history struct{ losses, victims int }

type foldKey struct {
	run                         *scenario.Run
	kind                        scenario.Kind
	effect                      Effect
	pending                     int
	below, hasRoom, down, broke bool
}

func (a *Analysis) playEvents(options scenario.Options, everyEvent bool) {
	players := []*player{newPlayer(a.sim, options)}
	// A lookout saves more by knowing what earlier events have told.
	if everyEvent && a.sim.IsLarge() && players[0].lookout == nil {
		players = append(players, nil)
	}
	lanes := make([][]scenario.Event, len(players))
	a.Played = 1
	a.abridged = players[0].lookout != nil
	a.completed = map[scenario.Kind]bool{}
	for _, definition := range scenario.Definitions[1:] {
		// Bounds are proved on the first simulation. Otherwise the two get about the same work.
		lane := 0
		if definition.Kind.Outage() && definition.Kind != scenario.FailNode {
			lane = len(lanes) - 1
		}
		if events := a.sim.Events(definition.Kind); everyEvent || definition.Scope == "" {
			lanes[lane] = append(lanes[lane], events...)
			a.Played = a.Played + len(events)
		}
	}
	var played atomic.Int64
	parallel.Each(len(lanes), nil, func(i int) {
		if players[i] == nil {
			players[i] = newPlayer(scenario.Apply(a.cluster, options), options)
			players[i].harms = nil
		}
		for _, event := range players[i].lookout.order(lanes[i]) {
			players[i].play(event)
			if options.Progress != nil {
				options.Progress(int(played.Add(1))+1, a.Played)
			}
		}
	})
	a.Added = map[scenario.Kind][]*cluster.Node{scenario.Applied: a.sim.AddedNodes()}
	a.Halts = players[0].halts
	for _, definition := range scenario.Definitions {
		for _, p := range players {
			if len(p.added[definition.Kind]) > 0 {
				a.Added[definition.Kind] = p.added[definition.Kind]
			}
			a.harms = append(
				a.harms,
				slices.DeleteFunc(
					slices.Clone(p.harms),
					func(h *harm) bool { return h.Event.Kind != definition.Kind },
				)...)
		}
	}
}

// newPlayer starts with the harms of applying.
func newPlayer(sim *scenario.Simulation, options scenario.Options) *player {
	p := &player{
		sim:        sim,
		exhaustive: options.Exhaustive,
		counts:     options.CountsNotes,
		added:      map[scenario.Kind][]*cluster.Node{},
		told:       map[preemptionStory]bool{},
		short:      map[*scenario.Run]bool{},
		before:     map[*scenario.Run]history{},
		folded:     map[foldKey]*harm{},
	}
	for _, run := range sim.Runs {
		p.observe(scenario.Event{Kind: scenario.Applied}, run, false)
		if sim.Short(run) {
			p.short[run] = true
		}
		p.before[run] = history{len(run.Losses), len(run.Victims)}
	}
	if !options.Exhaustive {
		p.lookout = newLookout(p)
	}
	return p
}

func (p *player) play(event scenario.Event) {
	sim, added := p.sim, len(p.sim.Added())
	enough, needless := p.lookout.watch(event)
	if needless || event.Kind == scenario.UpgradePool && !p.exhaustive && sim.UpgradesSmoothly(event) {
		return
	}
	total := event.Kind.Outage() && len(sim.NodesOf(event)) >= len(sim.Cluster.Nodes)+added
	sim.WhatIf(func() {
		sim.PlayUntil(event, enough)
		for _, run := range sim.Touched() {
			// What later events do to one that is short from the start, or whose
			// replica count is a guess, is no news.
			// Nor is the state in which an upgrade is left by the one that stops it.
			halted := event.Kind == scenario.UpgradePool && sim.Stuck() != nil
			if run.Simulated() && !run.Uncounted &&
				(!p.short[run] && !halted || run.Undrained != nil && (run.Live || !p.short[run])) {
				p.observe(event, run, total)
			}
		}
		if stop := sim.Stuck(); event.Kind == scenario.UpgradePool && stop != nil &&
			(stop.Workload.Resident || !stop.Workload.Live && p.short[sim.RunOf(stop.Workload)]) {
			p.halts = append(p.halts, stop)
		}
		if len(sim.Added())-added > len(p.added[event.Kind]) {
			p.added[event.Kind] = sim.AddedNodes()[added:]
		}
	})
}

func (p *player) observe(event scenario.Event, run *scenario.Run, total bool) {
	now := p.sim.Harm(run)
	before := p.before[run]
	record := func(effect Effect, losses []scenario.Loss) {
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
	losses := run.Losses[before.losses:]
	if len(losses) > 0 {
		record(Preempted, losses)
	}
	if victims := slices.DeleteFunc(
		slices.Clone(run.Victims[before.victims:]),
		func(l scenario.Loss) bool { return !isOfResident(l) },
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

func isOfResident(loss scenario.Loss) bool { return loss.Pod.Run.Resident }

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
	if i := slices.IndexFunc(h.losses, func(l scenario.Loss) bool { return len(l.Broke) > 0 }); i >= 0 {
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
	p.folded[key], p.told[storyOf(h.Workload, h.Effect, h.Event.Kind)] = new(h), true
	p.harms = append(p.harms, p.folded[key])
}

// holdsBack returns a Pending pod that uses up the budget of an undrained run.
func (p *player) holdsBack(run *scenario.Run) *scenario.Pod {
	if pod := run.OldestPending(); pod != nil {
		return pod
	}
	for _, w := range run.Undrained.Budgets[0].Workloads {
		if other := p.sim.RunOf(w); other != nil && other.OldestPending() != nil {
			return other.OldestPending()
		}
	}
	return nil
}

func (p *player) belowBudget(run *scenario.Run) *cluster.Budget {
	for _, budget := range run.Budgets {
		if census := p.sim.Census(budget); budget.Made == nil && census.Healthy < budget.Desired(census) {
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
