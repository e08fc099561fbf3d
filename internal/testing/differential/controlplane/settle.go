//go:build differential

package controlplane

import (
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/component-helpers/storage/volume"
)

const (
	settleTimeout = 90 * time.Second
	// stuckAfter is the silence after which unfinished work is taken to be
	// stuck for good, like a nomination whose victim is on a dead node.
	stuckAfter = 20 * time.Second
	// bindingPoll covers the second for which the scheduler sleeps between
	// looks at the claims that it has asked to be bound.
	bindingPoll = 1500 * time.Millisecond
	// longestBackoff is the configured second, which the queue rounds up.
	longestBackoff = 2 * time.Second
)

// Settle waits until every object's status has caught up with its pods, and
// nothing has changed for the quiet time and then for a probe's round trip.
func (p *Plane) Settle(ctx context.Context, quiet time.Duration) error {
	p.update(func(h *history) { h.changed = time.Now() })
	err := wait.PollUntilContextTimeout(
		ctx,
		20*time.Millisecond,
		settleTimeout,
		false,
		func(context.Context) (bool, error) {
			changed := p.lastChange()
			resting := func() bool {
				silence := time.Since(changed)
				return silence >= quiet && (silence >= stuckAfter || !p.busy())
			}
			if !resting() {
				return false, nil
			}
			err := p.probe(ctx)
			return resting() && p.lastChange().Equal(changed), err
		},
	)
	if wait.Interrupted(err) && ctx.Err() == nil {
		err = errors.New("the cluster never came to rest")
	}
	return errors.Join(err, recall(p, func(h *history) error { return h.failure }))
}

// OutwaitBackoff returns when no Pending pod is backing off any more, so that
// priority and age alone order the queue.
func (p *Plane) OutwaitBackoff() { time.Sleep(time.Until(p.lastChange().Add(longestBackoff))) }

func (p *Plane) lastChange() time.Time {
	return recall(p, func(h *history) time.Time { return h.changed })
}

func (p *Plane) busy() bool {
	pods := All[*corev1.Pod](p)
	return slices.ContainsFunc(p.live.everything(), func(object Object) bool { return !p.atRest(object, pods) })
}

func (p *Plane) atRest(object Object, pods []*corev1.Pod) bool {
	owned := func(pod *corev1.Pod) bool { return metav1.IsControlledBy(pod, object) }
	switch o := object.(type) {
	case *corev1.Pod:
		return p.podAtRest(o)
	case *appsv1.Deployment:
		return p.deploymentAtRest(o)
	case *appsv1.ReplicaSet:
		all, ready := countPods(pods, func(pod *corev1.Pod) bool { return owned(pod) && pod.DeletionTimestamp == nil })
		refused := len(o.Status.Conditions) > 0
		return o.Status.ObservedGeneration == o.Generation && (all == *o.Spec.Replicas || refused) &&
			o.Status.Replicas == all && o.Status.AvailableReplicas == ready
	case *appsv1.StatefulSet:
		all, ready := countPods(pods, owned)
		return o.Status.ObservedGeneration == o.Generation && o.Status.Replicas == all &&
			o.Status.ReadyReplicas == ready &&
			(ready < all || p.HasQuota() || complete(o))
	case *appsv1.DaemonSet:
		// Once a surge pod is ready, the old pod beside it has to go.
		_, ready := countPods(pods, func(pod *corev1.Pod) bool { return owned(pod) && pod.DeletionTimestamp == nil })
		return o.Status.ObservedGeneration == o.Generation && o.Status.NumberReady == ready
	case *batchv1.Job:
		all, _ := countPods(pods, owned)
		return (o.Status.StartTime != nil || *o.Spec.Suspend) && o.Status.Active == all
	case *policyv1.PodDisruptionBudget:
		return budgetAtRest(o, pods)
	case *corev1.ResourceQuota:
		return len(o.Status.Used) == len(o.Spec.Hard)
	case *corev1.PersistentVolume:
		return o.Status.Phase != corev1.VolumePending && (o.Status.Phase == corev1.VolumeBound || !boundByScheduler(o))
	case *corev1.PersistentVolumeClaim:
		return o.Status.Phase != corev1.ClaimPending ||
			o.Spec.VolumeName == "" && o.Annotations[volume.AnnSelectedNode] == ""
	}
	return true
}

// HasQuota reports whether a quota might keep pods from being created.
func (p *Plane) HasQuota() bool { return len(All[*corev1.ResourceQuota](p)) > 0 }

// complete reports whether a StatefulSet has no pod left to create or replace.
func complete(set *appsv1.StatefulSet) bool {
	toUpdate := *set.Spec.Replicas
	if strategy := set.Spec.UpdateStrategy; strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		toUpdate = 0
	} else if strategy.RollingUpdate != nil {
		toUpdate -= *strategy.RollingUpdate.Partition
	}
	return set.Status.Replicas == *set.Spec.Replicas && set.Status.UpdatedReplicas >= toUpdate
}

func boundByScheduler(v *corev1.PersistentVolume) bool {
	return v.Annotations[volume.AnnBoundByController] != ""
}

func (p *Plane) podAtRest(pod *corev1.Pod) bool {
	if pod.Spec.NodeName != "" {
		return !p.HasKubelet(pod) || pod.Status.Phase != corev1.PodPending && pod.DeletionTimestamp == nil
	}
	binding := slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil && bindingPoll > recall(p, func(h *history) time.Duration {
			return time.Since(h.claimChanged[pod.Namespace+"/"+v.PersistentVolumeClaim.ClaimName])
		})
	})
	reason := Condition(pod, corev1.PodScheduled).Reason
	return reason != "" && reason != corev1.PodReasonSchedulerError && pod.Status.NominatedNodeName == "" && !binding
}

func (p *Plane) deploymentAtRest(d *appsv1.Deployment) bool {
	var wanted, all, available int32
	for _, set := range All[*appsv1.ReplicaSet](p) {
		if metav1.IsControlledBy(set, d) {
			wanted = wanted + *set.Spec.Replicas
			all = all + set.Status.Replicas
			available = available + set.Status.AvailableReplicas
		}
	}
	// A controller that has scaled down scales up again, whether or not the pods fit.
	return d.Status.ObservedGeneration == d.Generation && (wanted >= *d.Spec.Replicas || d.Spec.Paused) &&
		d.Status.Replicas == all && d.Status.AvailableReplicas == available
}

func budgetAtRest(budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod) bool {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	if err != nil {
		return true
	}
	_, healthy := countPods(pods, func(pod *corev1.Pod) bool {
		return pod.Namespace == budget.Namespace && pod.DeletionTimestamp == nil &&
			selector.Matches(labels.Set(pod.Labels))
	})
	return budget.Status.ObservedGeneration == budget.Generation && budget.Status.CurrentHealthy == healthy
}

func countPods(pods []*corev1.Pod, counts func(*corev1.Pod) bool) (all, ready int32) {
	for _, pod := range pods {
		if counts(pod) {
			all++
			if Condition(pod, corev1.PodReady).Status == corev1.ConditionTrue {
				ready++
			}
		}
	}
	return all, ready
}
