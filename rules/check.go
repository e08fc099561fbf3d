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
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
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
	// Sidecar is a container that a webhook injects.
	Sidecar = policy.Sidecar
)

// Options select what Check looks at. The zero value runs every rule that
// needs no inventory.
type Options struct {
	// Inventory comes from package loader. With one, every scenario is played.
	Inventory *manifest.Inventory
	// Base, if set, is the unit as it runs now. The step from it is checked too.
	Base *manifest.Unit
	// KubeVersion is a release such as "1.34". It defaults to the
	// inventory's. Without either, 1.34 is assumed, and makes no error.
	KubeVersion string
	// FeatureGates are laid over the inventory's.
	FeatureGates map[string]bool
	Policy       Policy
	Sidecars     []Sidecar
	// MaxTiers is how many user tiers priority-too-many-tiers allows; 0 is 6.
	MaxTiers int
	// Progress, if set, is told of each scenario that has been played, from any goroutine.
	Progress func(done, total int)
	// Keep sees each finding before its lines are looked up, which is the
	// costly step. It may change the severity, and drops the finding by
	// returning false. Of the locations, only the paths are set, and a
	// preemption has yet to be given its further targets.
	Keep func(*Finding) bool
	// OnlyCounts, if set, reports whether the notes of a rule would only be counted. Those
	// that take long to work out then go to Result.Counted, and neither to Keep nor to Findings.
	OnlyCounts func(rule string) bool

	lenient bool
}

// Result is what Check found, and what it could not check.
type Result struct {
	// Change is what differs from the base, if there is one.
	Change outcome.UnitChange
	// Findings are sorted by rule.
	Findings  []Finding
	Skipped   []Skipped
	Workloads int
	// Counted is how many notes OnlyCounts has left out.
	Counted int
	// Scenarios counts the simulations that were played.
	Scenarios int
	// Remarks are facts that are no fault, such as the nodes that an
	// autoscaler would add.
	Remarks []string
}

// Check runs the catalogue on one unit. It is safe for concurrent use.
func Check(unit *manifest.Unit, options Options) (Result, error) {
	state := options.Inventory
	if state != nil {
		options.KubeVersion = cmp.Or(options.KubeVersion, state.KubeVersion)
	}
	version, err := kube.ParseVersion(options.KubeVersion)
	if err != nil {
		return Result{}, err
	}
	c := options.model(unit, version)
	found := analysis.Of(c, scenario.Options{Progress: options.Progress, CountsNotes: options.countsPreemptions(c)})
	if options.Base != nil {
		found.AddChange(options.change(options.Base, unit, version))
	}
	result := Result{
		Skipped:   c.Skipped,
		Workloads: len(c.Workloads),
		Counted:   found.Counted,
		Scenarios: found.Played,
		Remarks:   remarks(c, found),
	}
	if found.Change != nil {
		result.Change = found.Summary()
	}
	result.Findings = word(c, found, options, newDoubts(unit, c, options))
	slices.SortStableFunc(result.Findings, func(a, b Finding) int { return cmp.Compare(a.Rule, b.Rule) })
	if !c.HasInventory && len(c.Workloads) > 0 {
		result.Skipped = append(
			result.Skipped,
			Skipped{Reason: "no inventory: with --nodes, schedlint also checks whether the pods fit, " +
				"who is preempted, and how rollouts, drains and outages end"},
		)
	}
	return result, nil
}

// countsPreemptions is for dumps, where following a preemption to the end of an outage moves thousands of pods.
func (o Options) countsPreemptions(c *cluster.Cluster) bool {
	return len(c.Residents) > 0 && o.OnlyCounts != nil && o.OnlyCounts(workloadPreempted.id) &&
		o.OnlyCounts(budgetBrokenByPreemption.id)
}

func (o Options) model(unit *manifest.Unit, version kube.Version) *cluster.Cluster {
	return cluster.New(unit, o.Inventory, o.settings(version))
}

func (o Options) change(base, unit *manifest.Unit, version kube.Version) *cluster.Cluster {
	return cluster.NewChange(base, unit, o.Inventory, o.settings(version))
}

func (o Options) settings(version kube.Version) cluster.Options {
	return cluster.Options{
		Version:  version,
		Gates:    o.FeatureGates,
		Tiers:    o.Policy.Tiers,
		Sidecars: o.Sidecars,
		Lenient:  o.lenient,
	}
}

// word gives each rule its faults, and gathers what they say.
func word(c *cluster.Cluster, found *analysis.Analysis, options Options, doubted doubts) (findings []Finding) {
	faults := map[*rule][]*analysis.Fault{}
	for i := range found.Faults {
		speaker := speakerOf(&found.Faults[i])
		faults[speaker] = append(faults[speaker], &found.Faults[i])
	}
	for _, group := range catalogue {
		for _, r := range group.rules {
			p := &pass{Cluster: c, options: options, analysis: found, doubts: doubted, rule: r, faults: faults[r]}
			p.run()
			findings = append(findings, p.findings...)
		}
	}
	return findings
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
