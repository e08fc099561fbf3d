package page

import (
	"fmt"
	"maps"
	"testing"

	"github.com/schedlint/schedlint/internal/outcome"
)

func TestScenariosKeepOnlyThePodsThatMove(t *testing.T) {
	after := map[string]int{"n2": 3, "n3": 1, "n4": 1}
	got := newUnit(outcome.Cluster{
		Workloads: []outcome.Workload{{Nodes: map[string]int{"n1": 2, "n2": 2, "n3": 1}}},
		WhatIfs:   []outcome.WhatIf{{Scenario: "drain=n1", Workloads: []outcome.Workload{{Nodes: after}}}},
	}).WhatIfs[0].Workloads[0].Nodes
	if want := map[string]int{"n1": -2, "n2": 1, "n4": 1}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTooManyScenariosKeepTheHarmfulAndEachKind(t *testing.T) {
	var cluster outcome.Cluster
	for i := range 2 * whatIfsKept {
		cluster.WhatIfs = append(cluster.WhatIfs, outcome.WhatIf{Scenario: fmt.Sprint("drain=n", i)})
	}
	cluster.WhatIfs = append(cluster.WhatIfs,
		outcome.WhatIf{Scenario: "drain=stuck", Workloads: []outcome.Workload{{Undrained: true}}},
		outcome.WhatIf{Scenario: "fail-zone=a"})
	got := newUnit(cluster)
	last := got.WhatIfs[whatIfsKept-2:]
	if got.OmittedScenarios != whatIfsKept+2 || last[0].Scenario != "drain=stuck" || last[1].Scenario != "fail-zone=a" {
		t.Errorf("%d are omitted, and the last kept are %v", got.OmittedScenarios, last)
	}
}
