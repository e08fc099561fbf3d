package run

import (
	"cmp"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/poolchange"
	"github.com/schedlint/schedlint/internal/sim/placement"
)

// poolChange is what a change does to the pools on which one unit runs.
type poolChange struct {
	before, after poolchange.Side
	changes       []*poolchange.Change
}

// displacePods takes the running pods of each inventory off the nodes that the change takes away.
func (w *workspace) displacePods() {
	displaced := map[*manifest.Inventory]*manifest.Inventory{}
	for _, name := range slices.Sorted(maps.Keys(w.clusters)) {
		c := w.clusters[name]
		old, isInBase := w.base.clusters[name]
		if displaced[c.inventory] == nil && isInBase && old.nodes == c.nodes {
			displaced[c.inventory] = poolchange.WithPodsDisplaced(old.inventory, c.inventory)
		}
	}
	for name, c := range w.clusters {
		c.inventory = cmp.Or(displaced[c.inventory], c.inventory)
		w.clusters[name] = c
	}
}

// poolChangeOf has no changes for a unit that has moved to another cluster.
func (w *workspace) poolChangeOf(unit *manifest.Unit) (p poolChange) {
	old := w.before(unit)
	if old == nil {
		return p
	}
	was := w.base.clusterOf(old)
	is := w.clusterOf(unit)
	isSameEnvironment := w.isEnvironment(unit) && w.base.isEnvironment(unit)
	if was.nodes != is.nodes && !isSameEnvironment {
		return p
	}
	// A unit that is new, or is removed, does not change the NodePools that it shares.
	if len(old.Objects) == 0 {
		old = old.Renamed(old.Name())
		old.Shared = unit.Shared
	}
	if len(unit.Objects) == 0 {
		unit = unit.Renamed(unit.Name())
		unit.Shared = old.Shared
	}
	p.before = poolchange.Side{Unit: old, Inventory: was.inventory, Options: w.base.placementOptions(was)}
	p.after = poolchange.Side{Unit: unit, Inventory: is.inventory, Options: w.placementOptions(is)}
	p.changes = poolchange.Between(p.before, p.after)
	return p
}

func (w *workspace) placementOptions(c target) placement.Options {
	return placement.Options{
		Version:  c.version,
		Gates:    w.Config.FeatureGates,
		Tiers:    w.Config.Policy.Tiers,
		Sidecars: w.Config.Sidecars,
	}
}
