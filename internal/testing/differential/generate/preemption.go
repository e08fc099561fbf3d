//go:build differential

package generate

import corev1 "k8s.io/api/core/v1"

// victims uses few priorities, so that start times often decide.
func (b *builder) victims() string {
	b.addNodes(2, 4)
	b.fillNodes(2, 4, some(b, b.between(1, 2), 0, 10, 20)...)
	if b.chance(40) {
		b.addExistingPodBudgets()
	}
	for i, app := range b.appNames(1, 2) {
		t := b.templateBetween(app, 600, 2000)
		b.addConstraints(t, 0, pick(b, 0, 0, 1))
		t.Spec.PriorityClassName = b.priorityClass(1000 + i)
		b.addDeployment(t, 1)
	}
	return "apply"
}

// queue leaves workloads Pending that may not preempt. Then a small pod preempts
// a large existing pod, and priority and age say who gets the rest of its room.
func (b *builder) queue() string {
	b.addNodes(2, 3)
	b.fillNodes(1, 1, 0)
	for _, app := range b.appNames(3, 4) {
		t := b.templateBetween(app, 700, 1600)
		t.Spec.PriorityClassName = b.priorityClassWith(pick(b, 0, 0, 50, 50, 80), corev1.PreemptNever)
		if b.chance(25) {
			b.addPod(t)
		} else {
			b.addReplicated(t, b.between(1, 2))
		}
	}
	urgent := b.template("urgent", 500)
	urgent.Spec.PriorityClassName = b.priorityClass(1000)
	b.addDeployment(urgent, 1)
	return "apply"
}

// preemptors makes victims of workloads too, whose replacements may preempt in
// turn. In an outage several workloads look for victims at once.
func (b *builder) preemptors() string {
	b.addNodes(3, 4)
	if b.chance(60) {
		b.fillNodes(2, 3, 0, 10, 20, 150)
	} else {
		b.addDeployment(b.templateBetween("filler", 900, 1500), b.between(6, 8))
		if b.chance(50) {
			b.addBudget("filler")
		}
	}
	for _, app := range b.appNames(2, 3) {
		t := b.templateBetween(app, 700, 1800)
		b.addConstraints(t, 0, pick(b, 0, 0, 1))
		t.Spec.PriorityClassName = b.priorityClass(pick(b, 100, 200, 300, 400))
		b.addReplicated(t, b.between(1, 2))
	}
	return pick(b, "apply", "apply", b.anyDrain(), b.anyOutage())
}

// displaced runs high-priority workloads on the one node that has room, and then
// takes that node away.
func (b *builder) displaced() string {
	b.addNodes(3, 4)
	home := b.nodes[0]
	home.Status.Allocatable[corev1.ResourceCPU] = quantity(6, "")
	for _, node := range b.nodes[1:] {
		b.fillNode(node, b.between(2, 3), 0, 10, 20, 150)
	}
	if b.chance(40) {
		b.addExistingPodBudgets()
	}
	for _, app := range b.appNames(2, 3) {
		t := b.templateBetween(app, 600, 1500)
		t.Spec.PriorityClassName = b.priorityClass(pick(b, 15, 100, 200, 300))
		b.addReplicated(t, pick(b, 1, 1, 2))
	}
	return pick(b, "drain=", "fail-node=", "remove-node=") + home.Name
}
