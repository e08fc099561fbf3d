package placement

import (
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// mostMapped bounds the scenarios of one kind on the map, beyond those that a
// finding names, to keep the page light. lint itself plays them all.
const mostMapped = 24

// whatIfs plays the scenarios of the map, as changes to the state that has the given
// nodes. It also counts, by kind, those that are left out.
func whatIfs(
	s *scenario.Simulation,
	nodes []outcome.Node,
	shown string,
	named []string,
) (played []outcome.WhatIf, unmapped map[string]int) {
	playEach := playerOf(s)
	events, unmapped, voting := []scenario.Event{}, map[string]int{}, quorumsOf(s.Cluster)
	for _, definition := range scenario.Definitions[1:] {
		all := s.Events(definition.Kind)
		if len(all) > mostMapped {
			// Over a base, each would cost as much as the whole change.
			kept := 3
			sizes := make([]int, len(all))
			harm := map[scenario.Event]int{}
			if s.Cluster.Change == nil {
				kept = mostMapped
				playEach(all, func(i int, s *scenario.Simulation) { sizes[i] = harmOf(s, voting) })
			}
			for i, event := range all {
				harm[event] = sizes[i]
				if slices.Contains(named, event.String()) {
					harm[event] = math.MaxInt32
				}
			}
			slices.SortStableFunc(all, func(a, b scenario.Event) int { return harm[b] - harm[a] })
			for kept < len(all) && harm[all[kept]] == math.MaxInt32 {
				kept++
			}
			all, unmapped[string(definition.Kind)] = all[:kept], len(all)-kept
		}
		events = append(events, all...)
	}
	record := func(name string, s *scenario.Simulation) outcome.WhatIf {
		return outcome.WhatIf{
			Scenario:  name,
			Nodes:     changedNodes(describeNodes(s), nodes),
			Workloads: describeWorkloads(s, s.Touched(), voting),
		}
	}
	played = make([]outcome.WhatIf, len(events))
	playEach(events, func(i int, s *scenario.Simulation) { played[i] = record(events[i].String(), s) })
	if shown != string(scenario.Applied) &&
		!slices.ContainsFunc(played, func(w outcome.WhatIf) bool { return w.Scenario == shown }) {
		s.WhatIf(func() {
			if _, err := s.PlayNamed(strings.Split(shown, scenario.Then)...); err == nil {
				played = append(played, record(shown, s))
				// It may be one of those that were left out.
				if kind := string(scenario.KindOf(shown)); unmapped[kind] > 0 && !strings.ContainsAny(shown, ", ") {
					unmapped[kind]--
				}
			}
		})
	}
	return played, unmapped
}

// playerOf gives a function that plays each of some events, and looks at how it ends.
// A large simulation shares them with a twin on another core.
func playerOf(s *scenario.Simulation) func(events []scenario.Event, look func(i int, s *scenario.Simulation)) {
	idle := make(chan *scenario.Simulation, 2)
	idle <- s
	if s.IsLarge() {
		idle <- nil
	}
	return func(events []scenario.Event, look func(int, *scenario.Simulation)) {
		parallel.AtMost(len(idle), len(events), nil, func(i int) {
			own := <-idle
			defer func() { idle <- own }()
			if own == nil {
				own = scenario.Apply(s.Cluster, scheduler.Options{})
			}
			own.WhatIf(func() {
				if own.Cluster.Change != nil && events[i].Kind != scenario.Change {
					own.Play(scenario.Event{Kind: scenario.Change})
				}
				own.Play(events[i])
				look(i, own)
			})
		})
	}
}

func harmOf(s *scenario.Simulation, voting quorums) (size int) {
	for _, run := range s.Touched() {
		size += s.Harm(run).Size() + max(0, s.Desired(run)-run.Running())
		if s.LostMajority(voting[run.Workload]) {
			size += s.Desired(run)
		}
	}
	return size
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
