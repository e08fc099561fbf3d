package run

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sharing"
	"github.com/schedlint/schedlint/internal/text"
)

// sharedSet is the units that run on one inventory at once.
type sharedSet struct {
	sharing.Set
	cluster target
	// joined is all of them as one unit. It is nil for a set of one.
	joined *manifest.Unit
}

// unit is the whole set as one unit.
func (s sharedSet) unit() *manifest.Unit { return cmp.Or(s.joined, s.Units[0]) }

func (s sharedSet) makesPods() bool { return slices.ContainsFunc(s.Units, makesPods) }

func makesPods(unit *manifest.Unit) bool {
	return slices.ContainsFunc(unit.Objects, (*manifest.Object).MakesPods)
}

// sharedSets sorts the units into sets, with those of one inventory next to each other. It
// registers a cluster and a base for each joined unit, so that it can be checked as any other.
func (w *workspace) sharedSets() (sets []sharedSet) {
	if w.Load.Together {
		return nil
	}
	for _, units := range w.unitsByInventory() {
		alternatives := sharing.Sets(units)
		for _, set := range alternatives {
			// An environment may state a Kubernetes version of its own.
			representative := cmp.Or(w.environmentOf(set), set.Units[0])
			shared := sharedSet{Set: set, cluster: w.clusterOf(representative)}
			if len(set.Units) > 1 {
				name := w.joinedName(set, len(alternatives) > 1)
				shared.joined = w.join(shared, name)
			}
			sets = append(sets, shared)
		}
	}
	return sets
}

// unitsByInventory leaves out the units that have no inventory.
func (w *workspace) unitsByInventory() (groups [][]*manifest.Unit) {
	groupOf := map[*manifest.Inventory]int{}
	for _, unit := range w.loaded.Units {
		inventory := w.clusterOf(unit).inventory
		if inventory == nil {
			continue
		}
		i, exists := groupOf[inventory]
		if !exists {
			i = len(groups)
			groupOf[inventory] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], unit)
	}
	return groups
}

func (w *workspace) isEnvironment(unit *manifest.Unit) bool {
	return w.Config.CheckEnvironment(unit.Name()) == nil
}

// environmentOf returns the unit of a set that is an environment of the config, or nil.
func (w *workspace) environmentOf(set sharing.Set) *manifest.Unit {
	if i := slices.IndexFunc(set.Units, w.isEnvironment); i >= 0 {
		return set.Units[i]
	}
	return nil
}

// joinedName gives a name that no other unit has. Baselines store it, so it does not list the members.
func (w *workspace) joinedName(set sharing.Set, hasAlternatives bool) string {
	name := "all"
	if environment := w.environmentOf(set); environment != nil {
		name = environment.Name() + config.Shared
	} else if hasAlternatives && set.Stage != "" {
		name += "[" + set.Stage + "]"
	}
	unique := name
	for n := 2; w.isNameTaken(unique); n++ {
		unique = fmt.Sprintf("%s #%d", name, n)
	}
	return unique
}

func (w *workspace) isNameTaken(name string) bool {
	// Environments and earlier joined units each have a cluster.
	_, hasCluster := w.clusters[name]
	return hasCluster || slices.ContainsFunc(w.units(), isNamed(name))
}

func (w *workspace) join(set sharedSet, name string) *manifest.Unit {
	var members []string
	for _, unit := range set.Units {
		members = append(members, unit.Name())
	}
	joined := sharing.Join(name, set.Units)
	joined.Assumption = text.List(members) + " run on these nodes at once; an environment in the config says which do"
	w.clusters[name] = set.cluster
	if w.base != nil {
		w.base.pairJoined(w, set, joined)
	}
	return joined
}

// pairJoined makes the base's side of a joined unit. That joins what the members were
// in the base, and the removed units that ran beside them.
func (b *base) pairJoined(w *workspace, set sharedSet, joined *manifest.Unit) {
	var oldMembers, sources, absorbed []*manifest.Unit
	membersAreUnchanged := true
	for _, unit := range set.Units {
		p := b.pairs[unit.Name()]
		if p == nil {
			continue // A fix has renamed the unit.
		}
		oldMembers = append(oldMembers, p.before)
		sources = append(sources, p.sources...)
		membersAreUnchanged = membersAreUnchanged && p.unchanged == unit
	}
	for _, removed := range b.removed {
		old := b.pairs[removed.Name()].before
		if b.clusterOf(old).nodes == set.cluster.nodes && canRunBeside(old, oldMembers) {
			oldMembers = append(oldMembers, old)
			absorbed = append(absorbed, removed)
		}
	}
	before := sharing.Join(joined.Name(), oldMembers)
	before.Assumption = joined.Assumption

	p := pairWith(before)
	p.absorbed = absorbed
	if membersAreUnchanged && len(absorbed) == 0 {
		p.unchanged = joined
	}
	b.pairs[joined.Name()] = p

	representative := before
	if environment := w.environmentOf(set.Set); environment != nil {
		representative = environment
	} else if len(sources) > 0 {
		representative = sources[0]
	}
	b.clusters[joined.Name()] = b.clusterOf(representative)
}

// canRunBeside reports whether a unit and the others make a single set, with no alternatives among them.
func canRunBeside(unit *manifest.Unit, others []*manifest.Unit) bool {
	all := append(slices.Clone(others), unit)
	return len(sharing.Sets(all)) == 1
}
