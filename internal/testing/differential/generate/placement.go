//go:build differential

package generate

import corev1 "k8s.io/api/core/v1"

func (b *builder) images() string {
	const mebibyte = 1 << 20
	b.addNodes(3, 6)
	b.scatterExistingPods()
	cached := []string{"shop/model:1.0", "shop/runtime:2.1", "shop/tools:latest"}
	for _, name := range cached {
		size := pick[int64](b, 20, 200, 500, 900, 1600, 4000) * mebibyte
		image := corev1.ContainerImage{Names: []string{name}, SizeBytes: size}
		for _, node := range some(b, b.between(1, len(b.nodes)-1), b.nodes...) {
			node.Status.Images = append(node.Status.Images, image)
		}
	}
	for _, app := range b.appNames(2, 3) {
		t := b.templateBetween(app, 100, 700)
		// An image without a tag means the one tagged latest.
		used := some(b, 3, cached[0], cached[1], "shop/tools")
		t.Spec.Containers[0].Image = used[0]
		if b.chance(30) {
			t.Spec.Containers = append(t.Spec.Containers, corev1.Container{Name: "proxy", Image: used[1]})
		}
		if b.chance(30) {
			t.Spec.InitContainers = []corev1.Container{{Name: "setup", Image: used[2]}}
		}
		b.addDeployment(t, b.between(1, 2))
	}
	return "apply"
}

func (b *builder) scores() string {
	b.addNodes(3, 7)
	b.restrictSomeNodes()
	b.scatterExistingPods()
	for _, app := range b.appNames(2, 3) {
		t := b.templateBetween(app, 100, 900)
		b.addPreferences(t, 3)
		if b.chance(15) {
			t.Spec.Containers[0].Resources.Requests = nil
		}
		if b.chance(20) {
			spec := corev1.ServiceSpec{Selector: appLabel(app), Ports: []corev1.ServicePort{{Port: 80}}}
			b.manifests = append(b.manifests, &corev1.Service{ObjectMeta: named(app), Spec: spec})
		}
		b.addReplicated(t, b.between(1, 4))
	}
	return "apply"
}

func (b *builder) filters() string {
	b.addNodes(3, 6)
	b.restrictSomeNodes()
	b.scatterExistingPods()
	for _, app := range b.appNames(2, 3) {
		t := b.templateBetween(app, 300, 1200)
		b.addConstraints(t, 1, 3)
		b.addPreferences(t, 1)
		if b.chance(30) {
			helper := b.templateBetween("", 100, 900).Spec.Containers[0]
			helper.Name = "helper"
			helper.RestartPolicy = pick(b, nil, new(corev1.ContainerRestartPolicyAlways))
			t.Spec.InitContainers = []corev1.Container{helper}
		}
		b.addReplicated(t, b.between(2, 4))
	}
	if b.chance(20) {
		b.addQuota(b.between(3, 7), 700)
	}
	return "apply"
}

// addWorkloadsToDisplace fills a cluster with workloads that must move when a node goes.
func (b *builder) addWorkloadsToDisplace() {
	b.addNodes(3, 5)
	b.scatterExistingPods()
	if b.chance(25) {
		b.addDaemonSet(b.templateBetween("logs", 100, 300))
	}
	for _, app := range b.appNames(1, 3) {
		t := b.templateBetween(app, 500, 1300)
		b.addConstraints(t, 0, 2)
		b.addReplicated(t, b.between(2, 4))
		if b.chance(70) {
			b.addBudget(app)
		}
	}
}

func (b *builder) drain() string {
	b.addWorkloadsToDisplace()
	if b.chance(30) {
		b.addExistingPodBudgets()
	}
	return b.anyDrain()
}

func (b *builder) outage() string {
	b.addWorkloadsToDisplace()
	return b.anyOutage()
}

func (b *builder) autoscale() string {
	b.addNodes(3, 5)
	b.restrictSomeNodes()
	b.scatterExistingPods()
	for _, app := range b.appNames(1, 2) {
		t := b.templateBetween(app, 400, 1300)
		b.addConstraints(t, 0, 2)
		t.Spec.PriorityClassName = b.priorityClass(pick(b, 0, 0, 0, 100))
		kind := b.addReplicated(t, b.between(1, 4))
		b.addAutoscaler(kind, app, b.between(1, 2), b.between(3, 7))
	}
	if b.chance(35) {
		b.addQuota(b.between(4, 8), 800)
	}
	return "hpa-max"
}
