//go:build differential

package generate

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	hostKey  = corev1.LabelHostname
	zoneKey  = corev1.LabelTopologyZone
	diskKey  = "disk"
	taintKey = "dedicated"
)

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func appLabel(app string) map[string]string { return map[string]string{"app": app} }

func selecting(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: appLabel(app)}
}

func quantity(amount int, unit string) resource.Quantity {
	return resource.MustParse(fmt.Sprint(amount, unit))
}

// addNodes adds nodes of unequal sizes, so that scores seldom tie.
func (b *builder) addNodes(low, high int) {
	zones := some(b, b.between(2, 3), "a", "b", "c")
	b.freeCPU = map[string]int{}
	for i, milliCPU := range some(b, b.between(low, high), 2000, 2400, 2800, 3200, 3700, 4200, 4800, 5500) {
		name := fmt.Sprint("n", i+1)
		b.freeCPU[name] = milliCPU
		labels := map[string]string{hostKey: name, zoneKey: zones[i%len(zones)], diskKey: pick(b, "ssd", "ssd", "hdd")}
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
			Status: corev1.NodeStatus{Allocatable: corev1.ResourceList{
				corev1.ResourceCPU:    quantity(milliCPU, "m"),
				corev1.ResourceMemory: quantity(b.between(5, 16), "Gi"),
				corev1.ResourcePods:   quantity(110, ""),
			}},
		}
		b.nodes = append(b.nodes, node)
		b.inventory = append(b.inventory, node)
	}
}

// restrictSomeNodes makes some nodes tainted, cordoned or short of pod slots.
func (b *builder) restrictSomeNodes() {
	for _, node := range b.nodes[1:] {
		switch roll := b.between(1, 100); {
		case roll <= 18:
			effect := pick[corev1.TaintEffect](b, "NoSchedule", "NoSchedule", "PreferNoSchedule")
			node.Spec.Taints = []corev1.Taint{{Key: taintKey, Value: "batch", Effect: effect}}
		case roll <= 24:
			node.Spec.Unschedulable = true
		case roll <= 32:
			node.Status.Allocatable[corev1.ResourcePods] = quantity(b.between(2, 4), "")
		}
	}
}

func (b *builder) anyNode() *corev1.Node { return pick(b, b.nodes...) }

func (b *builder) anyZone() string { return b.anyNode().Labels[zoneKey] }

// priorityClassWith returns the name of the PriorityClass with this value and
// policy, which is added on first use. Priority 0 needs none.
func (b *builder) priorityClassWith(value int, policy corev1.PreemptionPolicy) string {
	if value == 0 {
		return ""
	}
	class := &schedulingv1.PriorityClass{ObjectMeta: named(fmt.Sprint("tier", value)), Value: int32(value)}
	if policy == corev1.PreemptNever {
		class.Name = fmt.Sprint("patient", value)
		class.PreemptionPolicy = &policy
	}
	if !slices.Contains(b.priorityClasses, class.Name) {
		b.priorityClasses = append(b.priorityClasses, class.Name)
		b.inventory = append(b.inventory, class)
	}
	return class.Name
}

func (b *builder) priorityClass(value int) string {
	return b.priorityClassWith(value, corev1.PreemptLowerPriority)
}

// addExistingPod adds a running pod. No two start at the same time, and neither
// their names nor their order tell which started first.
func (b *builder) addExistingPod(node *corev1.Node, milliCPU, priority int) *corev1.Pod {
	b.existingPods++
	b.freeCPU[node.Name] -= milliCPU
	started := metav1.Date(2024, time.March, b.between(1, 28), b.between(0, 23), b.existingPods, 0, 0, time.UTC)
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name:   fmt.Sprint("old-", b.existingPods),
			Labels: appLabel(pick(b, "cache", "batch", "search")),
		},
		Spec:   b.template("", milliCPU).Spec,
		Status: corev1.PodStatus{Phase: corev1.PodRunning, StartTime: &started},
	}
	pod.Spec.NodeName = node.Name
	pod.Spec.PriorityClassName = b.priorityClass(priority)
	b.inventory = append(b.inventory, pod)
	return pod
}

// scatterExistingPods puts one pod on about half of the nodes.
func (b *builder) scatterExistingPods() {
	for _, node := range b.nodes {
		if b.chance(50) {
			percent := b.between(15, 70)
			b.addExistingPod(node, b.freeCPU[node.Name]*percent/100, 0)
		}
	}
}

// fillNodes fills each node with between low and high existing pods.
func (b *builder) fillNodes(low, high int, priorities ...int) {
	for _, node := range b.nodes {
		b.fillNode(node, b.between(low, high), priorities...)
	}
}

// fillNode shares out most of the node's CPU among existing pods.
func (b *builder) fillNode(node *corev1.Node, pods int, priorities ...int) {
	spare := b.between(0, 4) * 100
	share := (b.freeCPU[node.Name] - spare) / pods
	for range pods {
		b.addExistingPod(node, share, pick(b, priorities...))
	}
}

func (b *builder) anyDrain() string { return "drain=" + b.anyNode().Name }

func (b *builder) anyOutage() string {
	node := b.anyNode().Name
	zone := b.anyZone()
	return pick(b, "fail-node="+node, "remove-node="+node, "fail-zone="+zone, "remove-zone="+zone)
}
