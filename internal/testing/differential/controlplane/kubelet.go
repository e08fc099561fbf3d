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

// keepStartTime makes SetReady restore the pod's start time, which the API server drops on creation.
func (p *Plane) keepStartTime(pod *corev1.Pod) {
	if start := pod.Status.StartTime; start != nil {
		p.withHistory(func(h *history) { h.clock.statedStarts[nameOf(pod)] = start.Time })
	}
}

// KillKubelet leaves the node's pods as they are from now on.
func (p *Plane) KillKubelet(node string) {
	p.withHistory(func(h *history) { h.deadNodes[node] = true })
}

// HasKubelet reports whether the pod is on a node whose kubelet is alive.
func (p *Plane) HasKubelet(pod *corev1.Pod) bool {
	node := pod.Spec.NodeName
	return node != "" && !readHistory(p, func(h *history) bool { return h.deadNodes[node] })
}

// actAsKubelet at once makes a placed pod Ready, and removes a terminating one.
func (p *Plane) actAsKubelet(ctx context.Context, pod *corev1.Pod) error {
	if !p.HasKubelet(pod) {
		return nil
	}
	if pod.DeletionTimestamp != nil {
		if *pod.DeletionGracePeriodSeconds == 0 {
			return nil // The API server is already removing it.
		}
		return p.Delete(ctx, pod)
	}
	if pod.Status.Phase == corev1.PodPending {
		return p.SetReady(ctx, pod, corev1.ConditionTrue)
	}
	return nil
}

// SetReady marks the pod as Running, and sets its Ready condition.
func (p *Plane) SetReady(ctx context.Context, pod *corev1.Pod, status corev1.ConditionStatus) error {
	const format = `{"metadata": {"uid": %q}, "status": {"phase": "Running", "startTime": %q,
		"conditions": [{"type": "Ready", "status": %q, "lastTransitionTime": %q}]}}`
	patch := readHistory(p, func(h *history) []byte {
		started := h.clock.startTime(pod).Format(time.RFC3339)
		ready := h.clock.readyTime(pod).Format(time.RFC3339)
		return fmt.Appendf(nil, format, pod.UID, started, status, ready)
	})
	pods := p.Client.CoreV1().Pods(pod.Namespace)
	_, err := pods.Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{}, "status")
	cause, isInvalid := apierrors.StatusCause(err, metav1.CauseTypeFieldValueInvalid)
	if isInvalid && cause.Field == "metadata.uid" {
		return nil // Another pod has taken the name.
	}
	return IgnoreGone(err)
}
