//go:build differential

package controlplane

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// history is what has happened since the last Reset.
type history struct {
	lastChange time.Time
	// claimChanged is when each PersistentVolumeClaim that has a volume last changed.
	claimChanged map[types.NamespacedName]time.Time
	victims      map[types.UID]*corev1.Pod
	deadNodes    map[string]bool
	clock        podClock
	// failure holds the errors of the stand-ins for the kubelets and the provisioner.
	failure error
}

func newHistory() history {
	return history{
		claimChanged: map[types.NamespacedName]time.Time{},
		victims:      map[types.UID]*corev1.Pod{},
		deadNodes:    map[string]bool{},
		clock:        newPodClock(),
	}
}

func nameOf(object Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

func (p *Plane) withHistory(use func(*history)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	use(&p.history)
}

func readHistory[T any](p *Plane, read func(*history) T) T {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return read(&p.history)
}

func (h *history) observe(object Object) {
	h.lastChange = time.Now()
	switch object := object.(type) {
	case *corev1.Pod:
		h.clock.observe(object)
		if Condition(object, corev1.DisruptionTarget).Reason == corev1.PodReasonPreemptionByScheduler {
			h.victims[object.UID] = object
		}
	case *corev1.PersistentVolumeClaim:
		if object.Spec.VolumeName != "" {
			h.claimChanged[nameOf(object)] = h.lastChange
		}
	}
}

// PodsCreated counts the pods that there have been since the last Reset.
func (p *Plane) PodsCreated() int {
	return readHistory(p, func(h *history) int { return len(h.clock.created) })
}

// Victims lists the pods that the scheduler has preempted.
func (p *Plane) Victims() []*corev1.Pod {
	return readHistory(p, func(h *history) []*corev1.Pod { return slices.Collect(maps.Values(h.victims)) })
}

// ForgetVictims makes Victims list only the pods that are preempted from now on.
func (p *Plane) ForgetVictims() {
	p.withHistory(func(h *history) { clear(h.victims) })
}

// podClock gives pods distinct ages. Real timestamps have whole seconds, and a case
// plays in a few, so its pods would all be of one age and the scheduler and the
// ReplicaSet controller would pick among them by chance.
type podClock struct {
	// ticks counts the changes to pods.
	ticks int
	// created and started hold each pod's tick.
	created, started map[types.UID]int
	// olderSiblings counts, for each pod, the pods that its owner had created before it.
	olderSiblings map[types.UID]int
	podsByOwner   map[types.UID]int
	// statedStarts holds the start times that the case itself gives.
	statedStarts map[types.NamespacedName]time.Time
}

func newPodClock() podClock {
	return podClock{
		created:       map[types.UID]int{},
		started:       map[types.UID]int{},
		olderSiblings: map[types.UID]int{},
		podsByOwner:   map[types.UID]int{},
		statedStarts:  map[types.NamespacedName]time.Time{},
	}
}

// observe makes pods start in the order of the scheduler's decisions. Bindings are sent in
// parallel and arrive in any order, so a pod that is placed at its first try starts when it is created.
func (c *podClock) observe(pod *corev1.Pod) {
	c.ticks++
	if _, seen := c.created[pod.UID]; !seen {
		c.created[pod.UID] = c.ticks
		c.started[pod.UID] = c.ticks
		if owner := metav1.GetControllerOf(pod); owner != nil {
			c.olderSiblings[pod.UID] = c.podsByOwner[owner.UID]
			c.podsByOwner[owner.UID]++
		}
	}
	if Condition(pod, corev1.PodScheduled).Status == corev1.ConditionFalse {
		delete(c.started, pod.UID)
	} else if _, hasStarted := c.started[pod.UID]; !hasStarted {
		c.started[pod.UID] = c.ticks
	}
}

func (c *podClock) startTime(pod *corev1.Pod) time.Time {
	if stated, ok := c.statedStarts[nameOf(pod)]; ok {
		return stated
	}
	return time.Date(2025, time.January, 1, 0, 0, c.started[pod.UID], 0, time.UTC)
}

// readyTime halves the age of each further pod of an owner, since a ReplicaSet
// tells ages apart only by their binary logarithm.
func (c *podClock) readyTime(pod *corev1.Pod) time.Time {
	const oldest = time.Second << 30
	age := oldest >> c.olderSiblings[pod.UID]
	return time.Now().Add(-max(age, time.Minute))
}
