//go:build differential

package generate

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
)

// updates are the ways to change one object. The API server refuses some and takes the others,
// and only a real run says which.
type updates []func()

func (b *builder) refusedUpdates() string {
	b.addNodes(3, 3)
	b.addDeployment(b.templateBetween("web", 200, 600), 1)
	b.addStorageClass(diskDriver)
	kinds := []func() updates{
		b.updatableJob,
		b.updatablePod,
		b.updatableStatefulSet,
		b.updatableUnboundClaim,
		b.updatableBoundClaim,
		b.updatableVolume,
		b.updatableStorageClass,
		b.updatablePriorityClass,
		b.updatableRuntimeClass,
		b.updatableQuota,
	}
	var chosen updates
	for _, add := range some(b, 4, kinds...) {
		chosen = append(chosen, pick(b, add()...))
	}
	b.saveBase()
	for _, update := range chosen {
		update()
	}
	return "change"
}

func (b *builder) updatableJob() updates {
	job := b.addJob(b.template("migrate", 100), b.between(1, 2))
	return updates{
		func() { *job.Completions++ },
		func() { job.Completions = nil },
		func() { *job.Parallelism++ },
		func() { job.BackoffLimit = new(int32(2)) },
		func() { job.CompletionMode = new(batchv1.IndexedCompletion) },
		func() { job.CompletionMode = new(batchv1.NonIndexedCompletion) },
		func() { job.Template.Spec.NodeSelector = map[string]string{diskKey: b.nodes[0].Labels[diskKey]} },
		func() { mainContainer(&job.Template.Spec).Image = "shop/app:2.0" },
	}
}

func (b *builder) updatablePod() updates {
	pod := &corev1.Pod{ObjectMeta: named("debug"), Spec: b.template("debug", 100).Spec}
	pod.Spec.Tolerations = []corev1.Toleration{{Key: taintKey, Operator: corev1.TolerationOpExists}}
	b.manifests = append(b.manifests, pod)
	return updates{
		func() { pod.Labels = appLabel("debug") },
		func() { pod.Spec.Tolerations = nil },
		func() { pod.Spec.Tolerations[0].Key = "other" },
		func() { pod.Spec.ActiveDeadlineSeconds = new(int64(3600)) },
		func() { mainContainer(&pod.Spec).Image = "shop/app:2.0" },
		func() { mainContainer(&pod.Spec).Args = []string{"--verbose"} },
		func() { mainContainer(&pod.Spec).Resources.Requests[corev1.ResourceCPU] = quantity(200, "m") },
	}
}

func (b *builder) updatableStatefulSet() updates {
	set := b.addStatefulSet(b.template("db", 100), 1)
	return updates{
		func() { set.ServiceName = "other" },
		func() { set.PodManagementPolicy = appsv1.OrderedReadyPodManagement },
		func() { set.PodManagementPolicy = appsv1.ParallelPodManagement },
		func() { set.RevisionHistoryLimit = new(int32(3)) },
		func() { set.UpdateStrategy.Type = appsv1.RollingUpdateStatefulSetStrategyType },
		func() { set.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*newClaim("data", 1)} },
	}
}

func (b *builder) updatableUnboundClaim() updates { return b.updatableClaim(newClaim("spare", 10)) }

func (b *builder) updatableBoundClaim() updates {
	disk := newVolume("disk-kept", 10, b.anyNode(), false)
	b.manifests = append(b.manifests, disk)
	claim := newClaim("kept", 10)
	claim.Spec.VolumeName = disk.Name
	return b.updatableClaim(claim)
}

func (b *builder) updatableClaim(claim *corev1.PersistentVolumeClaim) updates {
	b.manifests = append(b.manifests, claim)
	return updates{
		func() { claim.Labels = appLabel("web") },
		func() { claim.Spec.Resources.Requests[corev1.ResourceStorage] = quantity(20, "Gi") },
		func() { claim.Spec.Resources.Requests[corev1.ResourceStorage] = quantity(5, "Gi") },
		func() { claim.Spec.AccessModes[0] = corev1.ReadWriteMany },
		func() { claim.Spec.VolumeMode = new(corev1.PersistentVolumeFilesystem) },
		func() { claim.Spec.VolumeMode = new(corev1.PersistentVolumeBlock) },
	}
}

func (b *builder) updatableVolume() updates {
	disk := newVolume("disk-free", 1, b.nodes[0], false)
	b.manifests = append(b.manifests, disk)
	return updates{
		func() { disk.Spec.NodeAffinity = newVolume(disk.Name, 1, b.nodes[1], false).Spec.NodeAffinity },
		func() { disk.Spec.NodeAffinity = nil },
		func() { disk.Spec.CSI.VolumeHandle = "other" },
		func() { disk.Spec.Capacity[corev1.ResourceStorage] = quantity(2, "Gi") },
		func() { disk.Spec.VolumeMode = new(corev1.PersistentVolumeBlock) },
		func() { disk.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimDelete },
	}
}

func (b *builder) updatableStorageClass() updates {
	class := &storagev1.StorageClass{ObjectMeta: named("archive"), Provisioner: diskDriver}
	b.manifests = append(b.manifests, class)
	return updates{
		func() { class.Provisioner = "tape.example.com" },
		func() { class.Parameters = map[string]string{"type": "cold"} },
		func() { class.AllowVolumeExpansion = new(true) },
		func() { class.ReclaimPolicy = new(corev1.PersistentVolumeReclaimDelete) },
		func() { class.ReclaimPolicy = new(corev1.PersistentVolumeReclaimRetain) },
		func() { class.VolumeBindingMode = new(storagev1.VolumeBindingImmediate) },
		func() { class.VolumeBindingMode = new(storagev1.VolumeBindingWaitForFirstConsumer) },
	}
}

func (b *builder) updatablePriorityClass() updates {
	class := &schedulingv1.PriorityClass{ObjectMeta: named("urgent"), Value: 1000}
	b.manifests = append(b.manifests, class)
	return updates{
		func() { class.Value++ },
		func() { class.Description = "For what cannot wait." },
		func() { class.PreemptionPolicy = new(corev1.PreemptLowerPriority) },
		func() { class.PreemptionPolicy = new(corev1.PreemptNever) },
	}
}

func (b *builder) updatableRuntimeClass() updates {
	class := &nodev1.RuntimeClass{ObjectMeta: named("sandbox"), Handler: "runsc"}
	b.manifests = append(b.manifests, class)
	return updates{
		func() { class.Handler = "kata" },
		func() { class.Scheduling = &nodev1.Scheduling{NodeSelector: map[string]string{diskKey: "ssd"}} },
	}
}

func (b *builder) updatableQuota() updates {
	quota := &corev1.ResourceQuota{
		ObjectMeta: named("team"),
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: quantity(20, "")}},
	}
	b.manifests = append(b.manifests, quota)
	return updates{
		func() { quota.Spec.Hard[corev1.ResourcePods] = quantity(30, "") },
		func() { quota.Spec.Scopes = []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeNotTerminating} },
	}
}
