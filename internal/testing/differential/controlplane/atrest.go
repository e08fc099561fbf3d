//go:build differential

package controlplane

import (
	"slices"
	"time"

	resourcev1 "k8s.io/api/resource/v1"

	appsv1 "k8s.io/api/apps/v1"

	batchv1 "k8s.io/api/batch/v1"

	corev1 "k8s.io/api/core/v1"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/lists"
)

// bindingPoll covers the second for which the scheduler sleeps between
// looks at the PersistentVolumeClaims that it has asked to be bound.
const bindingPoll = 1500 * time.Millisecond

// isAtRest reports whether no controller, scheduler or kubelet has work left on any object.
func (p *Plane) isAtRest() bool {
	pods := All[*corev1.Pod](p)
	return lists.All(p.live.everything(), func(object Object) bool { return p.objectAtRest(object, pods) })
}

func (p *Plane) objectAtRest(object Object, pods []*corev1.Pod) bool {
	switch o := object.(type) {
	case *corev1.Pod:
		return p.podAtRest(o)
	case *appsv1.Deployment:
		return p.deploymentAtRest(o)
	case *appsv1.ReplicaSet:
		return replicaSetAtRest(o, pods)
	case *appsv1.StatefulSet:
		return p.statefulSetAtRest(o, pods)
	case *appsv1.DaemonSet:
		return daemonSetAtRest(o, pods)
	case *batchv1.Job:
		return jobAtRest(o, pods)
	case *policyv1.PodDisruptionBudget:
		return budgetAtRest(o, pods)
	case *corev1.ResourceQuota:
		return len(o.Status.Used) == len(o.Spec.Hard) && equality.Semantic.DeepEqual(o.Status.Hard, o.Spec.Hard)
	case *corev1.PersistentVolume:
		return volumeAtRest(o)
	case *corev1.PersistentVolumeClaim:
		return claimAtRest(o)
	case *resourcev1.ResourceClaim:
		return resourceClaimAtRest(o, pods)
	}
	return true
}

func (p *Plane) podAtRest(pod *corev1.Pod) bool {
	if pod.Spec.NodeName != "" {
		needsKubelet := pod.Status.Phase == corev1.PodPending || pod.DeletionTimestamp != nil
		return !needsKubelet || !p.HasKubelet(pod)
	}
	if len(pod.Spec.ResourceClaims) > 0 {
		return p.claimantAtRest(pod)
	}
	reason := Condition(pod, corev1.PodScheduled).Reason
	isUnschedulable := reason != "" && reason != corev1.PodReasonSchedulerError
	isPreempting := pod.Status.NominatedNodeName != ""
	return isUnschedulable && !isPreempting && !p.hasFreshlyBoundClaim(pod)
}

// hasFreshlyBoundClaim reports whether the scheduler may not have seen yet that a claim of the pod is bound.
func (p *Plane) hasFreshlyBoundClaim(pod *corev1.Pod) bool {
	for _, v := range pod.Spec.Volumes {
		if v.PersistentVolumeClaim == nil {
			continue
		}
		claim := types.NamespacedName{Namespace: pod.Namespace, Name: v.PersistentVolumeClaim.ClaimName}
		changed := readHistory(p, func(h *history) time.Time { return h.claimChanged[claim] })
		if time.Since(changed) < bindingPoll {
			return true
		}
	}
	return false
}

func (p *Plane) deploymentAtRest(d *appsv1.Deployment) bool {
	if slices.ContainsFunc(d.Status.Conditions, isReplicaSetRefused) {
		return true
	}
	var wanted, all, available int32
	for _, set := range All[*appsv1.ReplicaSet](p) {
		if metav1.IsControlledBy(set, d) {
			wanted += *set.Spec.Replicas
			all += set.Status.Replicas
			available += set.Status.AvailableReplicas
		}
	}
	isObserved := d.Status.ObservedGeneration == d.Generation
	isCounted := d.Status.Replicas == all && d.Status.AvailableReplicas == available
	// A controller that has scaled down scales up again, whether or not the pods fit.
	willScaleUp := wanted < *d.Spec.Replicas && !d.Spec.Paused
	return isObserved && isCounted && !willScaleUp
}

func isReplicaSetRefused(condition appsv1.DeploymentCondition) bool {
	return condition.Reason == "ReplicaSetCreateError"
}

func replicaSetAtRest(set *appsv1.ReplicaSet, pods []*corev1.Pod) bool {
	all, ready := countPods(pods, activePodsOf(set))
	isObserved := set.Status.ObservedGeneration == set.Generation
	isCounted := set.Status.Replicas == all && set.Status.AvailableReplicas == ready
	// The only condition of a ReplicaSet is ReplicaFailure.
	isRefused := len(set.Status.Conditions) > 0
	willScale := all != *set.Spec.Replicas && !isRefused
	return isObserved && isCounted && !willScale
}

func (p *Plane) statefulSetAtRest(set *appsv1.StatefulSet, pods []*corev1.Pod) bool {
	all, ready := countPods(pods, podsOf(set))
	isObserved := set.Status.ObservedGeneration == set.Generation
	isCounted := set.Status.Replicas == all && set.Status.ReadyReplicas == ready
	mayBeBlocked := ready < all || p.HasQuota()
	return isObserved && isCounted && (mayBeBlocked || isComplete(set))
}

// HasQuota reports whether a quota might keep pods from being created.
func (p *Plane) HasQuota() bool { return len(All[*corev1.ResourceQuota](p)) > 0 }

// isComplete reports whether a StatefulSet has no pod left to create or replace.
func isComplete(set *appsv1.StatefulSet) bool {
	toUpdate := *set.Spec.Replicas
	strategy := set.Spec.UpdateStrategy
	if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		toUpdate = 0
	} else if strategy.RollingUpdate != nil {
		toUpdate -= *strategy.RollingUpdate.Partition
	}
	return set.Status.Replicas == *set.Spec.Replicas && set.Status.UpdatedReplicas >= toUpdate
}

func daemonSetAtRest(set *appsv1.DaemonSet, pods []*corev1.Pod) bool {
	// NumberReady counts nodes. So it is too low while a ready surge pod waits for the old pod to go.
	_, ready := countPods(pods, activePodsOf(set))
	return set.Status.ObservedGeneration == set.Generation && set.Status.NumberReady == ready
}

func jobAtRest(job *batchv1.Job, pods []*corev1.Pod) bool {
	all, _ := countPods(pods, podsOf(job))
	willStart := job.Status.StartTime == nil && !*job.Spec.Suspend
	return !willStart && job.Status.Active == all
}

func budgetAtRest(budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod) bool {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	if err != nil {
		return true
	}
	_, healthy := countPods(pods, func(pod *corev1.Pod) bool {
		isSelected := pod.Namespace == budget.Namespace && selector.Matches(labels.Set(pod.Labels))
		return isSelected && pod.DeletionTimestamp == nil
	})
	return budget.Status.ObservedGeneration == budget.Generation && budget.Status.CurrentHealthy == healthy
}

func volumeAtRest(v *corev1.PersistentVolume) bool {
	if isChosenForClaim := v.Annotations[volume.AnnBoundByController] != ""; isChosenForClaim {
		return v.Status.Phase == corev1.VolumeBound
	}
	return v.Status.Phase != corev1.VolumePending
}

func claimAtRest(claim *corev1.PersistentVolumeClaim) bool {
	willBind := claim.Spec.VolumeName != "" || claim.Annotations[volume.AnnSelectedNode] != ""
	return claim.Status.Phase != corev1.ClaimPending || !willBind
}

func podsOf(owner Object) func(*corev1.Pod) bool {
	return func(pod *corev1.Pod) bool { return metav1.IsControlledBy(pod, owner) }
}

// activePodsOf is podsOf without those that are terminating.
func activePodsOf(owner Object) func(*corev1.Pod) bool {
	return func(pod *corev1.Pod) bool { return metav1.IsControlledBy(pod, owner) && pod.DeletionTimestamp == nil }
}

func countPods(pods []*corev1.Pod, matches func(*corev1.Pod) bool) (all, ready int32) {
	for _, pod := range lists.Filter(pods, matches) {
		all++
		if Condition(pod, corev1.PodReady).Status == corev1.ConditionTrue {
			ready++
		}
	}
	return all, ready
}
