//go:build differential

package generate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
)

const gpu corev1.ResourceName = "example.com/gpu"

// mixedStorage combines several claims per pod, a default StorageClass, claims with selectors,
// static volumes beside a provisioner, and claims that bind without waiting for a pod.
func (b *builder) mixedStorage() string {
	b.addNodes(3, 4)
	b.scatterExistingPods()
	class := b.addStorageClass(pick(b, volume.NotSupportedProvisioner, volume.NotSupportedProvisioner, diskDriver))
	class.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	immediate := class.Provisioner != diskDriver && b.chance(30)
	if immediate {
		class.VolumeBindingMode = new(storagev1.VolumeBindingImmediate)
	}
	for i, size := range some(b, b.between(4, 7), 6, 8, 11, 14, 18, 22, 30, 40) {
		disk := newVolume(fmt.Sprint("disk-", i+1), size, b.anyNode(), b.chance(30))
		disk.Labels = map[string]string{diskKey: pick(b, "ssd", "ssd", "hdd")}
		b.manifests = append(b.manifests, disk)
	}
	for i, app := range b.appNames(1, 2) {
		t := b.templateBetween(app, 600, 1800)
		t.Spec.PriorityClassName = b.priorityClass(i * pick(b, 0, 100))
		claims := some(b, b.between(1, 2), b.anyClaim("data"), b.anyClaim("logs"))
		if b.chance(70) {
			b.addStatefulSet(t, b.between(1, 3)).VolumeClaimTemplates = claims
			continue
		}
		for _, claim := range claims {
			claim.Name = app + "-" + claim.Name
			b.manifests = append(b.manifests, &claim)
			mount(&t.Spec, claim.Name)
		}
		b.addDeployment(t, 1)
	}
	return pick(b, "apply", b.anyDrain(), b.anyOutage())
}

func (b *builder) anyClaim(name string) corev1.PersistentVolumeClaim {
	claim := newClaim(name, pick(b, 5, 7, 10, 15))
	if b.chance(40) {
		claim.Spec.StorageClassName = nil
	}
	if b.chance(15) {
		claim.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{diskKey: "ssd"}}
	}
	return *claim
}

// entangled lets a workload wait for one that arrives later, or stand in its way.
func (b *builder) entangled() string {
	b.addNodes(3, 5)
	if b.chance(30) {
		delete(b.nodes[len(b.nodes)-1].Labels, zoneKey)
	}
	b.scatterExistingPods()
	apps := b.appNames(3, 3)
	for _, app := range apps {
		t := b.templateBetween(app, 300, 1200)
		t.Spec.PriorityClassName = b.priorityClass(pick(b, 0, 0, 0, 100))
		for range b.between(0, 2) {
			b.relate(t, pick(b, apps...))
		}
		b.addReplicated(t, b.between(1, 3))
	}
	if b.chance(40) {
		b.addBudget(apps[:2]...)
	}
	first := b.nodes[0]
	return pick(b, "apply", b.anyDrain(), b.anyDrain(), "fail-node="+first.Name, "remove-zone="+first.Labels[zoneKey])
}

func (b *builder) mixed() string {
	b.addNodes(3, 5)
	b.restrictSomeNodes()
	for _, node := range some(b, 2, b.nodes...) {
		node.Status.Allocatable[gpu] = quantity(b.between(1, 2), "")
	}
	b.scatterExistingPods()
	apps := b.appNames(2, 3)
	if b.chance(35) {
		set := b.addDaemonSet(b.templateBetween("logs", 100, 600))
		set.UpdateStrategy = b.anyDaemonSetStrategy()
	}
	for _, app := range apps {
		t := b.templateBetween(app, 400, 1300)
		b.addConstraints(t, 0, 1)
		b.addPreferences(t, 1)
		priority := pick(b, 0, 0, -10, 100)
		policy := pick(b, corev1.PreemptLowerPriority, corev1.PreemptNever)
		t.Spec.PriorityClassName = b.priorityClassWith(priority, policy)
		addFeature := pick(b, b.wantGPU, b.tolerateUnreachable, b.setOnlyLimits, b.tolerateTaint)
		addFeature(t)
		kind := b.addReplicated(t, b.between(1, 3))
		if b.chance(50) {
			b.addAutoscaler(kind, app, b.between(1, 2), b.between(3, 5))
		}
	}
	for _, budgeted := range some(b, b.between(0, 2), apps[:1], apps[1:], []string{apps[0], "logs"}) {
		b.addBudget(budgeted...)
	}
	if b.chance(20) {
		b.addQuota(b.between(5, 9), 800)
	}
	scenario := pick(b, "rollout", "hpa-max", b.anyDrain(), b.anyOutage())
	b.racy = scenario == "rollout"
	return scenario
}

func (b *builder) wantGPU(t *template) {
	t.Spec.Containers[0].Resources.Limits = corev1.ResourceList{gpu: quantity(1, "")}
}

func (b *builder) setOnlyLimits(t *template) {
	resources := &t.Spec.Containers[0].Resources
	resources.Limits = resources.Requests
	resources.Requests = nil
}

// tolerateUnreachable keeps the pod on an unreachable node, for a while or for ever.
func (b *builder) tolerateUnreachable(t *template) {
	t.Spec.Tolerations = []corev1.Toleration{{
		Key:               corev1.TaintNodeUnreachable,
		Operator:          corev1.TolerationOpExists,
		Effect:            corev1.TaintEffectNoExecute,
		TolerationSeconds: pick(b, nil, new(int64(30))),
	}}
}
