package cluster

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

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
		Fields:         &w.Fields,
	})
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
	b.Storage.index = storage.New(storage.Input{
		Classes:      classes,
		DefaultClass: defaultClass,
		Volumes:      usableOfType[*corev1.PersistentVolume](b),
		Claims:       usableOfType[*corev1.PersistentVolumeClaim](b),
		Nodes:        b.declaredNodes(),
		Live:         b.Live,
	})
	for _, w := range b.Workloads {
		if b.HasInventory && w.Simulated() {
			b.noteUnknownVolumes(w)
		}
	}
}

func (b *builder) noteUnknownVolumes(w *Workload) {
	for _, mount := range b.Storage.Mounts(w, w.Pod, w.FirstOrdinal) {
		if mount.Unknown != "" {
			b.skip(w.Object, "its volume is not simulated: "+mount.Unknown)
		}
	}
}
