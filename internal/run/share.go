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
	cluster cluster
	// joined is all of them as one unit, which is nil for a set of one.
	joined *manifest.Unit
}

// share sorts the units into sets. A joined unit gets a cluster and a base, as any other has.
func (w *workspace) share() (sets []sharedSet) {
	if w.Load.Together {
		return nil
	}
	for _, units := range w.byInventory() {
		found := sharing.Sets(units)
		for _, set := range found {
			shared := sharedSet{Set: set, cluster: w.clusterOf(cmp.Or(w.environmentOf(set), set.Units[0]))}
			if len(set.Units) > 1 {
				shared.joined = w.join(shared, w.nameOf(set, len(found) > 1))
			}
			sets = append(sets, shared)
		}
	}
	return sets
}

// byInventory groups the units that have one.
func (w *workspace) byInventory() (groups [][]*manifest.Unit) {
	places := map[*manifest.Inventory]int{}
	for _, unit := range w.loaded.Units {
		inventory := w.clusterOf(unit).inventory
		if inventory == nil {
			continue
		}
		if _, known := places[inventory]; !known {
			places[inventory] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[inventory]] = append(groups[places[inventory]], unit)
	}
	return groups
}

// environmentOf returns the unit of a set that is an environment of the config, or nil.
func (w *workspace) environmentOf(set sharing.Set) *manifest.Unit {
	for _, unit := range set.Units {
		if w.Config.CheckEnvironment(unit.Name()) == nil {
			return unit
		}
	}
	return nil
}

// nameOf gives a name that no other unit has. It stays as units come and go, for baselines.
func (w *workspace) nameOf(set sharing.Set, oneOfSeveral bool) string {
	name := "all"
	if environment := w.environmentOf(set); environment != nil {
		name = environment.Name() + config.Shared
	} else if oneOfSeveral && set.Stage != "" {
		name += "[" + set.Stage + "]"
	}
	isTaken := func(name string) bool {
		_, known := w.clusters[name]
		return known || slices.ContainsFunc(w.units(), func(unit *manifest.Unit) bool { return unit.Name() == name })
	}
	unique := name
	for n := 2; isTaken(unique); n++ {
		unique = fmt.Sprintf("%s #%d", name, n)
	}
	return unique
}

func (w *workspace) join(set sharedSet, name string) *manifest.Unit {
	contents := sharing.Join(name, set.Units)
	contents.Assumption = text.List(
		namesOf(set.Units),
	) + " run on these nodes at once; an environment in the config says which do"
	joined := contents
	w.clusters[name] = set.cluster
	if w.base != nil {
		w.base.pairJoined(w, set, joined)
	}
	return joined
}

func namesOf(units []*manifest.Unit) (names []string) {
	for _, unit := range units {
		names = append(names, unit.Name())
	}
	return names
}

// pairJoined joins what the units of a set were in the base, and the removed units that ran beside those.
func (b *base) pairJoined(w *workspace, set sharedSet, joined *manifest.Unit) {
	var before, sources, absorbed []*manifest.Unit
	same := true
	for _, unit := range set.Units {
		// A fix may have renamed the unit.
		if p := b.pairs[unit.Name()]; p != nil {
			before = append(before, p.before)
			sources = append(sources, p.sources...)
			same = same && p.same == unit
		}
	}
	for _, removed := range b.removed {
		old := b.pairs[removed.Name()].before
		if b.clusterOf(old).nodes == set.cluster.nodes && len(sharing.Sets(append(slices.Clone(before), old))) == 1 {
			before = append(before, old)
			absorbed = append(absorbed, removed)
			same = false
		}
	}
	contents := sharing.Join(joined.Name(), before)
	contents.Assumption = joined.Assumption
	p := &pair{before: contents, absorbed: absorbed}
	if same {
		p.same = joined
	}
	p.sources, b.pairs[joined.Name()] = []*manifest.Unit{p.before}, p
	b.clusters[joined.Name()] = b.clusterOf(cmp.Or(w.environmentOf(set.Set), cmp.Or(sources...), p.before))
}

func (s sharedSet) unit() *manifest.Unit { return cmp.Or(s.joined, s.Units[0]) }

func (s sharedSet) makesPods() bool { return slices.ContainsFunc(s.Units, makesPods) }

func makesPods(unit *manifest.Unit) bool {
	return slices.ContainsFunc(objectsOf(unit), (*manifest.Object).MakesPods)
}
