//go:build differential

package generate

import (
	"fmt"

	storagev1 "k8s.io/api/storage/v1"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/component-helpers/storage/volume"
)

func (b *builder) addQuotaOf(name corev1.ResourceName, hard resource.Quantity) {
	quota := &corev1.ResourceQuota{ObjectMeta: named("team")}
	quota.Spec.Hard = corev1.ResourceList{name: hard}
	b.manifests = append(b.manifests, quota)
}

func (b *builder) gatedBesideOthers() string {
	b.addNodes(3, 4)
	gated := b.templateBetween("batch", 500, 2500)
	gated.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/admission"}}
	b.addReplicated(gated, b.between(1, 3))
	b.addReplicated(b.templateBetween("web", 500, 1500), b.between(2, 4))
	if b.chance(50) {
		b.addQuota(b.between(3, 6), 1000)
	}
	if b.chance(60) {
		b.addBudget("batch", "web")
	}
	return pick(b, "apply", b.anyDrain(), b.anyDrain(), b.anyOutage())
}

func (b *builder) immediateVolumes() string {
	b.addNodes(3, 4)
	class := b.addStorageClass(volume.NotSupportedProvisioner)
	class.VolumeBindingMode = new(storagev1.VolumeBindingImmediate)
	b.inventory, b.manifests = append(b.inventory, class), nil
	apps := b.appNames(2, 3)
	// The sizes differ, because the controller picks among equal volumes by chance.
	for i, size := range some(b, b.between(2, 4), 6, 8, 11, 14, 18, 22) {
		disk := newVolume(fmt.Sprint("disk-", i+1), size, b.anyNode(), true)
		if b.chance(25) {
			disk.Spec.ClaimRef = &corev1.ObjectReference{Namespace: "default", Name: pick(b, apps...), UID: "deleted"}
			disk.Status.Phase = corev1.VolumeReleased
		}
		b.inventory = append(b.inventory, disk)
	}
	for _, app := range apps {
		b.manifests = append(b.manifests, newClaim(app, pick(b, 5, 5, 10, 20)))
		t := b.templateBetween(app, 300, 1300)
		if b.chance(40) {
			t.Spec.NodeSelector = map[string]string{zoneKey: b.anyZone()}
		}
		mount(&t.Spec, app)
		b.addDeployment(t, 1)
	}
	return pick(b, "apply", "apply", b.anyDrain())
}

func (b *builder) meteredStorage() string {
	b.addNodes(3, 4)
	b.addStorageClass(diskDriver)
	if b.chance(50) {
		b.addCapacities()
	} else {
		b.addStorageQuota()
	}
	b.addConsumers()
	return pick(b, "apply", "apply", b.anyDrain())
}

func (b *builder) addStorageQuota() {
	if b.chance(50) {
		b.addQuotaOf(corev1.ResourceRequestsStorage, quantity(b.between(10, 50), "Gi"))
	} else {
		b.addQuotaOf(storageClass+".storageclass.storage.k8s.io/persistentvolumeclaims", quantity(b.between(1, 4), ""))
	}
}

func (b *builder) addCapacities() {
	driver := &storagev1.CSIDriver{ObjectMeta: named(diskDriver)}
	driver.Spec.StorageCapacity = new(true)
	b.inventory = append(b.inventory, driver)
	for _, node := range b.nodes {
		b.inventory = append(b.inventory, &storagev1.CSIStorageCapacity{
			ObjectMeta:       named(node.Name),
			StorageClassName: storageClass,
			NodeTopology:     &metav1.LabelSelector{MatchLabels: map[string]string{hostKey: node.Name}},
			Capacity:         new(quantity(pick(b, 4, 8, 15, 30), "Gi")),
		})
	}
}
