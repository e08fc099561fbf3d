package run

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
)

// pairing says what each unit was in the base.
type pairing struct {
	// pairs goes by the unit's name, since a fix loads the unit anew.
	pairs map[string]*pair
	// removed has an empty unit for each that only the base has.
	removed []*manifest.Unit
}

// pair is the base's side of one unit.
type pair struct {
	// before is what runs in the unit's place. It is empty for a new unit.
	before *manifest.Unit
	// sources are the base's units that those objects come from.
	sources []*manifest.Unit
	// unchanged is the unit itself if nothing that it is checked with has changed, and else nil.
	// It is not a flag, because the unit of this name that is loaded after a fix may differ.
	unchanged *manifest.Unit
	// absorbed is for a joined unit. It lists the removed units whose objects are in before.
	absorbed []*manifest.Unit
}

func pairWith(old *manifest.Unit) *pair { return &pair{before: old, sources: []*manifest.Unit{old}} }

// pairUnits matches the workspace's units with the base's: by name, and then by the objects that they share.
func (b *base) pairUnits(w *workspace) {
	b.pairs = map[string]*pair{}
	unpaired := slices.Clone(b.loaded.Units)
	take := func(unit *manifest.Unit, i int) {
		b.pairs[unit.Name()] = pairWith(unpaired[i])
		unpaired = slices.Delete(unpaired, i, i+1)
	}
	for _, unit := range w.loaded.Units {
		if i := slices.IndexFunc(unpaired, isNamed(unit.Name())); i >= 0 {
			take(unit, i)
		}
	}
	for _, unit := range w.loaded.Units {
		if b.pairs[unit.Name()] != nil {
			continue
		}
		if i := b.mostAlike(unpaired, unit, w.clusterOf(unit).nodes); i >= 0 {
			take(unit, i)
		} else {
			b.pairs[unit.Name()] = &pair{before: manifest.NewUnit(unit.Name())}
		}
	}
	for _, old := range unpaired {
		b.removed = append(b.removed, manifest.NewUnit(old.Name()))
		b.pairs[old.Name()] = pairWith(old)
	}
	b.followMoves(w)
	b.markUnchanged(w)
}

func isNamed(name string) func(*manifest.Unit) bool {
	return func(unit *manifest.Unit) bool { return unit.Name() == name }
}

// mostAlike gives the index of the old unit that shares the most objects with a unit, among
// those on the same nodes. It is -1 if none shares any.
func (b *base) mostAlike(oldUnits []*manifest.Unit, unit *manifest.Unit, nodes string) int {
	has := refsOf(unit)
	best := -1
	mostShared := 0
	for i, old := range oldUnits {
		if b.clusterOf(old).nodes != nodes {
			continue
		}
		shared := lists.Filter(old.Objects, func(object *manifest.Object) bool { return has[object.Ref] })
		if len(shared) > mostShared {
			best = i
			mostShared = len(shared)
		}
	}
	return best
}

func refsOf(unit *manifest.Unit) map[finding.Object]bool {
	refs := map[finding.Object]bool{}
	for _, object := range unit.Objects {
		refs[object.Ref] = true
	}
	return refs
}

// departure is an object that a unit had in the base, and has lost.
type departure struct {
	from   *pair
	object *manifest.Object
}

// followMoves treats an object that has left one unit, and entered another
// unchanged, as if it had been in the second all along.
func (b *base) followMoves(w *workspace) {
	// An environment is a cluster of its own, so what enters it is newly deployed.
	units := slices.DeleteFunc(slices.Concat(w.loaded.Units, b.removed), w.isEnvironment)
	departures := b.departuresFrom(units)
	for _, unit := range units {
		p := b.pairs[unit.Name()]
		for _, object := range unit.Objects {
			departed := departures[object.Ref]
			i := slices.IndexFunc(departed, func(d departure) bool { return manifest.Same(d.object, object) })
			if i < 0 || refsOf(p.before)[object.Ref] {
				continue
			}
			p.takeOver(departed[i])
			departures[object.Ref] = slices.Delete(departed, i, i+1)
		}
	}
}

func (b *base) departuresFrom(units []*manifest.Unit) map[finding.Object][]departure {
	departures := map[finding.Object][]departure{}
	for _, unit := range units {
		p := b.pairs[unit.Name()]
		has := refsOf(unit)
		for _, object := range p.before.Objects {
			if !has[object.Ref] {
				departures[object.Ref] = append(departures[object.Ref], departure{from: p, object: object})
			}
		}
	}
	return departures
}

// takeOver moves an object from what another unit was to what this one was.
func (p *pair) takeOver(d departure) {
	d.from.setObjectsBefore(lists.Without(d.from.before.Objects, d.object))
	p.setObjectsBefore(append(slices.Clone(p.before.Objects), d.object))
	p.sources = lists.Union(p.sources, d.from.sources[:1])
}

// setObjectsBefore works on a copy, since the base's own unit is still checked as it is.
func (p *pair) setObjectsBefore(objects []*manifest.Object) {
	before := *p.before
	before.Objects = objects
	p.before = &before
}

func (b *base) markUnchanged(w *workspace) {
	if b.Config != w.Config {
		return
	}
	for _, unit := range w.loaded.Units {
		p := b.pairs[unit.Name()]
		if len(p.sources) != 1 {
			continue
		}
		if old := p.sources[0]; b.clusterOf(old) == w.clusterOf(unit) && sameUnit(old, unit) {
			p.unchanged = unit
		}
	}
}

func sameUnit(a, b *manifest.Unit) bool {
	if a.Incomplete != b.Incomplete || a.Assumption != b.Assumption {
		return false
	}
	return slices.EqualFunc(a.Objects, b.Objects, sameObject) && slices.EqualFunc(a.Shared, b.Shared, sameObject)
}

// sameObject compares the contents of two objects, and what else bears on their findings.
func sameObject(a, b *manifest.Object) bool {
	if !manifest.Same(a, b) || a.Assumption != b.Assumption {
		return false
	}
	sameSync := a.Sync.Tool == b.Sync.Tool && a.Sync.KeepsReplicas == b.Sync.KeepsReplicas
	return sameSync && slices.EqualFunc(a.Ignores, b.Ignores, sameIgnore)
}

func sameIgnore(a, b manifest.Ignore) bool { return a.Rule == b.Rule && a.Reason == b.Reason }

// before is what a unit is applied over. It is nil without a base, and for a unit that is unchanged.
func (w *workspace) before(unit *manifest.Unit) *manifest.Unit {
	if w.base == nil {
		return nil
	}
	if p := w.base.pairs[unit.Name()]; p != nil && p.unchanged != unit {
		return p.before
	}
	return nil
}

// units lists those to check. With a base, it adds an empty one for each that the change removes.
func (w *workspace) units() []*manifest.Unit {
	if w.base == nil {
		return w.loaded.Units
	}
	return slices.Concat(w.loaded.Units, w.base.removed)
}
