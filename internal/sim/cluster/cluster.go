// Package cluster is the typed model of one unit on one inventory. A Cluster is not changed once it is built.
//
// This package has the parts that refer to each other: workloads, their pods and budgets, nodes and their
// pools, and the pods that already exist (the files that start with existing). build.go lists the steps that
// make them. What can be worked out from plain inputs is in the packages below, none of which imports this one:
//
//   - admission, storage, devices, pools and queues each do one step.
//   - priorities and quotas hold the objects that admission consults.
//   - resources, selectors, podspec and provenance are the vocabulary of all the others.
package cluster

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/cluster/pools"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
)

// Cluster is a unit together with what it is deployed onto.
type Cluster struct {
	Unit string
	kube.Release
	// Objects are the unit's own, which findings may be about.
	Objects []*manifest.Object
	// FieldErrors holds what the API server refuses or drops in Objects.
	FieldErrors map[*manifest.Object][]manifest.FieldError
	// Incomplete is set when the unit deploys more than could be read, so
	// that the absence of a pod proves nothing.
	Incomplete bool

	// Workloads are the unit's, in the order in which they arrive.
	Workloads       []*Workload
	Budgets         []*Budget
	PriorityClasses *priorities.Classes
	// QuotaLimits are the limits of every ResourceQuota.
	QuotaLimits []*quotas.Limit
	// QuotaRaise is by how much a change raises each of them. It is far below 0 for one that the base lacks.
	QuotaRaise QuotaUse
	// ReplicaSets counts, for each of them that limits ReplicaSets, those that the inventory shows.
	ReplicaSets QuotaUse
	// Claimed is what the declared claims take from them, and ClaimedAlready what those that exist do.
	Claimed, ClaimedAlready QuotaUse
	Storage                 Storage
	Devices                 *devices.Supply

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
	// WaitingPods have no node and are not simulated, but count against quotas.
	WaitingPods []*Pod

	// Skipped lists what the model leaves out.
	Skipped []finding.Skipped
	// Assumptions are what the model takes for granted about an object or, under the zero
	// key, about the cluster. Each reads on from "assumed that".
	Assumptions map[finding.Object]string
	// PoolAssumptions are those about the nodes.
	PoolAssumptions []pools.Assumption

	admission admission.Config
	index     labelIndex
}

// Options are the settings that the model depends on.
type Options struct {
	Version kube.Version
	// Gates are feature gates, which override those that the inventory states.
	Gates map[string]bool
	// Tiers, if there are any, name every PriorityClass that the team allows.
	Tiers    []policy.Tier
	Sidecars []policy.Sidecar
	// Lenient takes each of Assumptions in the way that does least harm.
	Lenient bool
	// Doubts does so for some kinds of PoolAssumptions.
	Doubts pools.Doubts
}

// New builds the model. The inventory may be nil.
func New(unit *manifest.Unit, inventory *manifest.Inventory, options Options) *Cluster {
	return build(unit, inventory, options, nil)
}

// Rejects reports whether the API server refuses the object outright.
func (c *Cluster) Rejects(object *manifest.Object) bool {
	return slices.ContainsFunc(c.FieldErrors[object], rejectsObject)
}

func rejectsObject(fault manifest.FieldError) bool { return !fault.Tolerated && !fault.PodsOnly }

// Accepted lists the workloads whose manifests the API server takes, and that
// have pods. Advice on any other would be about fields that may be missing.
func (c *Cluster) Accepted() []*Workload {
	return lists.Filter(c.Workloads, func(w *Workload) bool {
		refusal := w.Refusal()
		isValid := refusal == nil || refusal.Cause != admission.InvalidObject
		return isValid && (w.MostReplicas() != 0 || w.Sample != "")
	})
}

// WithWorkloads returns the cluster with other workloads, or another order of arrival.
func (c *Cluster) WithWorkloads(workloads []*Workload) *Cluster {
	changed := *c
	changed.Workloads = workloads
	return &changed
}

// WithNodes returns the cluster with more nodes, and with no autoscaler.
func (c *Cluster) WithNodes(added []*Node) *Cluster {
	changed := *c
	changed.Nodes = slices.Concat(c.Nodes, added)
	changed.Pools = nil
	sortNodes(changed.Nodes)
	return &changed
}

// CompareRefs orders objects by namespace, kind and name.
func CompareRefs(a, b finding.Object) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// refTo makes a reference that has no API group. Owners and scale targets are matched without one.
func refTo(kind, namespace, name string) finding.Object {
	return finding.Object{Kind: kind, Namespace: namespace, Name: name}
}

func withoutGroup(ref finding.Object) finding.Object { return refTo(ref.Kind, ref.Namespace, ref.Name) }
