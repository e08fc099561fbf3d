package rules_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/assumption"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/rules"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	os.Exit(m.Run())
}

func check(t fixture.T, manifests, nodes string, options rules.Options) rules.Result {
	t.Helper()
	options.Inventory = fixture.Inventory(t, nodes)
	result, err := rules.Check(fixture.Unit(t, manifests), options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return result
}

// concerns lists a finding's object and those related to it.
func concerns(f finding.Finding) []finding.Object {
	objects := []finding.Object{f.Object}
	for _, related := range f.Related {
		objects = append(objects, related.Object)
	}
	return objects
}

func TestNoOrderOrTieBreakContradictsAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		c := fixture.Cluster(t, random.Manifests(), random.Nodes)
		found := analysis.Of(&assumption.Models{Assumed: assumption.Model{Cluster: c}}, analysis.Options{})
		errors := lists.Filter(found.Faults, func(f analysis.Fault) bool { return f.Severity == finding.Error })
		// DaemonSets come first among the workloads, and always arrive first.
		isDaemonSet := func(w *cluster.Workload) bool { return w.Controller == cluster.DaemonSet }
		daemonSets := len(lists.Filter(c.Workloads, isDaemonSet))
		for seed := range uint64(8) {
			order := slices.Concat(
				rapid.Permutation(c.Workloads[:daemonSets]).Draw(t, "daemons"),
				rapid.Permutation(c.Workloads[daemonSets:]).Draw(t, "order"),
			)
			s := scenario.Apply(c.WithWorkloads(order), scheduler.Options{Seed: seed})
			for _, f := range errors {
				if !happens(s, f) {
					t.Fatalf("seed %d contradicts the fault of %s in %s, for reason %d",
						seed, f.Workload.Ref, f.Event, f.Cause().Reason)
				}
			}
		}
	})
}

// happens reports whether the workload lacks the pods that a fault says, or one of its rivals lacks any.
func happens(s *scenario.Simulation, f analysis.Fault) (harmed bool) {
	missing := func(w *cluster.Workload) int { return s.Desired(s.StateOf(w)) - s.StateOf(w).Running() }
	lacksPods := func(w *cluster.Workload) bool { return missing(w) > 0 }
	s.WhatIf(func() {
		s.Play(f.Event)
		state := s.StateOf(f.Workload)
		switch {
		case f.Effect == analysis.Stalled:
			harmed = s.Stalled(state)
		case f.Effect == analysis.NoPods:
			harmed = state.Running() == 0
		case len(f.Rivals) > 0:
			harmed = lacksPods(f.Workload) || slices.ContainsFunc(f.Rivals, lacksPods)
		default:
			harmed = missing(f.Workload) >= min(f.Size, s.Desired(state))
		}
	})
	return harmed
}

func encoded(t *rapid.T, findings []finding.Finding) string {
	data, err := json.MarshalIndent(append([]finding.Finding{}, findings...), "", " ")
	if err != nil {
		t.Fatalf("%v", err)
	}
	return string(data)
}

func TestShufflingTheCatalogueChangesNoByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		nodes := rapid.SampledFrom([]string{random.Nodes, random.Nodes, ""}).Draw(t, "nodes")
		want := encoded(t, check(t, random.Manifests(), nodes, rules.Options{}).Findings)
		restore := rules.Reorder(rapid.Permutation(ids()).Draw(t, "rules"))
		defer restore()
		got := encoded(t, check(t, random.Manifests(), nodes, rules.Options{}).Findings)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("in order (-) and shuffled (+):\n%s", diff)
		}
	})
}

func TestTurningARuleOffRemovesItsFindingsAndNoOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		nodes := rapid.SampledFrom([]string{random.Nodes, random.Nodes, ""}).Draw(t, "nodes")
		all := check(t, random.Manifests(), nodes, rules.Options{}).Findings
		var reporting []string
		for _, f := range all {
			reporting = append(reporting, f.Rule)
		}
		for _, id := range slices.Compact(reporting) {
			others := lists.Filter(all, func(f finding.Finding) bool { return f.Rule != id })
			restore := rules.TurnOff(id)
			got := check(t, random.Manifests(), nodes, rules.Options{}).Findings
			restore()
			if diff := cmp.Diff(encoded(t, others), encoded(t, got)); diff != "" {
				t.Fatalf("without %s, want (-) and got (+):\n%s", id, diff)
			}
		}
	})
}

func TestEachFindingHasASeverityThatItsRuleDeclares(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		described := rules.All()
		for _, nodes := range []string{random.Nodes, ""} {
			for _, f := range check(t, random.Manifests(), nodes, rules.Options{}).Findings {
				rule := described[slices.Index(ids(), f.Rule)]
				lacksInventory := rule.NeedsInventory && nodes == ""
				if lacksInventory || !slices.Contains(rule.Severities, f.Severity) {
					t.Fatalf("%s gives %s: %s", f.Rule, f.Severity, f.Message)
				}
			}
		}
	})
}

func TestEveryHarmIsReported(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		findings := check(t, random.Manifests(), random.Nodes, rules.Options{}).Findings
		s := scenario.Apply(fixture.Cluster(t, random.Manifests(), random.Nodes), scheduler.Options{})
		for _, definition := range scenario.Definitions {
			for _, event := range s.Events(definition.Kind) {
				for _, object := range harmedBy(s, event) {
					reports := func(f finding.Finding) bool { return covers(f, object, event.Kind) }
					if !slices.ContainsFunc(findings, reports) {
						t.Fatalf("%s suffers in %s, and no finding says so", object, event)
					}
				}
			}
		}
	})
}

// harmedBy plays an event, and lists the workloads that it harms.
func harmedBy(s *scenario.Simulation, event scenario.Event) (harmed []finding.Object) {
	s.WhatIf(func() {
		s.Play(event)
		for _, state := range s.States {
			isHarmed := s.Pending(state) > 0 || len(state.Preempted) > 0
			if event.Kind == scenario.Rollout || event.Kind.Evicts() {
				isHarmed = s.Stalled(state) || state.Undrained != nil
			}
			if isHarmed {
				harmed = append(harmed, state.Ref)
			}
		}
	})
	return harmed
}
