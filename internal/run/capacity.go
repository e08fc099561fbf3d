package run

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/capacity"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/report"
)

// Capacity measures what runs on each inventory. A need for more nodes does not make the verdict Faulty.
func Capacity(in Input, shrink bool) (report.Capacity, Verdict, error) {
	p, err := loadForPlacing(in)
	if err != nil {
		return report.Capacity{}, Incomplete, err
	}
	units, leftOut, err := p.unitsToMeasure()
	if err != nil {
		return report.Capacity{}, Incomplete, err
	}
	all, err := combine(p.workspace, p.measureEach(units, shrink))
	result := report.Capacity{
		Units:    all.values,
		Problems: all.problems,
		Skipped:  append(all.skipped, leftOut...),
	}
	return result, p.verdict(result.Problems, false), err
}

// unitsToMeasure gives one unit for each inventory, since its nodes are added or removed for
// all that runs on them. It also lists the units that are taken not to run.
func (p *placing) unitsToMeasure() (units []*manifest.Unit, leftOut []finding.Skipped, err error) {
	if len(p.sets) == 0 {
		return p.units(), nil, nil
	}
	for i, set := range p.sets {
		if i > 0 && set.cluster.inventory == p.sets[i-1].cluster.inventory {
			return nil, nil, p.ambiguityError(p.sets[i-1], set)
		}
		units = append(units, set.unit())
	}
	for _, unit := range p.undeployed {
		reason := "it is taken not to run, as " + unit.Deployment.Undeployed
		leftOut = append(leftOut, finding.Skipped{Path: unit.Name(), Reason: reason})
	}
	return units, leftOut, nil
}

func (p *placing) measureEach(units []*manifest.Unit, shrink bool) []unitResult[outcome.Capacity] {
	// A source that was not checked may run on any of the nodes.
	mayLackPods := len(p.loaded.Unchecked) > 0 || slices.ContainsFunc(p.problems(), isLoadError)
	measure := func(unit *manifest.Unit, c target) (outcome.Capacity, []finding.Skipped, error) {
		measured := p.withDisplayName(unit)
		if mayLackPods {
			measured.Incomplete = true
		}
		options := cluster.Options{
			Version:  c.version,
			Gates:    p.Config.FeatureGates,
			Tiers:    p.Config.Policy.Tiers,
			Sidecars: p.Config.Sidecars,
		}
		return capacity.Measure(measured, c.inventory, options, shrink)
	}
	return placeEach(p.workspace, units, "Measuring", measure)
}
