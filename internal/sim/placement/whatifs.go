package placement

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// mostMapped bounds the scenarios of one kind on the map, to keep the page
// light. lint itself plays them all.
const mostMapped = 24

// mostRanked bounds the scenarios of one kind that are played to choose those.
const mostRanked = 300

// whatIfs plays every other scenario, as changes to the one that is shown,
// which ends with the given nodes and has changed the given runs.
func whatIfs(s *scenario.Simulation, shown scenario.Event, nodes []outcome.Node, changed []*scenario.Run) ([]outcome.WhatIf, []finding.Skipped) {
	var played []outcome.WhatIf
	var skipped []finding.Skipped
	stale := map[*scenario.Run]bool{}
	for _, run := range changed {
		stale[run] = true
	}
	for _, definition := range scenario.Definitions {
		events := s.Events(definition.Kind)
		if len(events) > mostMapped {
			events = mostHarmful(s, events)
			skipped = append(skipped, finding.Skipped{Reason: fmt.Sprintf(
				"the map shows the drain or loss of only %d nodes or zones: those that do most harm, among at most the %d fullest", mostMapped, mostRanked)})
		}
		for _, event := range slices.DeleteFunc(events, func(event scenario.Event) bool { return event == shown }) {
			s.WhatIf(func() {
				s.Play(event)
				runs := slices.DeleteFunc(s.Touched(), func(run *scenario.Run) bool { return stale[run] })
				played = append(played, outcome.WhatIf{Scenario: event.String(),
					Nodes: changedNodes(describeNodes(s), nodes), Workloads: describeWorkloads(s, append(runs, changed...))})
			})
		}
	}
	return played, slices.Compact(skipped)
}

func mostHarmful(s *scenario.Simulation, events []scenario.Event) []scenario.Event {
	if len(events) > mostRanked {
		pods := map[scenario.Event]int{}
		for _, event := range events {
			pods[event] = len(s.NodesOf(event)[0].Pods)
		}
		slices.SortStableFunc(events, func(a, b scenario.Event) int { return pods[b] - pods[a] })
		events = events[:mostRanked]
	}
	harm := map[scenario.Event]int{}
	for _, event := range events {
		s.WhatIf(func() {
			s.Play(event)
			for _, run := range s.Touched() {
				harm[event] += s.Harm(run).Size()
			}
		})
	}
	slices.SortStableFunc(events, func(a, b scenario.Event) int { return harm[b] - harm[a] })
	return events[:mostMapped]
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
