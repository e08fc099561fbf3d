package run

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	basefiles "github.com/schedlint/schedlint/internal/disk/base"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader"
)

// reachesNothing reports whether there is a change, and none of its files can affect the result.
func (l *linter) reachesNothing() bool {
	if l.needsEveryUnit() || l.Fetch || len(l.Load.Replace) > 0 {
		return false
	}
	difference, found := l.change()
	if !found || len(difference.Replace)+len(difference.Absent) == 0 || len(difference.FromWorkTree) > 0 {
		return false
	}
	asBefore := l.Load
	asBefore.Replace = difference.Replace
	asBefore.Absent = difference.Absent
	// These are read too, whatever their names.
	asBefore.Values = slices.Concat(l.Load.Values, l.options.Named)
	return !loader.MayDiffer(l.Context, asBefore)
}

// change is the difference from the base or, without one, from the revision of IfChangedSince.
func (l *linter) change() (difference basefiles.Difference, found bool) {
	if l.base != nil {
		return l.base.difference, l.base.difference.Folder == ""
	}
	if l.options.IfChangedSince == "" || slices.Contains(l.Load.Paths, "-") {
		return difference, false
	}
	difference, err := basefiles.Of(l.options.IfChangedSince, nil, l.confinement())
	return difference, err == nil && difference.Folder == ""
}

// needsEveryUnit reports whether the run is also for what the change leaves as it is.
func (l *linter) needsEveryUnit() bool {
	fixes := l.options.Fixes.Apply && l.base == nil
	return fixes || l.options.KeepsUnchanged || l.options.Placements || l.options.Record
}

// findUnreached picks the units of the clusters in which nothing has changed, nor anything on the same
// nodes. They can have nothing new, and are not checked again.
func (l *linter) findUnreached() map[*manifest.Unit]bool {
	unreached := map[*manifest.Unit]bool{}
	if l.options.OnlyReplaced {
		for _, unit := range l.loaded.Units {
			unreached[unit] = !l.readsReplaced(unit)
		}
	}
	if l.base == nil || l.needsEveryUnit() || l.options.OnlyReplaced {
		return unreached
	}
	// A unit whose cluster is not known may run beside any other on its nodes.
	mustCheck := map[*manifest.Inventory]bool{}
	isSettled := func(unit *manifest.Unit) bool {
		hasCluster := l.isEnvironment(unit) || unit.Deployment.Cluster != ""
		return hasCluster && l.before(unit) == nil
	}
	for _, unit := range l.units() {
		if inventory := l.clusterOf(unit).inventory; inventory != nil && !isSettled(unit) {
			mustCheck[inventory] = true
		}
	}
	for _, unit := range l.loaded.Units {
		unreached[unit] = isSettled(unit) && !mustCheck[l.clusterOf(unit).inventory]
	}
	return unreached
}

// readsReplaced reports whether a unit, its nodes or the config are made from a file of Load.Replace.
func (l *linter) readsReplaced(unit *manifest.Unit) bool {
	read := append(slices.Clip(l.loaded.Read[unit.Name()]), l.Dir.Target(cmp.Or(l.Config.Path, config.FileName)))
	for _, nodes := range l.inventories {
		if nodes.Inventory == l.clusterOf(unit).inventory {
			read = append(read, nodes.Read...)
		}
	}
	for replaced := range l.Load.Replace {
		if slices.ContainsFunc(read, func(path string) bool { return path != "" && disk.Within(replaced, path) }) {
			return true
		}
	}
	return false
}

func (l *linter) reached(units []*manifest.Unit) []*manifest.Unit {
	return lists.Filter(units, func(unit *manifest.Unit) bool { return !l.unreached[unit] })
}
