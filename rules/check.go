// Package rules is schedlint's catalogue of checks: it turns a unit from package loader
// into findings. Each rule has a file with its description, its example and its words.
//
// Check runs four stages, each of which returns data: it builds the model, has the
// analysis find the faults of placement, lets the rules word those and check the manifests,
// and looks up the lines.
//
// rule.go says what a rule declares, and catalogue.go lists the rules. A file that is not
// named after a rule holds what several share, such as field_refs.go and pending.go.
package rules

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/assumption"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// A caller needs these names to fill in Options.
type (
	// Policy is a team's own demands on priorities, taints and availability.
	Policy = policy.Policy
	// Tier is a PriorityClass that a Policy allows.
	Tier = policy.Tier
	// Taint says who may tolerate the taints with a key.
	Taint = policy.Taint
	// Availability says how many pods some workloads must keep through some events.
	Availability = policy.Availability
	// Sidecar is a container that a webhook injects.
	Sidecar = policy.Sidecar
)

// Options select what Check looks at. The zero value runs every rule that
// needs no inventory.
type Options struct {
	// Inventory comes from package loader. With one, every scenario is played.
	Inventory *manifest.Inventory
	// Base, if set, is the unit as it runs now. The change from it is checked too.
	Base *manifest.Unit
	// KubeVersion is a Kubernetes version such as "1.34". It defaults to the
	// inventory's. Without either, 1.34 is assumed, and no error rests on that.
	KubeVersion string
	// FeatureGates override the inventory's.
	FeatureGates map[string]bool
	Policy       policy.Policy
	Sidecars     []policy.Sidecar
	// MaxTiers is how many user tiers priority-too-many-tiers allows. The default is 6.
	MaxTiers int
	// Progress, if set, is told of each scenario that has been played, from any goroutine.
	Progress func(done, total int)
}

// Result is what Check found, and what it could not check.
type Result struct {
	// Findings are sorted by rule.
	Findings []finding.Finding
	Skipped  []finding.Skipped
	// Change is what differs from the base, if there is one.
	Change outcome.UnitChange
	// Remarks are facts that are no fault, such as the nodes that an autoscaler would add.
	Remarks   []string
	Workloads int
	// Scenarios counts the simulations that were played.
	Scenarios int
}

// Check runs the catalogue on one unit. It is safe for concurrent use.
func Check(unit *manifest.Unit, options Options) (Result, error) {
	result, err := Find(unit, options)
	for i := range result.Findings {
		result.Findings[i].Locate()
	}
	return result, err
}

// Find is Check without looking up the lines, which can take another rendering of a chart.
// Each finding has its file, and its method Locate adds the rest.
func Find(unit *manifest.Unit, options Options) (Result, error) {
	models, err := options.models(unit)
	if err != nil {
		return Result{}, err
	}
	found := analysis.Of(models, analysis.Options{Progress: options.Progress})

	c := models.Assumed.Cluster
	result := Result{
		Skipped:   slices.Clone(c.Skipped),
		Change:    found.Change,
		Remarks:   remarks(c, found),
		Workloads: len(c.Workloads),
		Scenarios: found.ScenarioCount,
	}
	var checked []finding.Finding
	for _, p := range newPasses(models.Assumed, found, options) {
		result.Findings = append(result.Findings, p.wordFaults()...)
		checked = append(checked, p.checkManifests()...)
		result.Skipped = append(result.Skipped, p.heldBack...)
	}
	addAssumptions(checked, models, options)
	result.Findings = append(result.Findings, checked...)
	slices.SortStableFunc(result.Findings, func(a, b finding.Finding) int { return cmp.Compare(a.Rule, b.Rule) })

	if !c.HasInventory && len(c.Workloads) > 0 {
		result.Skipped = append(result.Skipped, finding.Skipped{Reason: noInventory})
	}
	return result, nil
}

const noInventory = "no inventory: with --nodes, schedlint also checks whether the pods fit, " +
	"who is preempted, and how rollouts, drains and outages end"

func (o Options) models(unit *manifest.Unit) (*assumption.Models, error) {
	stated := o.KubeVersion
	if stated == "" && o.Inventory != nil {
		stated = o.Inventory.KubeVersion
	}
	version, err := kube.ParseVersion(stated)
	if err != nil {
		return nil, err
	}
	return assumption.NewModels(assumption.Input{
		Unit:      unit,
		Base:      o.Base,
		Inventory: o.Inventory,
		Options: cluster.Options{
			Version:  version,
			Gates:    o.FeatureGates,
			Tiers:    o.Policy.Tiers,
			Sidecars: o.Sidecars,
		},
		VersionIsAssumed: stated == "",
	}), nil
}
