//go:build differential

package generate

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// saveBase copies the manifests so far as the base, after which they can be changed.
func (b *builder) saveBase() {
	b.racy = true
	for _, object := range b.manifests {
		b.base = append(b.base, object.DeepCopyObject())
	}
}

// edit changes one or two things about a template.
func (b *builder) edit(t *template) {
	container := &t.Spec.Containers[0]
	newImage := func() { container.Image = "shop/app:2.0" }
	resize := func() { container.Resources.Requests[corev1.ResourceCPU] = quantity(b.between(4, 40)*50, "m") }
	dropConstraints := func() {
		t.Spec.Affinity = nil
		t.Spec.TopologySpreadConstraints = nil
		container.Ports = nil
	}
	replaceConstraints := func() {
		dropConstraints()
		b.addConstraints(t, 1, 1)
	}
	raisePriority := func() { t.Spec.PriorityClassName = b.priorityClass(100) }
	changes := []func(){newImage, resize, dropConstraints, replaceConstraints, raisePriority}
	for _, change := range some(b, b.between(1, 2), changes...) {
		change()
	}
}

func (b *builder) addBaseWorkloads() {
	b.addNodes(3, 4)
	b.scatterExistingPods()
	for _, app := range b.appNames(1, 3) {
		t := b.templateBetween(app, 400, 1100)
		b.addConstraints(t, 0, 1)
		b.addReplicated(t, b.between(1, 3))
	}
}

func (b *builder) updatedWorkloads() string {
	b.addBaseWorkloads()
	b.saveBase()
	b.editWorkloads()
	return "change"
}

// editWorkloads changes the templates and the counts of some Deployments and StatefulSets.
func (b *builder) editWorkloads() {
	for _, object := range b.manifests {
		var t *template
		var replicas *int32
		switch w := object.(type) {
		case *appsv1.Deployment:
			t = &w.Spec.Template
			replicas = w.Spec.Replicas
		case *appsv1.StatefulSet:
			t = &w.Spec.Template
			replicas = w.Spec.Replicas
		default:
			continue
		}
		if b.chance(70) {
			b.edit(t)
		}
		if b.chance(35) {
			*replicas = int32(b.between(1, 5))
		}
	}
}

func (b *builder) replacedWorkloads() string {
	b.addBaseWorkloads()
	b.saveBase()
	// The API server refuses to change a selector, or a StatefulSet's serviceName.
	switch w := b.manifests[0].(type) {
	case *appsv1.Deployment:
		w.Spec.Template.Labels = map[string]string{"app": w.Name, "tier": "front"}
		if b.chance(50) {
			w.Spec.Selector.MatchLabels = w.Spec.Template.Labels
		}
	case *appsv1.StatefulSet:
		w.Spec.ServiceName = pick(b, w.Name, "other")
		b.edit(&w.Spec.Template)
	}
	b.manifests = b.manifests[:b.between(1, len(b.manifests))]
	t := b.templateBetween("new", 600, 2000)
	b.addConstraints(t, 0, 1)
	t.Spec.PriorityClassName = b.priorityClass(pick(b, 0, 0, 100))
	b.addReplicated(t, b.between(1, 3))
	return "change"
}

func (b *builder) changedDaemonSet() string {
	b.addBaseWorkloads()
	set := b.addDaemonSet(b.templateBetween("logs", 100, 500))
	set.UpdateStrategy = b.anyDaemonSetStrategy()
	b.saveBase()
	set.Template = *b.templateBetween("logs", 200, 1500)
	if b.chance(30) {
		b.requireNodes(&set.Template)
	}
	set.Template.Spec.PriorityClassName = b.priorityClass(pick(b, 0, 0, 100))
	return "change"
}
