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

func (a *Analysis) newSimulation(options Options) *scenario.Simulation {
	return scenario.Apply(a.cluster, scheduler.Options{Exhaustive: options.Exhaustive})
}

// playEvents plays every scenario over every node, zone and pool.
func (a *Analysis) playEvents(options Options) {
	batches := a.divideEvents(options)
	a.ScenarioCount = 1 + len(slices.Concat(batches...)) // Applying the unit is the first scenario.
	observers := make([]*observer, len(batches))
	var played atomic.Int64
	parallel.Each(len(batches), nil, func(i int) {
		if i == 0 {
			observers[i] = newObserver(a.sim, options)
			observers[i].observeKeptPods()
		} else {
			observers[i] = newObserver(a.newSimulation(options), options)
			observers[i].observations = nil // The first observer has those of applying the unit.
		}
		for _, event := range batches[i] {
			observers[i].play(event)
			if options.Progress != nil {
				options.Progress(1+int(played.Add(1)), a.ScenarioCount)
			}
		}
	})
	a.collect(observers)
}

// divideEvents returns one batch of events, or for a large cluster two of about the same work, which are
// played side by side. All the events that proofs look at are in the first, which is played on a.sim.
func (a *Analysis) divideEvents(options Options) [][]scenario.Event {
	var first, second []scenario.Event
	for _, definition := range scenario.Definitions {
		kind := definition.Kind
		hasTarget := definition.Scope != ""
		if kind == scenario.Applied || options.onlyErrors && hasTarget {
			continue
		}
		if kind.IsOutage() && kind != scenario.FailNode && a.sim.IsLarge() {
			second = append(second, a.sim.Events(kind)...)
		} else {
			first = append(first, a.sim.Events(kind)...)
		}
	}
	if len(second) == 0 {
		return [][]scenario.Event{first}
	}
	return [][]scenario.Event{first, second}
}

// collect merges the observers' results in the order of the events, so that it does not matter how those were divided.
func (a *Analysis) collect(observers []*observer) {
	a.AddedNodes = map[scenario.Kind][]*cluster.Node{scenario.Applied: a.sim.AddedModelNodes()}
	a.BlockedUpgrades = observers[0].halts
	for _, definition := range scenario.Definitions {
		kind := definition.Kind
		isOfKind := func(seen *observation) bool { return seen.Event.Kind == kind }
		for _, o := range observers {
			if len(o.addedNodes[kind]) > 0 {
				a.AddedNodes[kind] = o.addedNodes[kind]
			}
			a.observations = append(a.observations, lists.Filter(o.observations, isOfKind)...)
		}
	}
}

// observed lists the observations of one effect.
func (a *Analysis) observed(effect Effect) []*observation {
	return lists.Filter(a.observations, func(seen *observation) bool { return seen.Effect == effect })
}

// poolOfTargets returns nil unless a fault's targets are nodes, and all of one pool.
func (a *Analysis) poolOfTargets(f *Fault) *cluster.Pool {
	if f.Event.Kind.Scope() != "node" || len(f.Targets) == 0 {
		return nil
	}
	pool := a.sim.Scheduler.Node(f.Targets[0]).Pool
	for _, name := range f.Targets {
		if a.sim.Scheduler.Node(name).Pool != pool {
			return nil
		}
	}
	return pool
}
