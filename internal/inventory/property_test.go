package inventory_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/capacity"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/rules"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	os.Exit(m.Run())
}

// verdicts is all that the commands say of a unit on an inventory.
type verdicts struct {
	Lint     rules.Result
	Map      outcome.Cluster
	Capacity outcome.Capacity
}

func verdictsOn(t *rapid.T, unit *manifest.Unit, nodes *manifest.Inventory) (v verdicts) {
	var errs [3]error
	v.Lint, errs[0] = rules.Check(unit, rules.Options{Inventory: nodes})
	v.Map, _, errs[1] = placement.Run(unit, nodes, placement.Options{WhatIfs: true})
	v.Capacity, _, errs[2] = capacity.Measure(unit, nodes, cluster.Options{}, true)
	if errs != [3]error{} {
		t.Fatal(errs)
	}
	return v
}

func TestAShortenedInventoryGivesTheVerdictsOfItsDump(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Dumps as kubectl prints them are drawn twice as often as the others.
		clusters := rapid.OneOf(fixture.KubectlDumps(), fixture.KubectlDumps(), fixture.Dumps(), fixture.Clusters())
		random := clusters.Draw(t, "cluster")
		unit := fixture.Unit(t, random.Manifests())
		dump := fixture.Inventory(t, random.Nodes)
		text, _ := inventory.Shorten(dump)
		short := fixture.Inventory(t, string(text))
		if strings.Contains(string(text), fixture.Private) {
			t.Fatalf("an address or an environment value is in\n%s", text)
		}
		lines := cmp.Options{cmpopts.IgnoreTypes(source.Location{}), cmpopts.IgnoreUnexported(finding.Finding{})}
		if diff := cmp.Diff(verdictsOn(t, unit, dump), verdictsOn(t, unit, short), lines); diff != "" {
			t.Fatalf("(-dump +short):\n%s\n%s", diff, text)
		}
	})
}
