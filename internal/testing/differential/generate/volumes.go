//go:build differential

package generate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"
)

const (
	storageClass = "disks"
	diskDriver   = "disk.example.com"
)

func (b *builder) addStorageClass(provisioner string) *storagev1.StorageClass {
	class := &storagev1.StorageClass{
		ObjectMeta:        named(storageClass),
		Provisioner:       provisioner,
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
	b.manifests = append(b.manifests, class)
	return class
}

// newVolume is local to the node, or else confined to its zone.
func newVolume(name string, gibibytes int, node *corev1.Node, local bool) *corev1.PersistentVolume {
	key := zoneKey
	source := corev1.PersistentVolumeSource{
		CSI: &corev1.CSIPersistentVolumeSource{Driver: diskDriver, VolumeHandle: name},
	}
	if local {
		key = hostKey
		source = corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/mnt/" + name}}
	}
	return &corev1.PersistentVolume{ObjectMeta: named(name), Spec: corev1.PersistentVolumeSpec{
		Capacity:               corev1.ResourceList{corev1.ResourceStorage: quantity(gibibytes, "Gi")},
		AccessModes:            []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		StorageClassName:       storageClass,
		PersistentVolumeSource: source,
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{nodeTerm(key, corev1.NodeSelectorOpIn, node.Labels[key])},
		}},
	}}
}

func newClaim(name string, gibibytes int) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: named(name), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		StorageClassName: new(storageClass),
		Resources: corev1.VolumeResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceStorage: quantity(gibibytes, "Gi")},
		},
	}}
}

func mount(spec *corev1.PodSpec, claim string) {
	spec.Volumes = append(spec.Volumes, corev1.Volume{Name: claim, VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim},
	}})
}

// addBoundClaim adds a claim that names its volume, which is on the node or in its zone.
func (b *builder) addBoundClaim(name string, node *corev1.Node, mode corev1.PersistentVolumeAccessMode) {
	disk := newVolume("disk-"+name, 10, node, b.chance(35))
	claim := newClaim(name, 10)
	if disk.Spec.Local == nil && b.chance(25) {
		// A zone label is the older way to say where a volume is.
		disk.Labels = map[string]string{zoneKey: node.Labels[zoneKey]}
		disk.Spec.NodeAffinity = nil
	}
	disk.Spec.AccessModes[0] = mode
	claim.Spec.AccessModes[0] = mode
	claim.Spec.VolumeName = disk.Name
	if b.chance(50) {
		b.inventory = append(b.inventory, disk, claim)
	} else {
		b.manifests = append(b.manifests, disk, claim)
	}
}

func (b *builder) boundVolumes() string {
	b.addNodes(3, 6)
	b.restrictSomeNodes()
	b.scatterExistingPods()
	b.addStorageClass(volume.NotSupportedProvisioner)
	for _, app := range b.appNames(1, 2) {
		t := b.templateBetween(app, 400, 1500)
		b.addConstraints(t, 0, 1)
		replicas := b.between(1, 3)
		if b.chance(35) {
			b.addStatefulSet(t, replicas).VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*newClaim("data", 10)}
			for ordinal := range replicas {
				b.addBoundClaim(fmt.Sprintf("data-%s-%d", app, ordinal), b.anyNode(), corev1.ReadWriteOnce)
			}
			continue
		}
		for _, use := range some(b, pick(b, 1, 1, 1, 2), "data", "logs") {
			b.addBoundClaim(app+"-"+use, b.anyNode(), corev1.ReadWriteOnce)
			mount(&t.Spec, app+"-"+use)
		}
		b.addDeployment(t, replicas)
	}
	return pick(b, "apply", b.anyDrain(), b.anyOutage())
}

// addConsumers adds workloads whose claims bind when their first pod is scheduled.
func (b *builder) addConsumers() {
	for _, app := range b.appNames(1, 2) {
		t := b.templateBetween(app, 300, 1300)
		b.addConstraints(t, 0, 1)
		claim := newClaim("data", pick(b, 5, 10, 10, 20))
		if b.chance(25) {
			claim.Name = app + "-data"
			b.manifests = append(b.manifests, claim)
			mount(&t.Spec, claim.Name)
			b.addDeployment(t, 1)
			continue
		}
		b.addStatefulSet(t, b.between(2, 3)).VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*claim}
		if b.chance(30) {
			b.addBudget(app)
		}
	}
}

func (b *builder) staticVolumes() string {
	b.addNodes(3, 5)
	b.scatterExistingPods()
	b.addStorageClass(volume.NotSupportedProvisioner)
	local := b.chance(60)
	// The sizes differ, because the scheduler picks among equal volumes by chance.
	for i, size := range some(b, b.between(2, 6), 6, 8, 11, 14, 18, 22, 30, 40) {
		b.manifests = append(b.manifests, newVolume(fmt.Sprint("disk-", i+1), size, b.anyNode(), local))
	}
	b.addConsumers()
	return pick(b, "apply", "rollout", b.anyDrain(), b.anyDrain(), b.anyOutage(), b.anyOutage())
}

func (b *builder) provisionedVolumes() string {
	b.addNodes(3, 5)
	b.scatterExistingPods()
	class := b.addStorageClass(diskDriver)
	if b.chance(60) {
		class.AllowedTopologies = []corev1.TopologySelectorTerm{
			{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{
				{Key: zoneKey, Values: some(b, b.between(1, 2), "a", "b", "c")},
			}},
		}
	}
	b.addConsumers()
	return pick(b, "apply", b.anyDrain(), b.anyDrain(), b.anyOutage(), b.anyOutage())
}

func (b *builder) singleWriter() string {
	b.addNodes(3, 5)
	b.scatterExistingPods()
	b.addStorageClass(volume.NotSupportedProvisioner)
	home := b.anyNode()
	b.addBoundClaim("ledger", home, corev1.ReadWriteOncePod)
	if b.chance(25) {
		holder := b.addExistingPod(home, 200, pick(b, 0, 500))
		mount(&holder.Spec, "ledger")
	}
	for i, app := range b.appNames(1, 2) {
		t := b.templateBetween(app, 200, 900)
		t.Spec.PriorityClassName = b.priorityClass(i * pick(b, 0, 100))
		mount(&t.Spec, "ledger")
		b.addDeployment(t, pick(b, 1, 1, 2)).Strategy = b.anyDeploymentStrategy()
	}
	return pick(b, "apply", "rollout", "rollout", "drain="+home.Name, "fail-node="+home.Name, "remove-node="+home.Name)
}
