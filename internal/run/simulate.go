package run

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/poolchange"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/report"
)

// Simulate plays one scenario for the units that share each inventory. It fills in the
// options that come from the cluster, the config and the base.
func Simulate(in Input, options placement.Options) (report.Simulation, Verdict, error) {
	p, err := loadForPlacing(in)
	if err != nil {
		return report.Simulation{}, Incomplete, err
	}
	units, err := p.unitsToSimulate()
	if err != nil {
		return report.Simulation{}, Incomplete, err
	}
	all, err := combine(p.workspace, p.simulateEach(units, options, p.withDisplayName))
	result := report.Simulation{
		Scenario: options.Scenario,
		Base:     p.Base,
		Clusters: all.values,
		Problems: all.problems,
		Skipped:  all.skipped,
	}
	if len(result.Clusters) > 0 {
		if len(options.Then) > 0 {
			// A cluster's scenario names the whole sequence.
			result.Scenario = result.Clusters[0].Scenario
		}
		if options.Why != "" {
			err = checkWhy(options.Why, result.Clusters)
		}
	}
	faulty := slices.ContainsFunc(result.Clusters, outcome.Cluster.Fails)
	return result, p.verdict(result.Problems, faulty), err
}

// unitsToSimulate gives each set as one unit. Alternatives are simulated one by one, but if a
// unit with pods could run beside either of them, the user has to choose.
func (p *placing) unitsToSimulate() ([]*manifest.Unit, error) {
	if len(p.sets) == 0 {
		return p.units(), nil
	}
	var units []*manifest.Unit
	setOf := map[*manifest.Unit]sharedSet{}
	for _, set := range p.sets {
		for _, member := range set.Units {
			if earlier, isInTwo := setOf[member]; isInTwo && makesPods(member) {
				return nil, p.ambiguityError(earlier, set)
			}
			setOf[member] = set
		}
		units = append(units, set.unit())
	}
	return slices.Concat(units, p.undeployed, p.removedAndNotAbsorbed(units)), nil
}

// removedAndNotAbsorbed lists the units that the change removes, except for those
// whose removal is already simulated as a part of one of the given units.
func (p *placing) removedAndNotAbsorbed(units []*manifest.Unit) []*manifest.Unit {
	if p.base == nil {
		return nil
	}
	return lists.Filter(p.base.removed, func(removed *manifest.Unit) bool {
		absorbsIt := func(unit *manifest.Unit) bool {
			return slices.Contains(p.base.pairs[unit.Name()].absorbed, removed)
		}
		return !slices.ContainsFunc(units, absorbsIt)
	})
}

// simulateEach plays the scenario for each unit that has an inventory. The result has the
// name that rename gives to the unit.
func (w *workspace) simulateEach(
	units []*manifest.Unit,
	options placement.Options,
	rename func(*manifest.Unit) *manifest.Unit,
) []unitResult[outcome.Cluster] {
	simulate := func(unit *manifest.Unit, c target) (outcome.Cluster, []finding.Skipped, error) {
		own := options
		own.Version = c.version
		own.Gates = w.Config.FeatureGates
		own.Tiers = w.Config.Policy.Tiers
		own.Sidecars = w.Config.Sidecars
		own.Base = w.before(unit)
		if w.base != nil && own.Base == nil {
			own.Base = unit // An unchanged unit is applied over itself.
		}
		pools := w.poolChangeOf(unit)
		if len(pools.changes) > 0 {
			own.BaseInventory = pools.before.Inventory
		}
		result, skipped, err := placement.Run(rename(unit), c.inventory, own)
		if result.Change != nil {
			result.Change.Pools = poolchange.Summarize(pools.changes, pools.before, pools.after)
		}
		return result, skipped, err
	}
	return placeEach(w, units, "Simulating", simulate)
}

// checkWhy returns an error if --why has matched no workload in any cluster.
func checkWhy(asked string, clusters []outcome.Cluster) error {
	var names, fullNames []string
	for _, c := range clusters {
		if len(c.Why) > 0 {
			return nil
		}
		for _, w := range c.OwnWorkloads() {
			names = append(names, w.Name)
			fullNames = append(fullNames, w.Kind+"/"+w.Namespace+"/"+w.Name)
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("--why %s matches nothing: there are no workloads", asked)
	}
	if meant, ok := text.Closest(asked, slices.Concat(names, fullNames)); ok && meant != asked {
		return fmt.Errorf("--why %s matches no workload; did you mean %s?", asked, meant)
	}
	choices := text.Some(lists.Union(fullNames), mostNamed)
	return fmt.Errorf("--why %s matches no workload; there are %s", asked, choices)
}
