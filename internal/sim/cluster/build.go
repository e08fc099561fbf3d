package cluster

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

// builder is a Cluster that is being built, with what only the building needs.
type builder struct {
	*Cluster
	options Options
	// inventory is empty if there is none.
	inventory *manifest.Inventory
	// visible are the objects of the unit, the inventory and other units, but for pods and nodes.
	visible    []provenance.Object
	successors *successors
	devices    *devices.Index
}

// build makes the model. Each step relies on those before it.
func build(unit *manifest.Unit, inventory *manifest.Inventory, options Options, change *Change) *Cluster {
	b := newBuilder(unit, inventory, options)
	b.validateObjects()
	b.readNodes()
	b.inferProvider()
	b.readPriorityClasses()
	b.configureAdmission()
	b.indexNamespaces()
	b.indexServices()
	b.readBudgets()

	b.readWorkloads()
	b.readOperators()
	b.readKeptOrdinals()
	b.linkAutoscalers()
	b.admitWorkloads()
	b.admitByQueues()
	b.noteWorkloadGaps()
	b.formGangs()
	b.sortByArrival()
	b.separateCronJobs()
	if change != nil {
		b.compareQuotas(change.quotaLimits)
		b.linkChange(change)
	}

	b.readStorage()
	b.readDevices()
	b.chargeDeclaredClaims()
	b.resolveWorkloadClaims()
	if b.HasInventory {
		b.readExistingPods()
		b.countReplicaSets()
		b.readPools()
		b.giveDevices()
		b.noteUnknownClaims()
		b.noteOpenLabels()
	}
	if b.Live {
		b.checkExistingWorkloads()
	}
	b.linkBudgets()
	b.index.pods = sync.OnceValue(b.indexPods)
	return b.Cluster
}

func newBuilder(unit *manifest.Unit, inventory *manifest.Inventory, options Options) *builder {
	c := &Cluster{
		Unit:         unit.Name(),
		Release:      kube.Release{Version: cmp.Or(options.Version, kube.Default), Gates: map[string]bool{}},
		Objects:      unit.Objects,
		FieldErrors:  map[*manifest.Object][]manifest.FieldError{},
		Incomplete:   unit.Incomplete,
		HasInventory: inventory != nil,
		Live:         unit.Live,
		Assumptions:  map[finding.Object]string{},
	}
	if inventory == nil {
		inventory = &manifest.Inventory{}
	}
	c.Skipped = slices.Clone(inventory.Skipped)
	maps.Copy(c.Gates, inventory.Gates)
	maps.Copy(c.Gates, options.Gates)
	b := &builder{Cluster: c, options: options, inventory: inventory}
	b.completeCustomResources(unit.Shared)
	b.visible = provenance.Merge(b.Objects, inventory.NonPods(), unit.Shared)
	return b
}

func (b *builder) validateObjects() {
	faults := make([][]manifest.FieldError, len(b.Objects))
	parallel.Each(len(b.Objects), nil, func(i int) { faults[i] = validate.Object(b.Objects[i], b.Release) })
	for i, object := range b.Objects {
		if len(faults[i]) > 0 {
			b.FieldErrors[object] = faults[i]
		}
	}
}

// visibleOfType yields the visible objects whose value is a T, with that value.
func visibleOfType[T metav1.Object](b *builder) iter.Seq2[provenance.Object, T] {
	return func(yield func(provenance.Object, T) bool) {
		for _, object := range b.visible {
			if value, ok := object.Value.(T); ok && !yield(object, value) {
				return
			}
		}
	}
}

// usableOfType lists the visible objects whose value is a T, and that are usable.
func usableOfType[T metav1.Object](b *builder) []*manifest.Object {
	var usable []*manifest.Object
	for object := range visibleOfType[T](b) {
		if b.checkUsable(object.Object) {
			usable = append(usable, object.Object)
		}
	}
	return usable
}

// checkUsable reports whether an object takes effect, and in a way that is known.
// It notes an object that is left out for a placeholder.
func (b *builder) checkUsable(object *manifest.Object) bool {
	if len(object.Unchecked) > 0 {
		b.skip(object, object.Unchecked[0].String()+" holds a placeholder, so the object is left out")
		return false
	}
	return !b.Rejects(object)
}

// skip notes that something about an object is not checked.
func (b *builder) skip(object *manifest.Object, reason string) {
	skipped := finding.Skipped{Reason: reason, Object: object.Ref}
	if object.Origin != nil {
		skipped.Path = object.Origin.File()
	}
	b.Skipped = append(b.Skipped, skipped)
}

// noteGap is skip for pods that count as not checked.
func (b *builder) noteGap(object *manifest.Object, reason string, gap finding.Gap) {
	b.skip(object, reason)
	skipped := &b.Skipped[len(b.Skipped)-1]
	skipped.Gap = gap
	if object.Origin != nil {
		skipped.Location, _ = object.Origin.Locate(source.Field{"kind"})
	}
}

// wholeCluster is the key of an assumption that is about no one object.
var wholeCluster finding.Object

// noteAssumption keeps each assumption about an object, and the first about the cluster. An empty one is none.
func (b *builder) noteAssumption(about finding.Object, assumption string) {
	earlier := b.Assumptions[about]
	switch {
	case strings.Contains(earlier, assumption):
	case earlier == "":
		b.Assumptions[about] = assumption
	case about != wholeCluster:
		b.Assumptions[about] = earlier + ", and that " + assumption
	}
}
