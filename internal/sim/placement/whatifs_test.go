package placement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/internal/testing/bench"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

// The map lists only what a scenario may have changed, and must still show what playing it by itself does.
func TestEachScenarioOfTheMapEndsAsItDoesAlone(t *testing.T) {
	busy := bench.NewBusy(8, 1)
	inventory := fixture.Inventory(t, busy.Dump)
	manifests := func(replicas int) *manifest.Unit {
		scale := fmt.Sprintf("replicas: %d,", replicas)
		return fixture.Unit(t, strings.Join([]string{
			fixture.Workload("Deployment", "web", "100m", scale, fixture.Apart("web", hostname)),
			fixture.Workload("StatefulSet", "db", "1", scale, ""),
			fixture.Workload("DaemonSet", "agent", "50m", "", ""),
			fixture.Workload("Deployment", "huge", "90", "", ""),
		}, "\n---\n"))
	}
	run := func(options placement.Options) outcome.Cluster {
		result, _, err := placement.Run(manifests(5), inventory, options)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	for _, options := range []placement.Options{{Scenario: "apply"}, {Scenario: "change", Base: manifests(2)}} {
		mapped := options
		mapped.WhatIfs = true
		start := run(mapped).Start
		if len(start.WhatIfs) < len(start.Nodes) {
			t.Fatalf("the map has only %d scenarios", len(start.WhatIfs))
		}
		for _, whatIf := range start.WhatIfs {
			options.Then = []string{whatIf.Scenario}
			got := start.AllWorkloads()
			for i, w := range got {
				got[i].Gains = nil
				isSame := func(other outcome.Workload) bool { return other.Object == w.Object }
				if j := slices.IndexFunc(whatIf.Workloads, isSame); j >= 0 {
					got[i] = whatIf.Workloads[j]
				}
			}
			if diff := cmp.Diff(run(options).AllWorkloads(), got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s, then %s (-alone +on the map):\n%s", options.Scenario, whatIf.Scenario, diff)
			}
		}
	}
}
