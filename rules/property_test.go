package rules_test

import (
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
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
func concerns(f rules.Finding) []finding.Object {
	objects := []finding.Object{f.Object}
	for _, related := range f.Related {
		objects = append(objects, related.Object)
	}
	return objects
}

func suffers(s *scenario.Simulation, run *scenario.Run) bool {
	return s.Stalled(run) || run.Running() < s.Desired(run) || run.Running() == 0
}

func TestNoOrderOrTieBreakContradictsAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		c := fixture.Cluster(t, random.Manifests(), random.Nodes)
		errors := slices.DeleteFunc(check(t, random.Manifests(), random.Nodes, rules.Options{}).Findings,
			func(f rules.Finding) bool { return f.Severity != finding.Error })
		daemons := len(slices.DeleteFunc(slices.Clone(c.Workloads), func(w *cluster.Workload) bool { return w.Controller != cluster.DaemonSet }))
		for seed := range uint64(8) {
			order := slices.Concat(c.Workloads[:daemons], rapid.Permutation(c.Workloads[daemons:]).Draw(t, "order"))
			s := scenario.Apply(c.WithWorkloads(order), scenario.Options{Seed: seed})
			for _, f := range errors {
				if !borneOut(s, f) {
					t.Fatalf("seed %d contradicts %s: %s", seed, f.Rule, f.Message)
				}
			}
		}
	})
}

func borneOut(s *scenario.Simulation, f rules.Finding) (harmed bool) {
	// Where several workloads compete, the error is that one of them loses.
	candidates := []finding.Object{f.Object}
	if f.Rule == "insufficient-capacity" {
		candidates = concerns(f)
	}
	s.WhatIf(func() {
		if f.Scenario == "rollout" {
			s.Play(scenario.Event{Kind: scenario.Rollout})
		}
		harmed = slices.ContainsFunc(s.Runs, func(run *scenario.Run) bool {
			overQuota, _ := s.OverQuota(run)
			return slices.Contains(candidates, run.Ref) && suffers(s, run) || f.Rule == "pod-refused" && overQuota != nil
		})
	})
	return harmed
}

func TestEveryHarmIsReported(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		findings := check(t, random.Manifests(), random.Nodes, rules.Options{}).Findings
		s := scenario.Apply(fixture.Cluster(t, random.Manifests(), random.Nodes), scenario.Options{})
		for _, definition := range scenario.Definitions {
			kind := definition.Kind
			for _, event := range s.Events(kind) {
				s.WhatIf(func() {
					s.Play(event)
					for _, run := range s.Runs {
						hurt := s.Stalled(run) || run.Undrained != nil
						if kind != scenario.Rollout && kind != scenario.Drain {
							hurt = s.Pending(run) > 0 || len(run.Losses) > 0
						}
						if hurt && !slices.ContainsFunc(findings, func(f rules.Finding) bool { return covers(f, run.Ref, kind) }) {
							t.Fatalf("%s suffers in %s, and no finding says so", run.Ref, event)
						}
					}
				})
			}
		}
	})
}
