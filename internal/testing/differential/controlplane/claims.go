//go:build differential

package controlplane

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/lists"

	corev1 "k8s.io/api/core/v1"

	resourcev1 "k8s.io/api/resource/v1"
)

// collectClaimsOf does for a deleted pod's ResourceClaims what the garbage collector does.
func (p *Plane) collectClaimsOf(ctx context.Context, pod *corev1.Pod) error {
	if len(pod.Spec.ResourceClaims) == 0 {
		return nil
	}
	claims, err := p.Client.ResourceV1().ResourceClaims(pod.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for i := range claims.Items {
		if claim := &claims.Items[i]; metav1.IsControlledBy(claim, pod) {
			err = errors.Join(err, p.Delete(ctx, claim))
		}
	}
	return err
}

// resourceClaimAtRest is false while the controller has yet to free what a deleted pod had.
func resourceClaimAtRest(claim *resourcev1.ResourceClaim, pods []*corev1.Pod) bool {
	exists := func(consumer resourcev1.ResourceClaimConsumerReference) bool {
		return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.UID == consumer.UID })
	}
	return claim.DeletionTimestamp == nil && lists.All(claim.Status.ReservedFor, exists)
}

// claimantAtRest is podAtRest for a Pending pod with resource claims. It may be backing off after a device was
// freed, and it has no condition at all while a quota refuses its claim.
func (p *Plane) claimantAtRest(pod *corev1.Pod) bool {
	wasTried := Condition(pod, corev1.PodScheduled).Reason != "" && pod.Status.NominatedNodeName == ""
	return (wasTried || p.HasQuota()) && time.Since(p.lastChange()) > longestBackoff
}
