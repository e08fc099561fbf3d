package placement

import (
	"reflect"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// These limit the scenarios of one kind on the map, to keep the page light.
// Those that a finding names are drawn anyway, and lint itself plays them all.
const (
	maxMapped = 24
	// maxMappedOverBase is lower, since each then costs as much as the whole change.
	maxMappedOverBase = 3
)

// addWhatIfs plays the scenarios of the map, as changes to start. They include the
// one that the map opens on, and those that are required.
func addWhatIfs(start *outcome.Cluster, s *scenario.Simulation, shown string, required []string) {
	m := newMapper(s, start.Nodes)
	events, unmapped := m.chooseEvents(required)
	start.Unmapped = unmapped
	start.WhatIfs = make([]outcome.WhatIf, len(events))
	m.playEach(events, func(i int, after *scenario.Simulation) {
		start.WhatIfs[i] = m.describe(events[i].String(), after)
	})
	isShown := func(whatIf outcome.WhatIf) bool { return whatIf.Scenario == shown }
	if shown == string(scenario.Applied) || slices.ContainsFunc(start.WhatIfs, isShown) {
		return
	}
	s.WhatIf(func() {
		if _, err := s.PlayNamed(strings.Split(shown, scenario.Then)...); err != nil {
			return
		}
		start.WhatIfs = append(start.WhatIfs, m.describe(shown, s))
		// Unless it is a list or a chain, it is one of those that were left out.
		isSingleEvent := !strings.ContainsAny(shown, ", ")
		if kind := string(scenario.KindOf(shown)); isSingleEvent && unmapped[kind] > 0 {
			unmapped[kind]--
		}
	})
}

// mapper plays the scenarios of the placement map.
type mapper struct {
	sim        *scenario.Simulation
	startNodes []outcome.Node
	quorums    quorums
	// idle holds the simulations on which no event is being played. A large
	// cluster has a second, for another core, which is nil until it is needed.
	idle chan *scenario.Simulation
}

func newMapper(s *scenario.Simulation, startNodes []outcome.Node) *mapper {
	idle := make(chan *scenario.Simulation, 2)
	idle <- s
	if s.IsLarge() {
		idle <- nil
	}
	return &mapper{sim: s, startNodes: startNodes, quorums: quorumsOf(s.Cluster), idle: idle}
}

// chooseEvents also counts, by kind, the events that it leaves out.
func (m *mapper) chooseEvents(required []string) (chosen []scenario.Event, unmapped map[string]int) {
	unmapped = map[string]int{}
	for _, definition := range scenario.Definitions {
		if definition.Kind == scenario.Applied {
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

// mostHarmful keeps the required events, and fills up with those that do most damage.
func (m *mapper) mostHarmful(events []scenario.Event, required []string) []scenario.Event {
	limit := maxMappedOverBase
	damages := make([]int, len(events))
	if m.sim.Cluster.Change == nil {
		limit = maxMapped
		m.playEach(events, func(i int, after *scenario.Simulation) { damages[i] = m.damage(after) })
	}
	var kept, others []scenario.Event
	damageOf := map[scenario.Event]int{}
	for i, event := range events {
		damageOf[event] = damages[i]
		if slices.Contains(required, event.String()) {
			kept = append(kept, event)
		} else {
			others = append(others, event)
		}
	}
	slices.SortStableFunc(others, func(a, b scenario.Event) int { return damageOf[b] - damageOf[a] })
	return append(kept, others[:max(limit-len(kept), 0)]...)
}

func (m *mapper) damage(s *scenario.Simulation) (sum int) {
	for _, state := range s.Touched() {
		sum += healthOf(s, state, m.quorums).Damage()
	}
	return sum
}

// playEach plays each event as a what-if, after the change if there is one, and lets look see how it ends.
func (m *mapper) playEach(events []scenario.Event, look func(i int, after *scenario.Simulation)) {
	parallel.AtMost(len(m.idle), len(events), nil, func(i int) {
		s := <-m.idle
		defer func() { m.idle <- s }()
		if s == nil {
			s = scenario.Apply(m.sim.Cluster, scheduler.Options{})
		}
		s.WhatIf(func() {
			if s.Cluster.Change != nil && events[i].Kind != scenario.Change {
				s.Play(scenario.Event{Kind: scenario.Change})
			}
			s.Play(events[i])
			look(i, s)
		})
	})
}

func (m *mapper) describe(name string, s *scenario.Simulation) outcome.WhatIf {
	return outcome.WhatIf{
		Scenario:  name,
		Nodes:     changedNodes(describeNodes(s), m.startNodes),
		Workloads: describeWorkloads(s, s.Touched(), m.quorums),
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
