//go:build differential

package generate

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// freeze makes the manifests so far the base. What follows edits copies of them.
func (b *builder) freeze() {
	b.racy = true
	for _, object := range b.manifests {
		b.base = append(b.base, object.DeepCopyObject())
	}
}

// edit changes one or two things about a template.
func (b *builder) edit(t *template) {
	main := &t.Spec.Containers[0]
	for _, change := range some(b, b.between(1, 2),
		func() { main.Image = "shop/app:2.0" },
		func() { main.Resources.Requests[corev1.ResourceCPU] = quantity(b.between(4, 40)*50, "m") },
		func() {
			t.Spec.Affinity = nil
			t.Spec.TopologySpreadConstraints = nil
			main.Ports = nil
		},
		func() {
			t.Spec.Affinity = nil
			t.Spec.TopologySpreadConstraints = nil
			main.Ports = nil
			b.constrain(t, 1, 1)
		},
		func() { t.Spec.PriorityClassName = b.tier(100) },
	) {
		change()
	}
}

func (b *builder) addServices() {
	b.addNodes(3, 4)
	b.scatterResidents()
	for _, app := range b.apps(1, 3) {
		b.addReplicated(b.constrain(b.sized(app, 400, 1100), 0, 1), b.between(1, 3))
	}
}

func (b *builder) updated() string {
	b.addServices()
	b.freeze()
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
		}
		if b.chance(70) {
			b.edit(t)
		}
		if b.chance(35) {
			*replicas = int32(b.between(1, 5))
		}
	}
	return "change"
}

func (b *builder) replaced() string {
	b.addServices()
	b.freeze()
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
	t := b.constrain(b.sized("new", 600, 2000), 0, 1)
	t.Spec.PriorityClassName = b.tier(pick(b, 0, 0, 100))
	b.addReplicated(t, b.between(1, 3))
	return "change"
}

func (b *builder) changedDaemons() string {
	b.addServices()
	set := b.addDaemonSet(b.sized("logs", 100, 500))
	set.UpdateStrategy = b.anyDaemonStrategy()
	b.freeze()
	set.Template = *b.sized("logs", 200, 1500)
	if b.chance(30) {
		b.requireNodes(&set.Template)
	}
	set.Template.Spec.PriorityClassName = b.tier(pick(b, 0, 0, 100))
	return "change"
}
