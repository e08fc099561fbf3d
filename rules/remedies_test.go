package rules_test

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/testing/fixture"

	"github.com/schedlint/schedlint/rules"
)

func TestPodsThatDoNotFitAreNotToldToDropTheSurge(t *testing.T) {
	nodes := fixture.Pools("name: general, count: 2, allocatable: {cpu: 4, memory: 16Gi}")
	web := func(cpu, pod string) string { return fixture.Workload("Deployment", "web", cpu, "replicas: 3,", pod) }
	changes := map[string]string{
		"too large":     web("5", ""),
		"too many":      web("3", ""),
		"no such node":  web("1", "nodeSelector: {pool: gone},"),
		"too few nodes": web("1", fixture.Apart("web", "kubernetes.io/hostname")),
	}
	for name, changed := range changes {
		options := rules.Options{Base: fixture.Unit(t, web("1", ""))}
		stalls := lists.Filter(check(t, changed, nodes, options).Findings, func(f finding.Finding) bool {
			return f.Rule == "rollout-deadlock"
		})
		if len(stalls) == 0 {
			t.Errorf("%s: the rollout does not stall", name)
		}
		for _, f := range stalls {
			if strings.Contains(f.Remedy, "maxSurge") {
				t.Errorf("%s: the remedy is %q", name, f.Remedy)
			}
		}
	}
}

func TestAWorkloadIsNotToldToAddTheSpreadThatItHas(t *testing.T) {
	nodes := fixture.Pools("name: general, count: 2, allocatable: {cpu: 4, memory: 16Gi}")
	const key = "kubernetes.io/hostname"
	pod := fixture.Apart("web", key) + fixture.Spread("web", key, 1)
	findings := check(
		t,
		fixture.Workload("Deployment", "web", "1", "replicas: 3,", pod),
		nodes,
		rules.Options{},
	).Findings
	if len(findings) == 0 || !strings.HasPrefix(findings[0].Remedy, "remove the term") {
		t.Errorf("got %+v", findings)
	}
}
