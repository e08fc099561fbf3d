package storage

import (
	"cmp"
	"fmt"
	"slices"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Capacity is where a provisioner has published enough storage for a claim. As in the scheduler, a volume that is
// made takes nothing from it, since it is for the driver to publish what is left.
type Capacity struct {
	// Largest is the size of the largest volume that can be made anywhere.
	Largest int64

	enough []labels.Selector
}

// SufficesOn reports whether the volume can be made for a node. A nil Capacity sets no limit.
func (c *Capacity) SufficesOn(node *corev1.Node) bool {
	selects := func(topology labels.Selector) bool { return topology.Matches(labels.Set(node.Labels)) }
	return c == nil || slices.ContainsFunc(c.enough, selects)
}

// publishedCapacity is one CSIStorageCapacity.
type publishedCapacity struct {
	topology labels.Selector
	largest  int64
}

func (x *Index) addCapacities(drivers, capacities []*manifest.Object) {
	for _, object := range drivers {
		x.tracksCapacity[object.Ref.Name] = ptr.Deref(object.Value.(*storagev1.CSIDriver).Spec.StorageCapacity, false)
	}
	for _, object := range capacities {
		declared := object.Value.(*storagev1.CSIStorageCapacity)
		published := publishedCapacity{topology: selectors.Compile(declared.NodeTopology)}
		if size := cmp.Or(declared.MaximumVolumeSize, declared.Capacity); size != nil {
			published.largest = resources.ValueOf(corev1.ResourceStorage, *size)
		}
		x.capacities[declared.StorageClassName] = append(x.capacities[declared.StorageClassName], published)
	}
}

// applyCapacity is for a claim whose provisioner waits for the pod.
func (x *Index) applyCapacity(claim *PersistentVolumeClaim) {
	if !x.tracksCapacity[claim.class.Provisioner] || claim.Bytes == 0 {
		return
	}
	if len(x.capacities[claim.className]) == 0 {
		claim.Unknown = fmt.Sprintf("the inventory has no CSIStorageCapacity of StorageClass %q", claim.className)
		return
	}
	claim.Capacity = &Capacity{}
	for _, published := range x.capacities[claim.className] {
		claim.Capacity.Largest = max(claim.Capacity.Largest, published.largest)
		if published.largest >= claim.Bytes {
			claim.Capacity.enough = append(claim.Capacity.enough, published.topology)
		}
	}
}
