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
	pending := slices.DeleteFunc(p.pending(), isJobPod)
	highestFirst := func(a, b *corev1.Pod) int { return cmp.Compare(*b.Spec.Priority, *a.Spec.Priority) }
	slices.SortStableFunc(pending, highestFirst)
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
	// The pod is recreated here if it has no controller, or a StatefulSet that may wait for a lower ordinal.
	if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind != "StatefulSet" {
		return nil
	}
	err := p.plane.Create(ctx, replacementFor(pod))
	if apierrors.IsAlreadyExists(err) || apierrors.IsForbidden(err) {
		return nil // The controller has created it, or will once its quota is free.
	}
	return err
}

func replacementFor(pod *corev1.Pod) *corev1.Pod {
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

// countPods says how the pods of each workload ended. Those on a dead node count as neither running nor Pending.
func (p *player) countPods(withNodes bool) map[string]differential.Pods {
	byWorkload := map[string]differential.Pods{}
	for _, workload := range p.workloads {
		byWorkload[keyOf(workload)] = differential.Pods{}
	}
	for _, pod := range p.plane.Pods() {
		pods, isInManifests := byWorkload[ownerOf(pod)]
		if !isInManifests || pod.DeletionTimestamp != nil {
			continue
		}
		if pod.Spec.NodeName == "" {
			pods.Pending++
			message := controlplane.Condition(pod, corev1.PodScheduled).Message
			pods.Messages = sortedUnion(pods.Messages, []string{message})
		} else if p.plane.HasKubelet(pod) {
			pods.Running++
			if withNodes {
				pods.Nodes = increment(pods.Nodes, pod.Spec.NodeName)
			}
		}
		byWorkload[ownerOf(pod)] = pods
	}
	return byWorkload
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
