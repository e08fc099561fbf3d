// Package cluster is the typed model of one unit on one inventory: workloads
// as admission leaves them, nodes, budgets, priorities, quotas and storage.
// A Cluster is not changed once it is built.
package cluster

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Cluster is a unit together with what it is deployed onto.
type Cluster struct {
	Unit string
	kube.Release
	// Objects are the unit's own, which findings may be about.
	Objects []*manifest.Object
	// Faults holds what the API server refuses or drops in Objects.
	Faults map[*manifest.Object][]manifest.Fault
	// Incomplete is set when the unit deploys more than could be read, so
	// that the absence of a pod proves nothing.
	Incomplete bool

	// Workloads are the unit's, in the order in which they arrive.
	Workloads       []*Workload
	Budgets         []*Budget
	PriorityClasses *PriorityClasses
	// QuotaLimits are the bounds of every ResourceQuota.
	QuotaLimits []*QuotaLimit
	Storage     *Storage

	// Change is nil unless the unit is applied over a base.
	Change *Change

	HasInventory bool
	// Live is set when the unit is what runs in the inventory.
	Live     bool
	Provider kube.Provider
	// Nodes are sorted by name.
	Nodes []*Node
	Pools []*Pool
	// ExistingWorkloads own the inventory's pods that the unit does not replace.
	ExistingWorkloads []*Workload
	TransientPods     []TransientPod

	// Skipped lists what the model leaves out.
	Skipped []finding.Skipped
	// Assumptions are what the model takes for granted about an object or, under the zero
	// key, about the cluster. Each reads on from "assumed that".
	Assumptions map[finding.Object]string

	options   Options
	profiles  []*manifest.Profile
	scheduler *manifest.Object
	lenders   map[*manifest.Object]*manifest.Object
	// fargate holds the namespaces known to run on Fargate, and "" for all. It is nil without such nodes.
	fargate        map[string]bool
	namespaceNotes map[string]map[string]string
	namespaces     map[string]labels.Set
	services       selectorIndex[labels.Set]
	budgets        selectorIndex[*Budget]
	budgetOf       map[*manifest.Object]*Budget
	limitRanges    map[string][]*manifest.Object
	runtimes       map[string]*manifest.Object
	listsRuntime   bool
	quotas         map[string][]*quota
	// namesOrdinals is set when a selector tells the pods of one revision apart.
	namesOrdinals bool
	population    func() *population
	successors    *successors
}

// Options are the settings that the model depends on.
type Options struct {
	Version kube.Version
	// Gates are feature gates, over those that the inventory states.
	Gates map[string]bool
	// Tiers, if there are any, name every class that the team allows.
	Tiers    []policy.Tier
	Sidecars []policy.Sidecar
	// Lenient takes each of Assumptions in the way that does least harm.
	Lenient bool
}

// assumes records an assumption, and reports whether the model is to go by it.
func (c *Cluster) assumes(about finding.Object, assumption string) bool {
	c.Assumptions[about] = cmp.Or(c.Assumptions[about], assumption)
	return !c.options.Lenient
}

// New builds the model. The state is nil without an inventory.
func New(unit *manifest.Unit, state *manifest.Inventory, options Options) *Cluster {
	return build(unit, state, options, nil)
}

func build(unit *manifest.Unit, state *manifest.Inventory, options Options, change *Change) *Cluster {
	c := &Cluster{
		Change:       change,
		options:      options,
		Assumptions:  map[finding.Object]string{},
		Unit:         unit.Name(),
		Release:      kube.Release{Version: cmp.Or(options.Version, kube.Default), Gates: map[string]bool{}},
		Faults:       map[*manifest.Object][]manifest.Fault{},
		Incomplete:   unit.Incomplete,
		HasInventory: state != nil,
		Live:         unit.Live,
	}
	if state == nil {
		state = &manifest.Inventory{}
	}
	c.Skipped = slices.Clone(state.Skipped)
	maps.Copy(c.Gates, state.Gates)
	maps.Copy(c.Gates, options.Gates)
	c.readObjects(unit.Objects)
	visible := visibleObjects(c.Objects, state.BesidePods(), unit.Shared)
	c.readNodes(state)
	c.readPlatform(state, visible)
	c.readClasses(visible, state.ListsClasses, options.Tiers)
	c.readSurroundings(visible)
	c.readBudgets(visible, state)
	c.readWorkloads()
	if change != nil {
		c.linkChange()
	}
	c.readStorage(visible)
	c.readResidents(state)
	c.readPools(state, visible)
	if c.Live {
		c.adoptResidents(state)
	}
	c.linkBudgets()
	c.population = sync.OnceValue(func() *population { return newPopulation(c) })
	return c
}

// Provenance says where a visible object is defined.
type Provenance int

// The places that define objects, from the most binding to the least.
const (
	InUnit Provenance = iota
	InInventory
	InOtherUnit
)

type visibleObject struct {
	*manifest.Object
	provenance Provenance
}

// visibleObjects lists each identity once: applying the unit overwrites the
// inventory's copy, which in turn is surer than another unit's.
func visibleObjects(own, existing, shared []*manifest.Object) []visibleObject {
	visible := make([]visibleObject, 0, len(existing))
	seen := make(map[finding.Object]bool, len(existing))
	for provenance, objects := range [][]*manifest.Object{InUnit: own, InInventory: existing, InOtherUnit: shared} {
		for _, object := range objects {
			switch object.Value.(type) {
			case nil, *corev1.Pod, *corev1.Node:
				continue
			}
			if !seen[object.Ref] {
				seen[object.Ref] = true
				visible = append(visible, visibleObject{object, Provenance(provenance)})
			}
		}
	}
	return visible
}
