package placement

import (
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// mostMapped bounds the scenarios of one kind on the map, beyond those that a
// finding names, to keep the page light. lint itself plays them all.
const mostMapped = 24

// whatIfs plays the scenarios of the map, as changes to the state that has the given
// nodes. It also counts, by kind, those that are left out.
func whatIfs(s *scenario.Simulation, nodes []outcome.Node, shown string, named []string) (played []outcome.WhatIf, unmapped map[string]int) {
	play := func(event scenario.Event, then func()) {
		s.WhatIf(func() {
			if s.Cluster.Change != nil && event.Kind != scenario.Change {
				s.Play(scenario.Event{Kind: scenario.Change})
			}
			s.Play(event)
			then()
		})
	}
	events, unmapped, voting := []scenario.Event{}, map[string]int{}, quorumsOf(s.Cluster)
	for _, definition := range scenario.Definitions[1:] {
		all := s.Events(definition.Kind)
		if len(all) > mostMapped {
			harm := map[scenario.Event]int{}
			for _, event := range all {
				// Over a base, each would cost as much as the whole change.
				if slices.Contains(named, event.String()) {
					harm[event] = math.MaxInt32
				} else if s.Cluster.Change == nil {
					play(event, func() { harm[event] = harmOf(s, voting) })
				}
			}
			slices.SortStableFunc(all, func(a, b scenario.Event) int { return harm[b] - harm[a] })
			kept := mostMapped
			if s.Cluster.Change != nil {
				kept = 3
			}
			for kept < len(all) && harm[all[kept]] == math.MaxInt32 {
				kept++
			}
			all, unmapped[string(definition.Kind)] = all[:kept], len(all)-kept
		}
		events = append(events, all...)
	}
	record := func(name string) {
		played = append(played, outcome.WhatIf{Scenario: name, Nodes: changedNodes(describeNodes(s), nodes), Workloads: describeWorkloads(s, s.Touched(), voting)})
	}
	for _, event := range events {
		play(event, func() { record(event.String()) })
	}
	if shown != string(scenario.Applied) && !slices.ContainsFunc(played, func(w outcome.WhatIf) bool { return w.Scenario == shown }) {
		s.WhatIf(func() {
			if _, err := s.PlayNamed(strings.Split(shown, scenario.Then)...); err == nil {
				record(shown)
				// It may be one of those that were left out.
				if kind := string(scenario.KindOf(shown)); unmapped[kind] > 0 && !strings.ContainsAny(shown, ", ") {
					unmapped[kind]--
				}
			}
		})
	}
	return played, unmapped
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
