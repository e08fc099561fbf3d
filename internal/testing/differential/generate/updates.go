//go:build differential

package generate

import (
	corev1 "k8s.io/api/core/v1"
)

// quotaOnBothSides has the same quota in the base and in the change, at about what the base asks for.
func (b *builder) quotaOnBothSides() string {
	b.addNodes(3, 4)
	apps := b.appNames(1, 2)
	pods := 0
	for _, app := range apps {
		replicas := b.between(2, 4)
		pods += replicas
		b.addDeployment(b.template(app, 400), replicas).Strategy = b.anyDeploymentStrategy()
	}
	if b.chance(30) {
		hard := corev1.ResourceList{"count/replicasets.apps": quantity(len(apps)+b.between(0, 1), "")}
		quota := &corev1.ResourceQuota{ObjectMeta: named("team"), Spec: corev1.ResourceQuotaSpec{Hard: hard}}
		b.manifests = append(b.manifests, quota)
	} else {
		b.addQuota(max(1, pods+b.between(-2, 1)), 400)
	}
	b.saveBase()
	b.editWorkloads()
	return "change"
}

// stalledRollout changes a Deployment to pods that fit no node. Both of its revisions then meet the next event.
func (b *builder) stalledRollout() string {
	b.addNodes(3, 4)
	replicas := b.between(2, 5)
	web := b.addDeployment(b.templateBetween("web", 200, 600), replicas)
	web.Strategy = b.anyDeploymentStrategy()
	b.then = []string{pick(b, "hpa-max", "hpa-max", b.anyDrain(), "rollout")}
	if b.then[0] == "hpa-max" {
		b.addAutoscaler("Deployment", "web", replicas, replicas+b.between(1, 6))
	}
	b.saveBase()
	if b.chance(50) {
		web.Template.Spec.NodeSelector = map[string]string{diskKey: "tape"}
	} else {
		web.Template.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = quantity(6, "")
	}
	return "change"
}
