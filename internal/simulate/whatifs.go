package simulate

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/outcome"
	"github.com/schedlint/schedlint/internal/scenario"
)

// mostMapped bounds the scenarios of one kind on the map, to keep the page
// light. lint itself plays them all.
const mostMapped = 24

// whatIfs plays every other scenario, as changes to the applied state.
func whatIfs(s *scenario.Simulation) ([]outcome.WhatIf, []finding.Skipped) {
	var played []outcome.WhatIf
	var skipped []finding.Skipped
	applied := describeNodes(s)
	for _, kind := range scenario.Kinds[1:] {
		events := s.Events(kind)
		if len(events) > mostMapped {
			events = mostHarmful(s, events)
			skipped = append(skipped, finding.Skipped{Reason: fmt.Sprintf("the map shows only the %d nodes or zones whose drain or loss does most harm", mostMapped)})
		}
		for _, event := range events {
			s.WhatIf(func() {
				s.Play(event)
				played = append(played, outcome.WhatIf{Scenario: event.String(),
					Nodes: changedNodes(describeNodes(s), applied), Workloads: describeWorkloads(s, s.Touched())})
			})
		}
	}
	return played, slices.Compact(skipped)
}

func mostHarmful(s *scenario.Simulation, events []scenario.Event) []scenario.Event {
	harm := map[scenario.Event]int{}
	for _, event := range events {
		s.WhatIf(func() {
			s.Play(event)
			for _, run := range s.Touched() {
				harm[event] += s.Pending(run) + len(run.Losses)
				if run.Undrained != nil {
					harm[event]++
				}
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
