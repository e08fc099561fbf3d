//go:build differential

package generate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// addRunningWorkloads adds workloads that leave little room, some under budgets. It returns
// how many pods they want, and the millicores that those request in all.
func (b *builder) addRunningWorkloads() (pods, milliCPU int) {
	b.addNodes(3, 4)
	for _, app := range b.appNames(1, 2) {
		replicas := b.between(2, 3)
		each := b.between(12, 30) * 50
		t := b.template(app, each)
		for _, add := range some(b, b.between(0, 1), b.avoidSelf, b.requireSpread, b.useHostPort) {
			add(t)
		}
		b.addReplicated(t, replicas)
		if b.chance(50) {
			b.addBudget(app)
		}
		pods += replicas
		milliCPU += replicas * each
	}
	return pods, milliCPU
}

// anythingOnTop returns a scenario to start from the dump.
func (b *builder) anythingOnTop() string {
	scenario := pick(b, "apply", "rollout", "change", b.anyDrain(), "remove-node="+b.anyNode().Name)
	switch scenario {
	case "rollout":
		b.racy = true
	case "change":
		b.saveBase()
		b.editWorkloads()
	}
	return scenario
}

func (b *builder) cordonedSince() string {
	b.addRunningWorkloads()
	for _, node := range some(b, b.between(1, 2), b.nodes...) {
		b.beforeDump = append(b.beforeDump, pick(b, "cordon=", "cordon=", "taint=")+node.Name)
	}
	return b.anythingOnTop()
}

func (b *builder) movedSince() string {
	b.addRunningWorkloads()
	node := b.anyNode().Name
	b.beforeDump = []string{"drain=" + node, "uncordon=" + node}
	return b.anythingOnTop()
}

func (b *builder) quotaLoweredSince() string {
	pods, milliCPU := b.addRunningWorkloads()
	byCount := fmt.Sprint("quota=pods:", pods+b.between(-2, 0))
	byCPU := fmt.Sprint("quota=requests.cpu:", milliCPU*b.between(60, 110)/100, "m")
	b.beforeDump = []string{pick(b, byCount, byCPU)}
	return b.anythingOnTop()
}

// gatesLiftedSince keeps the gated pods small. One that lost its gate and stayed Pending
// would be replaced at the end of the run, by one that is gated again.
func (b *builder) gatesLiftedSince() string {
	b.addNodes(3, 4)
	replicas := b.between(2, 4)
	t := b.templateBetween("batch", 200, 500)
	t.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/admission"}}
	b.addReplicated(t, replicas)
	if b.chance(50) {
		b.addBudget("batch")
	}
	b.addDeployment(b.templateBetween("web", 500, 1200), b.between(1, 3))
	b.beforeDump = slices.Repeat([]string{"lift-gate"}, b.between(1, replicas))
	return pick(b, "apply", "apply", b.anyDrain(), "remove-node="+b.anyNode().Name)
}

// prunedFromDump grows one workload into what the change frees by deleting the other, or the quota.
func (b *builder) prunedFromDump() string {
	b.addNodes(3, 3)
	b.beforeDump = []string{"apply"}
	web := b.addDeployment(b.templateBetween("web", 1000, 1800), b.between(1, 2))
	if b.chance(60) {
		b.addReplicated(b.templateBetween("legacy", 1200, 2000), b.between(2, 3))
	} else {
		b.addQuota(int(*web.Replicas), 1800)
	}
	b.saveBase()
	b.manifests = b.manifests[:1]
	*web.Replicas += int32(b.between(1, 3))
	if b.chance(40) {
		b.then = []string{"rollout"}
	}
	return "change"
}
