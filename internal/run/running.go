package run

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/text"
)

// placing is the input of a command that places pods.
type placing struct {
	*workspace
	// sets are those that make pods.
	sets []sharedSet
	// undeployed are the units that run beside no other.
	undeployed []*manifest.Unit
}

func loadRunning(in Input) (*placing, error) {
	w, err := loadWithNodes(in)
	if err != nil {
		return nil, err
	}
	p := &placing{
		workspace: w,
		sets:      slices.DeleteFunc(w.share(), func(set sharedSet) bool { return !set.makesPods() }),
	}
	for _, unit := range w.loaded.Units {
		if unit.Deployment.Undeployed != "" {
			p.undeployed = append(p.undeployed, unit)
		}
	}
	return p, nil
}

// toSimulate gives each set as one unit. Alternatives can each be shown by themselves, but
// not if another unit would have to run beside one of them.
func (p *placing) toSimulate() ([]*manifest.Unit, error) {
	if len(p.sets) == 0 {
		return p.units(), nil
	}
	var units []*manifest.Unit
	setOf := map[*manifest.Unit]*sharedSet{}
	for i, set := range p.sets {
		for _, unit := range set.Units {
			if earlier := setOf[unit]; earlier != nil && makesPods(unit) {
				return nil, p.ambiguity(*earlier, set)
			}
			setOf[unit] = &p.sets[i]
		}
		units = append(units, set.unit())
	}
	return slices.Concat(units, p.undeployed, p.removedElsewhere(units)), nil
}

// toMeasure gives one unit for each inventory, since its nodes are added or removed for
// whatever runs on them. It says which units are in none of those.
func (p *placing) toMeasure() (units []*manifest.Unit, skipped []finding.Skipped, err error) {
	if len(p.sets) == 0 {
		return p.units(), nil, nil
	}
	for i, set := range p.sets {
		if i > 0 && set.cluster.inventory == p.sets[i-1].cluster.inventory {
			return nil, nil, p.ambiguity(p.sets[i-1], set)
		}
		units = append(units, set.unit())
	}
	for _, unit := range p.undeployed {
		skipped = append(
			skipped,
			finding.Skipped{Path: unit.Name(), Reason: "it is taken not to run, as " + unit.Deployment.Undeployed},
		)
	}
	return units, skipped, nil
}

// ambiguity names a unit that is in only one of two sets, for each.
func (p *placing) ambiguity(one, other sharedSet) error {
	only := func(set, beside sharedSet) string {
		own := slices.DeleteFunc(
			slices.Clone(set.Units),
			func(unit *manifest.Unit) bool { return slices.Contains(beside.Units, unit) },
		)
		return cmp.Or(append(own, set.Units[0])...).Name()
	}
	how := "name the paths that run there, with -f for a chart's values, or join them in an environment of the config and pass --env"
	if names := p.Config.EnvironmentNames(); len(names) > 0 {
		how = fmt.Sprintf(
			"choose an environment with --env (%s), or name the paths that run there",
			text.Some(names, 8),
		)
	}
	return fmt.Errorf(
		"%s and %s are alternatives, and it is not known which runs on %s; %s",
		only(one, other),
		only(other, one),
		one.cluster.nodes,
		how,
	)
}

// removedElsewhere gives the removed units of a base that none of some units takes the place of.
func (p *placing) removedElsewhere(units []*manifest.Unit) []*manifest.Unit {
	if p.base == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.base.removed), func(removed *manifest.Unit) bool {
		return slices.ContainsFunc(
			units,
			func(unit *manifest.Unit) bool { return slices.Contains(p.base.pairs[unit.Name()].absorbed, removed) },
		)
	})
}

// asPlaced names a joined unit after the only one in it that makes pods, if there is such.
func (p *placing) asPlaced(unit *manifest.Unit) *manifest.Unit {
	name := unit.Name()
	for _, set := range p.sets {
		makers := slices.DeleteFunc(
			slices.Clone(set.Units),
			func(member *manifest.Unit) bool { return !makesPods(member) },
		)
		if set.joined == unit && len(makers) == 1 {
			name = makers[0].Name()
		}
	}
	return unit.Renamed(name)
}

// asMeasured also marks a unit as incomplete if any source was not checked, since that may run beside it.
func (p *placing) asMeasured(unit *manifest.Unit) *manifest.Unit {
	measured := p.asPlaced(unit)
	if len(p.loaded.Unchecked) > 0 || slices.ContainsFunc(p.problems(), isLoadError) {
		measured.Incomplete = true
	}
	return measured
}
