package cluster

import (
	"slices"

	resourcev1 "k8s.io/api/resource/v1"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
)

// WithoutDeleted returns the inventory without the objects that the step from a base to a unit deletes, and
// without their pods. The inventory and the base may be nil.
func WithoutDeleted(inventory *manifest.Inventory, base, unit *manifest.Unit) *manifest.Inventory {
	// What an incomplete unit lacks may only have failed to load.
	if inventory == nil || base == nil || unit.Incomplete {
		return inventory
	}
	d := newDeletion(base, unit, inventory)
	if len(d.refs) == 0 {
		return inventory
	}
	pools := slices.Clone(inventory.Pools)
	for i := range pools {
		pools[i].Daemons = lists.Filter(pools[i].Daemons, d.leavesPod)
	}
	return inventory.With(withoutFreedClaims(inventory.Objects, d.leaves), pools)
}

// withoutFreedClaims keeps the objects that are left, but for the ResourceClaims of which only deleted pods had use.
func withoutFreedClaims(objects []*manifest.Object, isLeft func(*manifest.Object) bool) []*manifest.Object {
	isDeleted := map[finding.Object]bool{}
	for _, object := range objects {
		isDeleted[object.Ref] = !isLeft(object)
	}
	return lists.Filter(objects, func(object *manifest.Object) bool {
		if claim, isClaim := object.Value.(*resourcev1.ResourceClaim); isClaim && len(claim.OwnerReferences) > 0 {
			holders := devices.HoldersOf(claim)
			if len(holders) > 0 && lists.All(holders, func(pod finding.Object) bool { return isDeleted[pod] }) {
				return false
			}
		}
		return !isDeleted[object.Ref]
	})
}

// deletion is what a change deletes.
type deletion struct {
	refs   map[finding.Object]bool
	owners *successors
}

func newDeletion(base, unit *manifest.Unit, inventory *manifest.Inventory) deletion {
	remains := map[finding.Object]bool{}
	for _, object := range slices.Concat(unit.Objects, unit.Shared) {
		remains[object.Ref] = true
	}
	d := deletion{refs: map[finding.Object]bool{}}
	deleted := lists.Filter(base.Objects, func(object *manifest.Object) bool { return !remains[object.Ref] })
	for _, object := range deleted {
		d.refs[object.Ref] = true
	}
	workloads := New(manifest.NewUnit(base.Name(), deleted...), nil, Options{}).Workloads
	d.owners = newSuccessors(workloads, inventory.NonPods())
	return d
}

func (d deletion) leaves(object *manifest.Object) bool {
	switch value := object.Value.(type) {
	case *corev1.Node:
		return true
	case *corev1.Pod:
		return d.leavesPod(withNamespace(value, object.Ref.Namespace))
	}
	owner, _ := controllerOf(object.Value)
	owner.Namespace = object.Ref.Namespace
	return !d.refs[object.Ref] && !d.refs[owner]
}

func (d deletion) leavesPod(pod *corev1.Pod) bool { return d.owners.named(guessOwner(pod)) == nil }
