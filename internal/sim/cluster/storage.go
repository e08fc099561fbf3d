package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

// Storage finds the claims of a workload's pods.
type Storage struct {
	// DefaultClasses are those that may be the default StorageClass. The first is taken.
	DefaultClasses []*manifest.Object

	index *storage.Index
}

// Mounts lists the claims of one pod. The ordinal tells a StatefulSet's pods
// apart, and any pod's ephemeral volumes from another's.
func (s Storage) Mounts(w *Workload, pod *Pod, ordinal int) []storage.Mount {
	return s.index.Mounts(&storage.Pod{
		Namespace:      pod.Namespace,
		Workload:       w.Ref.Name,
		StatefulSet:    w.StatefulSetName(),
		Ordinal:        ordinal,
		Volumes:        pod.Spec.Volumes,
		ClaimTemplates: w.ClaimTemplates,
		OfOperator:     w.Set != nil,
		HasRun:         w.hasRun(),
		Fields:         &w.Fields,
	})
}

// hasRun reports whether the inventory has one of the workload's pods on a node.
func (w *Workload) hasRun() bool {
	isBound := func(pod *ExistingPod) bool { return !pod.IsUnscheduled() }
	return w.InheritedPods > 0 || slices.ContainsFunc(w.ExistingPods, isBound)
}

func (b *builder) readStorage() {
	var classes []*manifest.Object
	var visible []provenance.Object
	for object := range visibleOfType[*storagev1.StorageClass](b) {
		classes = append(classes, object.Object)
		visible = append(visible, object)
	}
	b.Storage.DefaultClasses = storage.DefaultClasses(visible, b.inventory.NonPods())
	defaultClass := ""
	if defaults := b.Storage.DefaultClasses; len(defaults) > 0 {
		defaultClass = defaults[0].Ref.Name
	}
	var volumes, volumesOfOtherUnits []*manifest.Object
	for object := range visibleOfType[*corev1.PersistentVolume](b) {
		if object.Provenance == provenance.InOtherUnit {
			volumesOfOtherUnits = append(volumesOfOtherUnits, object.Object)
		} else if b.checkUsable(object.Object) {
			volumes = append(volumes, object.Object)
		}
	}
	b.Storage.index = storage.New(storage.Input{
		Classes:             classes,
		DefaultClass:        defaultClass,
		VolumesOfOtherUnits: volumesOfOtherUnits,
		Volumes:             volumes,
		Claims:              usableOfType[*corev1.PersistentVolumeClaim](b),
		Drivers:             usableOfType[*storagev1.CSIDriver](b),
		Capacities:          usableOfType[*storagev1.CSIStorageCapacity](b),
		Existing:            b.inventory.NonPods(),
		Nodes:               b.declaredNodes(),
		MayBeMade:           func(class string) bool { return b.mayBeMade(finding.Object{Name: class}) },
		Live:                b.Live,
	})
}

// noteUnknownClaims says which volumes and devices are left out.
func (b *builder) noteUnknownClaims() {
	for _, w := range lists.Filter(b.Workloads, (*Workload).Simulated) {
		for _, mount := range b.Storage.Mounts(w, w.Pod, w.Ordinal(0)) {
			if mount.Unknown != "" {
				b.skip(w.Object, "its volume is not simulated: "+mount.Unknown)
			}
		}
		b.noteUnknownDevices(w)
	}
}
