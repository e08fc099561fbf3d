package page

import (
	"maps"
	"testing"

	"github.com/schedlint/schedlint/internal/sim/outcome"
)

func TestScenariosKeepOnlyThePodsThatMove(t *testing.T) {
	after := map[string]int{"n2": 3, "n3": 1, "n4": 1}
	got := newUnit(outcome.Cluster{
		Workloads: []outcome.Workload{{Nodes: map[string]int{"n1": 2, "n2": 2, "n3": 1}}},
		WhatIfs:   []outcome.WhatIf{{Scenario: "drain=n1", Workloads: []outcome.Workload{{Nodes: after}}}},
	}).Scenarios[1].Workloads[0].Nodes
	if want := map[string]int{"n1": -2, "n2": 1, "n4": 1}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
