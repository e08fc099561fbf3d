package rules_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/testing/differential"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/rules"
)

func kindOf(name string) scenario.Kind {
	kind, _, _ := strings.Cut(name, "=")
	return scenario.Kind(kind)
}

// covers reports whether a finding tells of harm to an object in a scenario.
// One about admission or apply stands for all that follow.
func covers(f finding.Finding, object finding.Object, kind scenario.Kind) bool {
	reported := kindOf(f.Scenario)
	precedesAll := reported == "admission" || reported == scenario.Applied
	bothOutages := reported.IsOutage() && kind.IsOutage()
	bothEvict := reported.Evicts() && kind.Evicts()
	coversKind := precedesAll || reported == kind || bothOutages || bothEvict
	// Only for an outage is a note enough.
	isGraveEnough := f.Severity != finding.Note || kind.IsOutage()
	return coversKind && isGraveEnough && slices.Contains(concerns(f), object)
}

func hurt(outcome differential.Outcome, key string, kind scenario.Kind) bool {
	if kind == scenario.Rollout || kind.Evicts() {
		return slices.Contains(slices.Concat(outcome.Stalled, outcome.Undrained), key)
	}
	if kind == scenario.Change {
		// A new pod may preempt its own old one, which does no harm.
		return slices.Contains(outcome.Stalled, key) || outcome.Workloads[key].Pending > 0
	}
	return outcome.Workloads[key].Pending > 0 || outcome.Preempted[key] > 0
}

func keyOf(o finding.Object) string { return differential.Key(o.Kind, o.Namespace, o.Name) }

func recordings(t *testing.T, folder string) []*differential.Case {
	t.Helper()
	cases, err := differential.ReadAll("../internal/testing/differential/testdata/" + folder)
	if err != nil || len(cases) == 0 {
		t.Fatalf("no recordings in %s: %v", folder, err)
	}
	return cases
}

func TestFindingsAgreeWithARealControlPlane(t *testing.T) {
	for _, c := range recordings(t, "exact") {
		if len(c.Then) > 0 || strings.Contains(c.Scenario, ",") {
			continue // Only simulate plays these.
		}
		t.Run(c.Name, func(t *testing.T) {
			var options rules.Options
			if c.Base != nil {
				options.Base = fixture.Unit(t, string(c.Base))
			}
			findings := check(t, string(c.Manifests), string(c.Nodes), options).Findings
			kind := kindOf(c.Scenario)
			outcomes := c.Recording.Outcomes
			for key := range outcomes[0].Workloads {
				always := lists.All(outcomes, func(o differential.Outcome) bool { return hurt(o, key, kind) })
				reported := false
				for _, f := range findings {
					for _, object := range concerns(f) {
						reported = reported || keyOf(object) == key && covers(f, object, kind)
					}
				}
				if always && !reported {
					t.Errorf("%s suffers in every real run of %s, and no finding says so", key, c.Scenario)
				}
			}
		})
	}
}

// expectedRules names the rule that must find each fault reported in public.
var expectedRules = map[string]string{
	"anti-affinity-catches-setup-job":        "anti-affinity-catches-others",
	"anti-affinity-selector-matches-nothing": "selector-misses-own-pods",
	"anti-affinity-stops-at-namespace":       "anti-affinity-stops-at-namespace",
	"anti-affinity-surge-deadlock":           "rollout-deadlock",
	"daemonset-no-priority-full-node":        "daemonset-starved",
	"daemonset-surge-hostport":               "rollout-deadlock",
	"global-default-preempts-older-pods":     "priority-default-preempts",
	"hostnetwork-rollout-deadlock":           "rollout-deadlock",
	"hpa-max-with-sidecar-exceeds-nodes":     "insufficient-capacity",
	"init-container-bigger-than-node":        "pod-too-large",
	"max-pods-blocks-daemonset":              "daemonset-starved",
	"memory-in-millibytes":                   "quantity-suspicious",
	"pdb-overlap":                            "budget-overlap",
	"pdb-percent-rounds-up":                  "budget-blocks-drain",
	"pdb-selects-job-pods":                   "budget-unscalable-owner",
	"pdb-single-replica":                     "budget-blocks-drain",
	"pod-affinity-cycle":                     "affinity-unsatisfiable",
	"preemption-policy-never":                "priority-conflict",
	"quota-blocks-surge":                     "rollout-deadlock",
	"quota-init-container-without-resources": "pod-refused",
	"quota-priority-class-scope":             "pod-refused",
	"replicas-all-in-one-zone":               "single-failure-domain",
	"runtimeclass-overhead":                  "insufficient-capacity",
	"spread-counts-control-plane":            "spread-counts-unusable-nodes",
	"spread-counts-cordoned-node":            "drain-stalls",
	"spread-counts-failed-zone":              "outage-leaves-pending",
	"spread-min-domains-zone-removed":        "outage-leaves-pending",
	"spread-skewed-by-rollout":               "spread-skews-on-rollout",
	"spread-zone-and-host-conflict":          "spread-unsatisfiable",
	"tolerate-all-returns-to-drained-node":   "toleration-too-broad",
}

func TestReportedFaultsDrawTheirRuleAndTheirRemediesDoNot(t *testing.T) {
	for _, c := range recordings(t, "exact") {
		name, reported := strings.CutPrefix(c.Name, "reported-")
		if !reported {
			continue
		}
		name, fixed := strings.CutSuffix(name, "-fixed")
		findings := check(t, string(c.Manifests), string(c.Nodes), rules.Options{}).Findings
		rule := expectedRules[name]
		fires := slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Rule == rule })
		if fires == fixed {
			t.Errorf("%s: whether %q fires is %t", c.Name, rule, fires)
		}
	}
}
