//go:build differential

package generate

import corev1 "k8s.io/api/core/v1"

func (b *builder) images() string {
	b.addNodes(3, 6)
	b.scatterResidents()
	held := []string{"shop/model:1.0", "shop/runtime:2.1", "shop/tools:latest"}
	for _, image := range held {
		size := int64(pick(b, 20, 200, 500, 900, 1600, 4000)) << 20
		for _, node := range some(b, b.between(1, len(b.nodes)-1), b.nodes...) {
			node.Status.Images = append(
				node.Status.Images,
				corev1.ContainerImage{Names: []string{image}, SizeBytes: size},
			)
		}
	}
	for _, app := range b.apps(2, 3) {
		t := b.sized(app, 100, 700)
		used := some(b, 3, held[0], held[1], "shop/tools")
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
	b.roughenNodes()
	b.scatterResidents()
	for _, app := range b.apps(2, 3) {
		t := b.prefer(b.sized(app, 100, 900), 3)
		if b.chance(15) {
			t.Spec.Containers[0].Resources.Requests = nil
		}
		if b.chance(20) {
			b.manifests = append(b.manifests, &corev1.Service{
				ObjectMeta: named(
					app,
				),
				Spec: corev1.ServiceSpec{Selector: appLabel(app), Ports: []corev1.ServicePort{{Port: 80}}},
			})
		}
		b.addReplicated(t, b.between(1, 4))
	}
	return "apply"
}

func (b *builder) filters() string {
	b.addNodes(3, 6)
	b.roughenNodes()
	b.scatterResidents()
	for _, app := range b.apps(2, 3) {
		t := b.prefer(b.constrain(b.sized(app, 300, 1200), 1, 3), 1)
		if b.chance(30) {
			sidecar := b.sized("", 100, 900).Spec.Containers[0]
			sidecar.Name, sidecar.RestartPolicy = "helper", pick(b, nil, new(corev1.ContainerRestartPolicyAlways))
			t.Spec.InitContainers = []corev1.Container{sidecar}
		}
		b.addReplicated(t, b.between(2, 4))
	}
	if b.chance(20) {
		b.addQuota(b.between(3, 7), 700)
	}
	return "apply"
}

// addTenants fills a cluster with workloads that a lost node will displace.
func (b *builder) addTenants() {
	b.addNodes(3, 5)
	b.scatterResidents()
	if b.chance(25) {
		b.addDaemonSet(b.sized("logs", 100, 300))
	}
	for _, app := range b.apps(1, 3) {
		b.addReplicated(b.constrain(b.sized(app, 500, 1300), 0, 2), b.between(2, 4))
		if b.chance(70) {
			b.addBudget(app)
		}
	}
}

func (b *builder) drain() string {
	b.addTenants()
	if b.chance(30) {
		b.addResidentBudgets()
	}
	return b.anyDrain()
}

func (b *builder) outage() string {
	b.addTenants()
	return b.anyOutage()
}

func (b *builder) autoscale() string {
	b.addNodes(3, 5)
	b.roughenNodes()
	b.scatterResidents()
	for _, app := range b.apps(1, 2) {
		t := b.constrain(b.sized(app, 400, 1300), 0, 2)
		t.Spec.PriorityClassName = b.tier(pick(b, 0, 0, 0, 100))
		b.addAutoscaler(b.addReplicated(t, b.between(1, 4)), app, b.between(1, 2), b.between(3, 7))
	}
	if b.chance(35) {
		b.addQuota(b.between(4, 8), 800)
	}
	return "hpa-max"
}
