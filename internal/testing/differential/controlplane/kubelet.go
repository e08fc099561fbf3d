//go:build differential

package controlplane

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// podClock dates pods. Real timestamps have whole seconds, and a case plays in
// a few, so its pods would all be of one age and the scheduler and the
// ReplicaSet controller would pick among them by chance.
type podClock struct {
	ticks int
	// created and started hold ticks.
	created, started map[types.UID]int
	// elders counts the pods that a pod's owner had created before it.
	elders, offspring map[types.UID]int
	// given holds the start times that the case states, by namespace and name.
	given map[string]time.Time
}

func newPodClock() podClock {
	return podClock{
		created: map[types.UID]int{}, started: map[types.UID]int{},
		elders: map[types.UID]int{}, offspring: map[types.UID]int{},
		given: map[string]time.Time{},
	}
}

// note orders starts as the scheduler orders its decisions. Bindings are sent
// side by side, so a pod that is placed at its first try starts when created.
func (c *podClock) note(pod *corev1.Pod) {
	c.ticks++
	if _, seen := c.created[pod.UID]; !seen {
		c.created[pod.UID], c.started[pod.UID] = c.ticks, c.ticks
		if owner := metav1.GetControllerOf(pod); owner != nil {
			c.elders[pod.UID] = c.offspring[owner.UID]
			c.offspring[owner.UID]++
		}
	}
	if Condition(pod, corev1.PodScheduled).Status == corev1.ConditionFalse {
		delete(c.started, pod.UID)
	} else if _, placed := c.started[pod.UID]; !placed {
		c.started[pod.UID] = c.ticks
	}
}

func (c *podClock) startTime(pod *corev1.Pod) time.Time {
	if given, ok := c.given[pod.Namespace+"/"+pod.Name]; ok {
		return given
	}
	return time.Date(2025, time.January, 1, 0, 0, c.started[pod.UID], 0, time.UTC)
}

// readyTime halves the age of each further pod of an owner, since a ReplicaSet
// tells ages apart only by their binary logarithm.
func (c *podClock) readyTime(pod *corev1.Pod) time.Time {
	const oldest = time.Second << 30
	return time.Now().Add(-max(oldest>>c.elders[pod.UID], time.Minute))
}

func (p *Plane) keepStartTime(pod *corev1.Pod) {
	if start := pod.Status.StartTime; start != nil {
		p.update(func(h *history) { h.clock.given[pod.Namespace+"/"+pod.Name] = start.Time })
	}
}

// KillKubelet leaves the node's pods as they are from now on.
func (p *Plane) KillKubelet(node string) {
	p.update(func(h *history) { h.deadNodes[node] = true })
}

// HasKubelet reports whether the pod is on a node whose kubelet lives.
func (p *Plane) HasKubelet(pod *corev1.Pod) bool {
	return pod.Spec.NodeName != "" && !recall(p, func(h *history) bool { return h.deadNodes[pod.Spec.NodeName] })
}

// actAsKubelet makes a placed pod Ready at once, and a deleted one gone.
func (p *Plane) actAsKubelet(ctx context.Context, pod *corev1.Pod) error {
	switch {
	case !p.HasKubelet(pod):
		return nil
	case pod.DeletionTimestamp != nil:
		if *pod.DeletionGracePeriodSeconds == 0 {
			return nil
		}
		return p.Delete(ctx, pod)
	case pod.Status.Phase == corev1.PodPending:
		return p.SetReady(ctx, pod, corev1.ConditionTrue)
	}
	return nil
}

// SetReady marks the pod as Running, and sets its Ready condition.
func (p *Plane) SetReady(ctx context.Context, pod *corev1.Pod, status corev1.ConditionStatus) error {
	const format = `{"metadata": {"uid": %q}, "status": {"phase": "Running", "startTime": %q,
		"conditions": [{"type": "Ready", "status": %q, "lastTransitionTime": %q}]}}`
	patch := recall(p, func(h *history) []byte {
		started := h.clock.startTime(pod)
		ready := h.clock.readyTime(pod)
		return fmt.Appendf(nil, format, pod.UID, started.Format(time.RFC3339), status, ready.Format(time.RFC3339))
	})
	_, err := p.Client.CoreV1().Pods(
		pod.Namespace,
	).Patch(
		ctx,
		pod.Name,
		types.StrategicMergePatchType,
		patch,
		metav1.PatchOptions{},
		"status",
	)
	if cause, ok := apierrors.StatusCause(err, metav1.CauseTypeFieldValueInvalid); ok && cause.Field == "metadata.uid" {
		return nil // another pod has taken the name
	}
	return IgnoreGone(err)
}
