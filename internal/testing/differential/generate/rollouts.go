//go:build differential

package generate

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func (b *builder) statefulSetRollout() string {
	b.addNodes(3, 4)
	b.restrictSomeNodes()
	b.scatterExistingPods()
	for _, app := range b.appNames(1, 2) {
		replicas := b.between(2, 5)
		t := b.templateBetween(app, 700, 1700)
		b.addConstraints(t, 0, 2)
		b.addPreferences(t, 1)
		set := b.addStatefulSet(t, replicas)
		if b.chance(15) {
			set.Ordinals = &appsv1.StatefulSetOrdinals{Start: int32(b.between(1, 3))}
		}
		switch roll := b.between(1, 100); {
		case roll <= 15:
			set.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
		case roll <= 50:
			set.UpdateStrategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
			set.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{
				Partition: new(int32(b.between(1, replicas))),
			}
		}
	}
	return "rollout"
}

func (b *builder) daemonSetRollout() string {
	b.addNodes(3, 5)
	b.restrictSomeNodes()
	b.scatterExistingPods()
	for _, app := range some(b, b.between(1, 2), "logs", "metrics") {
		t := b.templateBetween(app, 200, 1200)
		for _, add := range some(b, b.between(0, 2), b.requireNodes, b.useHostPort, b.tolerateTaint, b.tolerateTaint) {
			add(t)
		}
		t.Spec.PriorityClassName = pick(b, "", "", "", "system-node-critical")
		b.addDaemonSet(t).UpdateStrategy = b.anyDaemonSetStrategy()
	}
	if b.chance(50) {
		b.addStatefulSet(b.templateBetween("db", 500, 1200), b.between(1, 3))
	}
	if b.chance(15) {
		b.addQuota(len(b.nodes)+b.between(-1, 3), 700)
	}
	return "rollout"
}

func (b *builder) anyDaemonSetStrategy() appsv1.DaemonSetUpdateStrategy {
	rolling := &appsv1.RollingUpdateDaemonSet{MaxUnavailable: b.pickIntOrPercent("1", "2", "50%")}
	switch roll := b.between(1, 100); {
	case roll <= 10:
		return appsv1.DaemonSetUpdateStrategy{Type: appsv1.OnDeleteDaemonSetStrategyType}
	case roll <= 60:
		rolling = &appsv1.RollingUpdateDaemonSet{
			MaxUnavailable: b.pickIntOrPercent("0"),
			MaxSurge:       b.pickIntOrPercent("1", "2", "30%", "100%"),
		}
	}
	return appsv1.DaemonSetUpdateStrategy{RollingUpdate: rolling}
}

func (b *builder) deploymentRollout() string {
	b.racy = true
	b.addNodes(3, 5)
	b.restrictSomeNodes()
	b.scatterExistingPods()
	pods := 0
	for _, app := range b.appNames(1, pick(b, 1, 2)) {
		replicas := b.between(2, 5)
		pods += replicas
		t := b.templateBetween(app, 600, 1000)
		b.addConstraints(t, 0, 2)
		b.addDeployment(t, replicas).Strategy = b.anyDeploymentStrategy()
	}
	if b.chance(25) {
		b.addQuota(pods+b.between(0, 1), 800)
	}
	return "rollout"
}

func (b *builder) anyDeploymentStrategy() appsv1.DeploymentStrategy {
	rolling := func(maxSurge, maxUnavailable *intstr.IntOrString) appsv1.DeploymentStrategy {
		update := &appsv1.RollingUpdateDeployment{MaxSurge: maxSurge, MaxUnavailable: maxUnavailable}
		return appsv1.DeploymentStrategy{RollingUpdate: update}
	}
	recreate := appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
	onlySurge := rolling(b.pickIntOrPercent("1", "2", "50%"), b.pickIntOrPercent("0"))
	noSurge := rolling(b.pickIntOrPercent("0"), b.pickIntOrPercent("1", "2", "30%"))
	both := rolling(b.pickIntOrPercent("1", "100%"), b.pickIntOrPercent("1", "50%"))
	return pick(b, appsv1.DeploymentStrategy{}, recreate, onlySurge, noSurge, both)
}
