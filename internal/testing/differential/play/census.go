//go:build differential

package play

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/testing/differential"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
)

// retryPending replaces each Pending pod, so that its message describes the
// cluster as it ended. The scheduler would try it again only after minutes.
func (p *player) retryPending(ctx context.Context) error {
	// A Job would count the deletion as a failure, and back off.
	pending := slices.DeleteFunc(p.pending(), ofJob)
	slices.SortStableFunc(
		pending,
		func(a, b *corev1.Pod) int { return cmp.Compare(*b.Spec.Priority, *a.Spec.Priority) },
	)
	if p.plane.HasQuota() {
		// While pods both come and go, a quota's count can fall short and admit too many.
		return inTurn(ctx, p, pending, p.replace)
	}
	return together(ctx, p, pending, p.replace)
}

func (p *player) replace(ctx context.Context, pod *corev1.Pod) error {
	if err := p.plane.Delete(ctx, pod); err != nil {
		return err
	}
	// A bare pod has no controller, and a StatefulSet may wait for a lower ordinal.
	if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind != "StatefulSet" {
		return nil
	}
	if err := p.plane.Create(ctx, twin(pod)); !apierrors.IsAlreadyExists(err) && !apierrors.IsForbidden(err) {
		return err
	}
	return nil // the controller was first, or will be once its quota is free
}

func twin(pod *corev1.Pod) *corev1.Pod {
	spec := pod.Spec.DeepCopy()
	// The API server has merged these keys into the selectors.
	for i := range spec.TopologySpreadConstraints {
		spec.TopologySpreadConstraints[i].MatchLabelKeys = nil
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       pod.Namespace,
			Name:            pod.Name,
			Labels:          pod.Labels,
			OwnerReferences: pod.OwnerReferences,
		},
		Spec: *spec,
	}
}

func (p *player) census(withNodes bool) map[string]differential.Pods {
	census := map[string]differential.Pods{}
	for _, workload := range p.workloads {
		census[keyOf(workload)] = differential.Pods{}
	}
	for _, pod := range p.plane.Pods() {
		pods, listed := census[ownerOf(pod)]
		switch {
		case !listed || pod.DeletionTimestamp != nil:
			continue
		case pod.Spec.NodeName == "":
			pods.Pending++
			pods.Messages = append(pods.Messages, controlplane.Condition(pod, corev1.PodScheduled).Message)
			slices.Sort(pods.Messages)
			pods.Messages = slices.Compact(pods.Messages)
		case p.plane.HasKubelet(pod):
			pods.Running++
			if withNodes {
				pods.Nodes = increment(pods.Nodes, pod.Spec.NodeName)
			}
		}
		census[ownerOf(pod)] = pods
	}
	return census
}

func (p *player) preempted() map[string]int {
	var counts map[string]int
	for _, victim := range p.plane.Victims() {
		counts = increment(counts, ownerOf(victim))
	}
	return counts
}

// increment leaves a map nil until it is needed, as it is when read from JSON.
func increment(counts map[string]int, key string) map[string]int {
	if counts == nil {
		counts = map[string]int{}
	}
	counts[key]++
	return counts
}
