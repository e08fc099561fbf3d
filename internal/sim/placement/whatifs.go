package placement

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// maxMapped limits the scenarios of one kind on the map, to keep the page light.
// Those that a finding names are drawn anyway, and lint itself plays them all.
const maxMapped = 24

// addWhatIfs plays the scenarios of the map, as changes to start. They include the
// one that the map opens on, and those that are required.
func addWhatIfs(start *outcome.Cluster, s *scenario.Simulation, shown string, required []string) {
	m := newMapper(s, start.Nodes)
	events, unmapped := m.chooseEvents(required)
	start.Unmapped = unmapped
	start.WhatIfs = make([]outcome.WhatIf, len(events))
	m.playEach(events, func(i int, after *scenario.Simulation) {
		start.WhatIfs[i] = m.whatIf(events[i].String(), after)
	})
	shown = scenario.AfterStart(shown)
	isShown := func(whatIf outcome.WhatIf) bool { return whatIf.Scenario == shown }
	if shown == start.Scenario || slices.ContainsFunc(start.WhatIfs, isShown) {
		return
	}
	s.WhatIf(func() {
		if _, err := s.PlayNamed(strings.Split(shown, scenario.Then)...); err != nil {
			return
		}
		start.WhatIfs = append(start.WhatIfs, m.whatIf(shown, s))
		// Unless it is a list or a chain, it is one of those that were left out.
		isSingleEvent := !strings.ContainsAny(shown, ", ")
		if kind := string(scenario.KindOf(shown)); isSingleEvent && unmapped[kind] > 0 {
			unmapped[kind]--
		}
	})
}

// mapper plays the scenarios of the placement map, each from the start.
type mapper struct {
	*describer
	sim         *scenario.Simulation
	startNodes  []outcome.Node
	startDamage map[workloadKey]int
	// sensitive holds the workloads whose description may change although their pods do not.
	sensitive []*cluster.Workload
	// idle holds the simulations on which no event is being played. A large
	// cluster has a second, for another core, which is nil until it is needed.
	idle chan *scenario.Simulation
}

func newMapper(s *scenario.Simulation, startNodes []outcome.Node) *mapper {
	m := &mapper{
		describer:   newDescriber(s.Cluster),
		sim:         s,
		startNodes:  startNodes,
		startDamage: map[workloadKey]int{},
		idle:        make(chan *scenario.Simulation, 2),
	}
	m.compareWith(s)
	for _, state := range slices.Concat(s.States, existingStates(s)) {
		health := m.health(s, state)
		m.startDamage[keyOf(state)] = health.Damage()
		// The scheduler's message counts the nodes, and so does what a DaemonSet wants.
		if health.Fails() || m.quorums[state.Workload] != nil || isPerNode(state) {
			m.sensitive = append(m.sensitive, state.Workload)
		}
	}
	m.idle <- s
	if s.IsLarge() {
		m.idle <- nil
	}
	return m
}

// chooseEvents also counts, by kind, the events that it leaves out.
func (m *mapper) chooseEvents(required []string) (chosen []scenario.Event, unmapped map[string]int) {
	unmapped = map[string]int{}
	for _, definition := range scenario.Definitions {
		if definition.Kind.IsStart() {
			continue
		}
		events := m.sim.Events(definition.Kind)
		if all := len(events); all > maxMapped {
			events = m.mostHarmful(events, required)
			unmapped[string(definition.Kind)] = all - len(events)
		}
		chosen = append(chosen, events...)
	}
	return chosen, unmapped
}

// damage is what a scenario adds to that of the start. The unit's own weighs more than any to the inventory's pods.
type damage struct{ own, existing int }

// mostHarmful keeps the required events, and fills up with those that do most damage.
func (m *mapper) mostHarmful(events []scenario.Event, required []string) []scenario.Event {
	damages := make([]damage, len(events))
	m.playEach(events, func(i int, after *scenario.Simulation) { damages[i] = m.damage(after) })
	var kept, others []scenario.Event
	damageOf := map[scenario.Event]damage{}
	for i, event := range events {
		damageOf[event] = damages[i]
		if slices.Contains(required, event.String()) {
			kept = append(kept, event)
		} else {
			others = append(others, event)
		}
	}
	slices.SortStableFunc(others, func(a, b scenario.Event) int {
		return cmp.Or(damageOf[b].own-damageOf[a].own, damageOf[b].existing-damageOf[a].existing)
	})
	return append(kept, others[:max(maxMapped-len(kept), 0)]...)
}

func (m *mapper) damage(s *scenario.Simulation) (sum damage) {
	added := func(state *scenario.WorkloadState) int {
		return max(m.health(s, state).Damage()-m.startDamage[keyOf(state)], 0)
	}
	for _, state := range s.Touched() {
		sum.own += added(state)
	}
	for _, state := range s.TouchedExisting() {
		if !isPerNode(state) {
			sum.existing += added(state)
		}
	}
	return sum
}

// playEach plays each event as a what-if, and lets look see how it ends.
func (m *mapper) playEach(events []scenario.Event, look func(i int, after *scenario.Simulation)) {
	parallel.AtMost(len(m.idle), len(events), nil, func(i int) {
		s := <-m.idle
		defer func() { m.idle <- s }()
		if s == nil {
			s = m.secondSimulation()
		}
		s.WhatIf(func() {
			s.Play(events[i])
			look(i, s)
		})
	})
}

func (m *mapper) secondSimulation() *scenario.Simulation {
	s := scenario.Apply(m.sim.Cluster, scheduler.Options{})
	if s.Cluster.Change != nil {
		s.Play(scenario.Event{Kind: scenario.Change})
	}
	return s
}

func (m *mapper) whatIf(name string, s *scenario.Simulation) outcome.WhatIf {
	states := slices.Concat(s.Touched(), s.TouchedExisting())
	for _, w := range m.sensitive {
		states = append(states, s.StateOf(w))
	}
	isAtStart := func(state *scenario.WorkloadState) bool { return m.origin[keyOf(state)] != nil }
	return outcome.WhatIf{
		Scenario:  name,
		Nodes:     changedNodes(m.nodes(s), m.startNodes),
		Workloads: m.workloads(s, lists.Filter(lists.Union(states), isAtStart)),
	}
}

// changedNodes relies on added nodes coming last.
func changedNodes(nodes, before []outcome.Node) []outcome.Node {
	changed := []outcome.Node{}
	for i, node := range nodes {
		if i >= len(before) || !reflect.DeepEqual(node, before[i]) {
			changed = append(changed, node)
		}
	}
	return changed
}
