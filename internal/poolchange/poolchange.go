// Package poolchange compares the node pools of a change with those of its base, whatever their format.
//
// settings.go describes a pool as settings that each have a line, and Between finds those that differ. displace.go
// takes a dump's pods off the nodes that no longer hold them. transition.go plays what the provider does on the way
// from one pool to the other, summary.go measures the headroom, and blame.go makes one finding of all that breaks.
package poolchange

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/placement"
)

// Side is a unit on its nodes, before or after the change.
type Side struct {
	Unit      *manifest.Unit
	Inventory *manifest.Inventory
	Options   placement.Options
}

// Change is what happens to one pool.
type Change struct {
	Name string
	// before is nil for a pool that is added, and after for one that is removed.
	before, after *pool
	// keys are those of the settings that differ, the most telling first.
	keys []string
}

// Between lists the pools that differ, by name.
func Between(before, after Side) (changes []*Change) {
	if before.Inventory == nil || after.Inventory == nil {
		return nil
	}
	if before.Inventory == after.Inventory && len(nodePools(before.Unit))+len(nodePools(after.Unit)) == 0 {
		return nil
	}
	old := poolsOf(before)
	now := poolsOf(after)
	for _, name := range lists.Union(slices.Sorted(maps.Keys(old)), slices.Sorted(maps.Keys(now))) {
		c := &Change{Name: name, before: old[name], after: now[name]}
		if c.before != nil && c.after != nil {
			c.keys = differingKeys(c.before, c.after)
		}
		if c.before == nil || c.after == nil || len(c.keys) > 0 {
			changes = append(changes, c)
		}
	}
	return changes
}

// OnOldPools is the unit after the change, with the nodes and Karpenter's NodePools of before.
func OnOldPools(before, after Side) Side {
	isOther := func(object *manifest.Object) bool { return !isNodePool(object) }
	unit := *after.Unit
	unit.Objects = slices.Concat(lists.Filter(unit.Objects, isOther), lists.Filter(before.Unit.Objects, isNodePool))
	unit.Shared = slices.Concat(lists.Filter(unit.Shared, isOther), lists.Filter(before.Unit.Shared, isNodePool))
	manifest.Sort(unit.Objects)
	return Side{Unit: &unit, Inventory: before.Inventory, Options: after.Options}
}

func (c *Change) has(key string) bool { return slices.Contains(c.keys, key) }

// replacesNodes reports whether the pool's nodes go, and their pods with them.
func (c *Change) replacesNodes() bool {
	if c.before == nil || c.after == nil {
		return c.before != nil
	}
	isResized := c.has(manifest.PoolMachineType) || c.has(manifest.PoolResource(corev1.ResourceCPU))
	return isResized || c.isDeletedFirst()
}

// isDeletedFirst reports whether Terraform deletes the pool before it makes the new one.
func (c *Change) isDeletedFirst() bool {
	return c.after != nil && slices.ContainsFunc(c.after.deletedFirstFor, c.has)
}

func (s Side) simulate(name string) outcome.Cluster {
	options := s.Options
	options.Scenario = name
	// The error is for a pool that has no node to lose, so that nothing happens.
	result, _, _ := placement.Run(s.Unit, s.Inventory, options)
	return result
}
