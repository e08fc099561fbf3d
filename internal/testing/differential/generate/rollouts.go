//go:build differential

package generate

import (
	appsv1 "k8s.io/api/apps/v1"
)

func (b *builder) statefulSetRollout() string {
	b.addNodes(3, 4)
	b.roughenNodes()
	b.scatterResidents()
	for _, app := range b.apps(1, 2) {
		replicas := b.between(2, 5)
		set := b.addStatefulSet(b.prefer(b.constrain(b.sized(app, 700, 1700), 0, 2), 1), replicas)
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
	b.roughenNodes()
	b.scatterResidents()
	for _, app := range some(b, b.between(1, 2), "logs", "metrics") {
		t := b.sized(app, 200, 1200)
		for _, add := range some(b, b.between(0, 2), b.requireNodes, b.claimPort, b.tolerate, b.tolerate) {
			add(t)
		}
		t.Spec.PriorityClassName = pick(b, "", "", "", "system-node-critical")
		b.addDaemonSet(t).UpdateStrategy = b.anyDaemonStrategy()
	}
	if b.chance(50) {
		b.addStatefulSet(b.sized("db", 500, 1200), b.between(1, 3))
	}
	if b.chance(15) {
		b.addQuota(len(b.nodes)+b.between(-1, 3), 700)
	}
	return "rollout"
}

func (b *builder) anyDaemonStrategy() appsv1.DaemonSetUpdateStrategy {
	rolling := &appsv1.RollingUpdateDaemonSet{MaxUnavailable: b.amount("1", "2", "50%")}
	switch roll := b.between(1, 100); {
	case roll <= 10:
		return appsv1.DaemonSetUpdateStrategy{Type: appsv1.OnDeleteDaemonSetStrategyType}
	case roll <= 60:
		rolling = &appsv1.RollingUpdateDaemonSet{
			MaxUnavailable: b.amount("0"),
			MaxSurge:       b.amount("1", "2", "30%", "100%"),
		}
	}
	return appsv1.DaemonSetUpdateStrategy{RollingUpdate: rolling}
}

func (b *builder) deploymentRollout() string {
	b.racy = true
	b.addNodes(3, 5)
	b.roughenNodes()
	b.scatterResidents()
	pods := 0
	for _, app := range b.apps(1, pick(b, 1, 2)) {
		replicas := b.between(2, 5)
		pods += replicas
		b.addDeployment(b.constrain(b.sized(app, 600, 1000), 0, 2), replicas).Strategy = b.anyStrategy()
	}
	if b.chance(25) {
		b.addQuota(pods+b.between(0, 1), 800)
	}
	return "rollout"
}

func (b *builder) anyStrategy() appsv1.DeploymentStrategy {
	rolling := func(surge, unavailable []string) appsv1.DeploymentStrategy {
		return appsv1.DeploymentStrategy{RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxSurge: b.amount(surge...), MaxUnavailable: b.amount(unavailable...),
		}}
	}
	return pick(b,
		appsv1.DeploymentStrategy{},
		appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		rolling([]string{"1", "2", "50%"}, []string{"0"}),
		rolling([]string{"0"}, []string{"1", "2", "30%"}),
		rolling([]string{"1", "100%"}, []string{"1", "50%"}))
}
