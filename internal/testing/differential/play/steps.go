//go:build differential

package play

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
)

// together acts on all the items, then lets the cluster settle.
func together[T any](ctx context.Context, p *player, items []T, act func(context.Context, T) error) error {
	if len(items) == 0 {
		return nil
	}
	if err := each(ctx, items, act); err != nil {
		return err
	}
	return p.settle(ctx)
}

// inTurn lets the cluster settle after each item.
func inTurn[T any](ctx context.Context, p *player, items []T, act func(context.Context, T) error) error {
	return each(ctx, items, func(ctx context.Context, item T) error { return together(ctx, p, []T{item}, act) })
}

func each[T any](ctx context.Context, items []T, act func(context.Context, T) error) error {
	for _, item := range items {
		if err := act(ctx, item); err != nil {
			return err
		}
	}
	return nil
}

// settle waits until nothing moves. A controller that a quota has refused backs
// off for minutes, so it is woken until it creates no more pods.
func (p *player) settle(ctx context.Context) error {
	createdBeforeWaking := -1
	for {
		if err := p.plane.Settle(ctx, p.quiet); err != nil {
			return err
		}
		blocked := p.blockedByQuota()
		created := p.plane.PodsCreated()
		if len(blocked) == 0 || created == createdBeforeWaking {
			return nil
		}
		createdBeforeWaking = created
		if err := each(ctx, blocked, p.touch); err != nil {
			return err
		}
	}
}

// blockedByQuota lists the workloads that lack pods, if there is a quota that could be the cause.
func (p *player) blockedByQuota() (blocked []object) {
	if !p.plane.HasQuota() {
		return nil
	}
	for _, set := range controlplane.All[*appsv1.ReplicaSet](p.plane) {
		if set.Status.Replicas < *set.Spec.Replicas {
			blocked = append(blocked, set)
		}
	}
	for _, set := range controlplane.All[*appsv1.StatefulSet](p.plane) {
		if set.Status.Replicas < *set.Spec.Replicas {
			blocked = append(blocked, set)
		}
	}
	for _, set := range controlplane.All[*appsv1.DaemonSet](p.plane) {
		if set.Status.UpdatedNumberScheduled < set.Status.DesiredNumberScheduled {
			blocked = append(blocked, set)
		}
	}
	return blocked
}

// touch changes an annotation, so that whatever watches the object looks at it again.
func (p *player) touch(ctx context.Context, o object) error {
	p.touches++
	return p.plane.Patch(ctx, o, fmt.Sprintf(`{"metadata": {"annotations": {"touched": "%d"}}}`, p.touches))
}

// waitOutBackoff lets the scheduler's backoff run out, as it would between two steps that
// people take. That matters only if several workloads have Pending pods.
func (p *player) waitOutBackoff() {
	waiting := map[string]bool{}
	for _, pod := range p.pending() {
		waiting[ownerOf(pod)] = true
	}
	if len(waiting) > 1 {
		p.plane.WaitOutBackoff()
	}
}

func (p *player) pending() []*corev1.Pod {
	return lists.Filter(p.plane.Pods(), func(pod *corev1.Pod) bool { return pod.Spec.NodeName == "" })
}
