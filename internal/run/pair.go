package run

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
)

// pairing says what each unit was in the base.
type pairing struct {
	// pairs go by the unit's name, which outlasts a fix.
	pairs map[string]*pair
	// removed has an empty unit for each that only the base has.
	removed []*manifest.Unit
}

type pair struct {
	// before is what runs in the unit's place. It is empty for a new unit.
	before *manifest.Unit
	// sources are the base's units that those objects come from.
	sources []*manifest.Unit
	// same is the unit, if nothing that it is checked with has changed.
	same *manifest.Unit
	// absorbed are the removed units whose objects a joined unit's before has.
	absorbed []*manifest.Unit
}

func objectsOf(unit *manifest.Unit) []*manifest.Object { return unit.Objects }

// pair matches units by name, and then by the objects that they share.
func (b *base) pair(w *workspace) {
	b.pairs = map[string]*pair{}
	left := slices.Clone(b.loaded.Units)
	take := func(unit *manifest.Unit, likeness func(old *manifest.Unit) int) {
		best, most := -1, 0
		for i, old := range left {
			if alike := likeness(old); alike > most {
				best, most = i, alike
			}
		}
		if best >= 0 {
			b.pairs[unit.Name()] = &pair{before: left[best], sources: []*manifest.Unit{left[best]}}
			left = slices.Delete(left, best, best+1)
		}
	}
	for _, unit := range w.loaded.Units {
		take(unit, func(old *manifest.Unit) int { return count(old.Name() == unit.Name()) })
	}
	for _, unit := range w.loaded.Units {
		if b.pairs[unit.Name()] == nil {
			own := byRef(unit)
			take(unit, func(old *manifest.Unit) (shared int) {
				for _, object := range objectsOf(old) {
					shared += count(own[object.Ref] != nil)
				}
				return shared * count(b.clusterOf(old).nodes == w.clusterOf(unit).nodes)
			})
		}
		if b.pairs[unit.Name()] == nil {
			b.pairs[unit.Name()] = &pair{before: manifest.NewUnit(unit.Name())}
		}
	}
	for _, old := range left {
		b.removed = append(b.removed, manifest.NewUnit(old.Name()))
		b.pairs[old.Name()] = &pair{before: old, sources: []*manifest.Unit{old}}
	}
	b.followMoves(w)
	for _, unit := range w.loaded.Units {
		p := b.pairs[unit.Name()]
		if len(p.sources) == 1 && b.Config == w.Config && b.clusterOf(p.sources[0]) == w.clusterOf(unit) &&
			sameUnit(p.sources[0], unit) {
			p.same = unit
		}
	}
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func byRef(unit *manifest.Unit) map[finding.Object]*manifest.Object {
	objects := map[finding.Object]*manifest.Object{}
	for _, object := range objectsOf(unit) {
		objects[object.Ref] = object
	}
	return objects
}

// followMoves takes an object that has left one unit, and entered another
// unchanged, as having been there all along. Environments are clusters of their own.
func (b *base) followMoves(w *workspace) {
	type departure struct {
		from   *pair
		object *manifest.Object
	}
	units := slices.DeleteFunc(
		slices.Concat(w.loaded.Units, b.removed),
		func(unit *manifest.Unit) bool { return w.Config.CheckEnvironment(unit.Name()) == nil },
	)
	departures := map[finding.Object][]departure{}
	for _, unit := range units {
		p, own := b.pairs[unit.Name()], byRef(unit)
		for _, object := range objectsOf(p.before) {
			if own[object.Ref] == nil {
				departures[object.Ref] = append(departures[object.Ref], departure{p, object})
			}
		}
	}
	for _, unit := range units {
		p := b.pairs[unit.Name()]
		for _, object := range objectsOf(unit) {
			gone := departures[object.Ref]
			i := slices.IndexFunc(gone, func(d departure) bool { return manifest.Same(d.object, object) })
			if i < 0 || byRef(p.before)[object.Ref] != nil {
				continue
			}
			from := gone[i].from
			from.edit(
				slices.DeleteFunc(
					slices.Clone(objectsOf(from.before)),
					func(o *manifest.Object) bool { return o == gone[i].object },
				),
			)
			p.edit(append(slices.Clone(objectsOf(p.before)), gone[i].object))
			p.sources = lists.Union(p.sources, from.sources[:1])
			departures[object.Ref] = slices.Delete(gone, i, i+1)
		}
	}
}

func (p *pair) edit(objects []*manifest.Object) {
	contents := *p.before
	contents.Objects = objects
	p.before = &contents
}

func sameUnit(one, other *manifest.Unit) bool {
	same := func(x, y *manifest.Object) bool {
		return manifest.Same(x, y) && x.Assumption == y.Assumption && x.Sync.Tool == y.Sync.Tool &&
			x.Sync.KeepsReplicas == y.Sync.KeepsReplicas &&
			slices.EqualFunc(
				x.Ignores,
				y.Ignores,
				func(i, j manifest.Ignore) bool { return i.Rule == j.Rule && i.Reason == j.Reason },
			)
	}
	return one.Incomplete == other.Incomplete && one.Assumption == other.Assumption &&
		slices.EqualFunc(one.Objects, other.Objects, same) && slices.EqualFunc(one.Shared, other.Shared, same)
}

// before is what a unit is applied over. It is nil without a base, and for a unit that is the same.
func (w *workspace) before(unit *manifest.Unit) *manifest.Unit {
	if w.base == nil {
		return nil
	}
	if p := w.base.pairs[unit.Name()]; p != nil && p.same != unit {
		return p.before
	}
	return nil
}

// units are those to check: with a base, also an empty one for each that is removed.
func (w *workspace) units() []*manifest.Unit {
	if w.base == nil {
		return w.loaded.Units
	}
	return slices.Concat(w.loaded.Units, w.base.removed)
}
