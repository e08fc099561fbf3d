package rules_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/finding"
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
		errors := slices.DeleteFunc(
			analysis.Of(&assumption.Models{Assumed: assumption.Model{Cluster: c}}, analysis.Options{}).Faults,
			func(f analysis.Fault) bool { return f.Severity != finding.Error },
		)
		daemons := len(
			slices.DeleteFunc(
				slices.Clone(c.Workloads),
				func(w *cluster.Workload) bool { return w.Controller != cluster.DaemonSet },
			),
		)
		for seed := range uint64(8) {
			order := slices.Concat(
				rapid.Permutation(c.Workloads[:daemons]).Draw(t, "daemons"),
				rapid.Permutation(c.Workloads[daemons:]).Draw(t, "order"),
			)
			s := scenario.Apply(c.WithWorkloads(order), scheduler.Options{Seed: seed})
			for _, f := range errors {
				if !borneOut(s, f) {
					t.Fatalf(
						"seed %d contradicts the fault of %s in %s, for reason %d",
						seed,
						f.Workload.Ref,
						f.Event,
						f.Cause().Reason,
					)
				}
			}
		}
	})
}

// borneOut reports whether the workload lacks the pods that a fault says, or one
// of its rivals lacks any.
func borneOut(s *scenario.Simulation, f analysis.Fault) (harmed bool) {
	s.WhatIf(func() {
		s.Play(f.Event)
		missing := func(w *cluster.Workload) int { return s.Desired(s.StateOf(w)) - s.StateOf(w).Running() }
		switch run := s.StateOf(f.Workload); {
		case f.Effect == analysis.Stalled:
			harmed = s.Stalled(run)
		case f.Effect == analysis.NoPods:
			harmed = run.Running() == 0
		case len(f.Rivals) > 0:
			harmed = missing(f.Workload) > 0 ||
				slices.ContainsFunc(f.Rivals, func(w *cluster.Workload) bool { return missing(w) > 0 })
		default:
			harmed = missing(f.Workload) >= min(f.Size, s.Desired(run))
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
		defer rules.ShuffleCatalogue(func(indexes []int) []int { return rapid.Permutation(indexes).Draw(t, "rules") })()
		if diff := cmp.Diff(
			want,
			encoded(t, check(t, random.Manifests(), nodes, rules.Options{}).Findings),
		); diff != "" {
			t.Fatalf("in order (-) and shuffled (+):\n%s", diff)
		}
	})
}

func TestTurningARuleOffRemovesItsFindingsAndNoOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		nodes := rapid.SampledFrom([]string{random.Nodes, random.Nodes, ""}).Draw(t, "nodes")
		all := check(t, random.Manifests(), nodes, rules.Options{}).Findings
		for _, spoken := range slices.CompactFunc(slices.Clone(all), func(a, b finding.Finding) bool { return a.Rule == b.Rule }) {
			want := encoded(
				t,
				slices.DeleteFunc(slices.Clone(all), func(f finding.Finding) bool { return f.Rule == spoken.Rule }),
			)
			place := slices.Index(ids(), spoken.Rule)
			restore := rules.ShuffleCatalogue(
				func(indexes []int) []int { return slices.Delete(indexes, place, place+1) },
			)
			absent := check(t, random.Manifests(), nodes, rules.Options{})
			restore()
			if diff := cmp.Diff(want, encoded(t, absent.Findings)); diff != "" {
				t.Fatalf("without %s, want (-) and got (+):\n%s", spoken.Rule, diff)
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
				if rule := described[slices.Index(ids(), f.Rule)]; !slices.Contains(rule.Severities, f.Severity) ||
					rule.NeedsInventory && nodes == "" {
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
			kind := definition.Kind
			for _, event := range s.Events(kind) {
				s.WhatIf(func() {
					s.Play(event)
					for _, run := range s.States {
						hurt := s.Stalled(run) || run.Undrained != nil
						if kind != scenario.Rollout && !kind.Evicts() {
							hurt = s.Pending(run) > 0 || len(run.Preempted) > 0
						}
						if hurt &&
							!slices.ContainsFunc(
								findings,
								func(f finding.Finding) bool { return covers(f, run.Ref, kind) },
							) {
							t.Fatalf("%s suffers in %s, and no finding says so", run.Ref, event)
						}
					}
				})
			}
		}
	})
}
