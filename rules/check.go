// Package rules is schedlint's catalogue of checks: it turns a unit from
// package loader into findings.
package rules

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/survey"
)

type (
	// Finding is one fault, with its cause, its consequence and its remedy.
	Finding = finding.Finding
	// Skipped is something that was not checked, and why.
	Skipped = finding.Skipped
	// Rule describes a check.
	Rule = finding.Rule
	// Policy is a team's own demands on priorities and taints.
	Policy = policy.Policy
	// Tier is a PriorityClass that a Policy allows.
	Tier = policy.Tier
	// Taint says who may tolerate the taints with a key.
	Taint = policy.Taint
)

// Options select what Check looks at. The zero value runs every rule that
// needs no inventory.
type Options struct {
	// Inventory comes from package loader. With one, every scenario is played.
	Inventory *manifest.Inventory
	// KubeVersion is a release such as "1.34". It defaults to the
	// inventory's, else to 1.34.
	KubeVersion string
	Policy      Policy
	// MaxTiers is how many user tiers priority-too-many-tiers allows; 0 is 6.
	MaxTiers int
	// Keep sees each finding before its lines are looked up, which is the
	// costly step. It may change the severity, and drops the finding by
	// returning false. Of the locations, only the paths are set.
	Keep func(*Finding) bool
}

// Result is what Check found, and what it could not check.
type Result struct {
	Findings  []Finding
	Skipped   []Skipped
	Workloads int
	// Scenarios counts the simulations that were played.
	Scenarios int
	// Remarks are facts that are no fault, such as the nodes that an
	// autoscaler would add.
	Remarks []string
}

// Check runs the catalogue on one unit. It is safe for concurrent use.
func Check(unit *manifest.Unit, options Options) (Result, error) {
	state := manifest.InventoryState(options.Inventory)
	if state != nil {
		options.KubeVersion = cmp.Or(options.KubeVersion, state.KubeVersion)
	}
	version, err := kube.ParseVersion(options.KubeVersion)
	if err != nil {
		return Result{}, err
	}
	p := newPass(cluster.New(manifest.UnitContents(unit), state, cluster.Options{Version: version, Tiers: options.Policy.Tiers}), options)
	result := Result{Skipped: p.Skipped, Workloads: len(p.Workloads)}
	if p.HasInventory && len(p.Workloads) > 0 {
		p.adopt(survey.Take(p.Cluster, scenario.Options{}))
		result.Scenarios = p.survey.Played
	}
	for _, r := range inOrderOfSpeaking() {
		if p.rule = r; r.check != nil && (p.survey != nil || !r.needsInventory) {
			r.check(p)
		}
	}
	result.Findings, result.Remarks = p.findings, p.remarks()
	if !p.HasInventory && len(p.Workloads) > 0 {
		result.Skipped = append(result.Skipped, Skipped{Reason: "no inventory: with --nodes, schedlint also checks whether the pods fit, " +
			"who is preempted, and how rollouts, drains and outages end"})
	}
	return result, nil
}

// All describes every rule, the tool's own included, in the reference's order.
func All() []Rule {
	var described []Rule
	for _, group := range catalogue {
		for _, r := range group.rules {
			described = append(described, Rule{
				ID: r.id, Group: group.title, Summary: r.summary, Explanation: unwrap(r.explanation),
				Severities: slices.Clone(r.severities), NeedsInventory: r.needsInventory, Example: r.example.split(),
			})
		}
	}
	return described
}
