package cluster

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/validate"
)

// Change is the step from a base to the unit.
type Change struct {
	// Before are the base's workloads, in the order in which they arrived.
	Before []*Workload
	// Removed are those among them that the unit lacks.
	Removed []*Workload
	// Deleted holds the objects that the base has, and the unit cannot see.
	Deleted map[finding.Object]bool
	// Refused are the updates that the API server turns down.
	Refused []validate.Immutable
	// Undecided are the updates of which that is not known.
	Undecided []UndecidedUpdate
	// Readmitted has the pod that a workload of the base makes from its old template once the
	// change is applied, if admission then gives it another priority or other requests.
	Readmitted map[*Workload]*Pod

	// stored holds the objects of the base that the API server has taken.
	stored      map[finding.Object]*manifest.Object
	quotaLimits []*quotas.Limit
}

// UndecidedUpdate is an update that the API server may refuse.
type UndecidedUpdate struct {
	Object *manifest.Object
	Reason string
}

// NewChange builds the model of a unit that is applied where a base runs. An
// object whose update is refused stays as it was.
func NewChange(base, unit *manifest.Unit, inventory *manifest.Inventory, options Options) *Cluster {
	before := New(base, inventory, options)
	stored := map[finding.Object]*manifest.Object{}
	for _, object := range before.Objects {
		if !before.Rejects(object) {
			stored[object.Ref] = object
		}
	}
	change := &Change{
		Before:      before.Workloads,
		Readmitted:  map[*Workload]*Pod{},
		stored:      stored,
		quotaLimits: before.QuotaLimits,
	}
	change.Deleted = deletedRefs(base, unit)
	applied := *unit
	applied.Objects = slices.Clone(unit.Objects)
	around := surroundingsOf(base, unit, inventory)
	around.Release = before.Release
	for i, object := range applied.Objects {
		old := stored[object.Ref]
		if old == nil || manifest.Same(old, object) {
			continue
		}
		around.IsUnmounted = before.isUnmounted(old, around.Existing)
		verdict := validate.Update(old, object, around)
		change.note(object, verdict)
		if len(verdict.Refused) > 0 || validate.IsLeftAlone(object) || isInvalid(object, before.Release) {
			kept := *old
			kept.Origin = object.Origin
			applied.Objects[i] = &kept
		}
	}
	return build(&applied, inventory, options, change)
}

func deletedRefs(base, unit *manifest.Unit) map[finding.Object]bool {
	// What an incomplete unit lacks may only have failed to load.
	if unit.Incomplete {
		return nil
	}
	deleted := map[finding.Object]bool{}
	for _, object := range slices.Concat(base.Objects, base.Shared) {
		deleted[object.Ref] = true
	}
	for _, object := range slices.Concat(unit.Objects, unit.Shared) {
		delete(deleted, object.Ref)
	}
	return deleted
}

func (c *Change) note(object *manifest.Object, verdict validate.Verdict) {
	c.Refused = append(c.Refused, verdict.Refused...)
	if len(verdict.Refused) > 0 {
		return
	}
	for _, reason := range verdict.Unchecked {
		c.Undecided = append(c.Undecided, UndecidedUpdate{Object: object, Reason: reason})
	}
}

func surroundingsOf(base, unit *manifest.Unit, inventory *manifest.Inventory) validate.Surroundings {
	surroundings := validate.Surroundings{Declared: slices.Concat(base.Objects, base.Shared, unit.Objects, unit.Shared)}
	surroundings.Applied = unit.Objects
	if inventory != nil {
		surroundings.Existing = inventory.Objects
	}
	return surroundings
}

// isUnmounted reports whether an object is a claim that none of the pods of the unit and the inventory mounts.
// A unit that has no workloads is likely to hold the claims of another.
func (c *Cluster) isUnmounted(claim *manifest.Object, existing []*manifest.Object) bool {
	_, isClaim := claim.Value.(*corev1.PersistentVolumeClaim)
	if !isClaim || !c.HasInventory || c.Incomplete || len(c.Workloads) == 0 {
		return false
	}
	isOfClaim := func(volume corev1.Volume) bool {
		return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == claim.Ref.Name
	}
	mayMount := func(w *Workload) bool {
		mayBeFromTemplate := len(w.ClaimTemplates) > 0 && strings.Contains(claim.Ref.Name, w.StatefulSetName())
		isNamed := w.Template != nil && slices.ContainsFunc(w.Template.Spec.Volumes, isOfClaim)
		return w.Ref.Namespace == claim.Ref.Namespace && (isNamed || mayBeFromTemplate || w.Partial)
	}
	mounts := func(object *manifest.Object) bool {
		pod, isPod := object.Value.(*corev1.Pod)
		return isPod && object.Ref.Namespace == claim.Ref.Namespace && slices.ContainsFunc(pod.Spec.Volumes, isOfClaim)
	}
	return !slices.ContainsFunc(c.Workloads, mayMount) && !slices.ContainsFunc(existing, mounts)
}

func isInvalid(object *manifest.Object, release kube.Release) bool {
	faults := slices.Concat(object.Faults, validate.Object(object, release))
	return slices.ContainsFunc(faults, rejectsObject)
}

// linkChange ties each workload to what it was in the base.
func (b *builder) linkChange(change *Change) {
	b.Change = change
	current := map[ID]*Workload{}
	for _, w := range b.Workloads {
		current[w.ID()] = w
	}
	for _, old := range change.Before {
		b.carryOver(old)
		if w := current[old.ID()]; w != nil {
			w.succeed(old, b.Release)
			b.readmit(w)
		} else {
			change.Removed = append(change.Removed, old)
		}
	}
}

// carryOver puts a workload of the base under the unit's quotas and budgets, which replace the base's.
func (b *builder) carryOver(old *Workload) {
	old.Pod.Charges = b.admission.Charges(&old.Pod.Admitted)
	old.Budgets = nil
	b.noteOrdinals(old.Pod)
	// The pods in the inventory show what the autoscaler has made of it.
	if old.Autoscaler != nil && old.InheritedPods > 0 {
		old.Replicas = old.Autoscaler.clamp(old.InheritedPods)
	}
}

// readmit notes what a changed default class or LimitRange does to the pods that an old ReplicaSet replaces.
func (b *builder) readmit(w *Workload) {
	old := w.Before
	if !w.Restarts || !old.Simulated() {
		return
	}
	again := *old
	b.admit(&again)
	isAlike := again.Pod.Priority == old.Pod.Priority && reflect.DeepEqual(again.Pod.Requests, old.Pod.Requests)
	if again.Simulated() && !isAlike {
		b.Change.Readmitted[old] = again.Pod
	}
}

// succeed works out what applying w does to the workload that it was.
func (w *Workload) succeed(old *Workload, release kube.Release) {
	w.Before = old
	// An operator's template may come from another object, and so may change although the resource does not.
	mayDiffer := w.Set != nil || !manifest.Same(old.Object, w.Object)
	if mayDiffer {
		stored := validate.KeptOf(old.Template, release)
		w.Restarts = !validate.SameTemplate(stored, validate.KeptOf(w.Template, release))
	}
	switch {
	case w.Autoscaler != nil:
		w.Replicas = w.Autoscaler.clamp(old.Replicas)
	case old.Autoscaler != nil && w.leavesReplicasOf(old):
		w.Replicas = old.Replicas
	}
}

// leavesReplicasOf reports whether applying w leaves the replica count as it is,
// as an apply does with a field that neither the old nor the new manifest has.
func (w *Workload) leavesReplicasOf(old *Workload) bool {
	if !w.Controller.Scales() || w.Paused || old.Paused {
		return false
	}
	isHeldByPausedAutoscaler := w.Replicas != w.DeclaredReplicas
	return !isHeldByPausedAutoscaler && !w.StatesReplicas() && !old.StatesReplicas()
}

// BaseWorkloads lists the base's workloads, if there is a base.
func (c *Cluster) BaseWorkloads() []*Workload {
	if c.Change == nil {
		return nil
	}
	return c.Change.Before
}

func (c *Cluster) removedWorkloads() []*Workload {
	if c.Change == nil {
		return nil
	}
	return c.Change.Removed
}
