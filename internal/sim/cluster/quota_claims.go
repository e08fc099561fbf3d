package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

// chargeDeclaredClaims admits the claims that are objects of their own, the inventory's first.
func (b *builder) chargeDeclaredClaims() {
	b.Claimed = make(QuotaUse, len(b.QuotaLimits))
	b.ClaimedAlready = make(QuotaUse, len(b.QuotaLimits))
	if !b.admission.Quotas.LimitsClaims() {
		return
	}
	exists := map[finding.Object]bool{}
	for _, object := range b.inventory.NonPods() {
		exists[object.Ref] = true
	}
	var added []declaredClaim
	for _, claim := range b.declaredClaims() {
		if exists[claim.ref] || b.Change != nil && b.Change.stored[claim.ref] != nil {
			b.ClaimedAlready.TakeCharges(claim.charges, 1)
		} else {
			added = append(added, claim)
		}
	}
	copy(b.Claimed, b.ClaimedAlready)
	for _, claim := range added {
		if room, tightest := b.Claimed.RoomFor(claim.charges); room == 0 {
			roomIfFirst, _ := b.ClaimedAlready.RoomFor(claim.charges)
			claim.refuse(tightest.Refuses(b.Claimed[tightest.Limit.Index], "it"), roomIfFirst == 0)
		} else {
			b.Claimed.TakeCharges(claim.charges, 1)
		}
	}
}

type declaredClaim struct {
	ref     finding.Object
	charges []quotas.Charge
	refuse  func(clause string, isSure bool)
}

func (b *builder) declaredClaims() (claims []declaredClaim) {
	add := func(ref finding.Object, usage quotas.Usage, refuse func(string, bool)) {
		charges := b.admission.Quotas.ClaimCharges(ref.Namespace, usage)
		claims = append(claims, declaredClaim{ref: ref, charges: charges, refuse: refuse})
	}
	isPod := func(owner metav1.OwnerReference) bool { return owner.Kind == "Pod" }
	for _, claim := range b.Storage.index.Claims() {
		// An ephemeral claim counts with its pod.
		if !slices.ContainsFunc(claim.Object.Value.GetOwnerReferences(), isPod) {
			add(claim.Ref, claim.Usage(), claim.RefuseForQuota)
		}
	}
	for _, spec := range b.devices.NamedClaims() {
		ref := spec.Object.Ref
		add(ref, spec.Usage(), func(clause string, _ bool) { b.devices.RefuseForQuota(ref, clause) })
	}
	return claims
}

// chargePodClaims fills in a pod's ClaimCharges.
func (b *builder) chargePodClaims(pod *Pod) {
	pod.ClaimCharges = nil
	if !b.admission.Quotas.LimitsClaims() {
		return
	}
	usage := pod.Devices.Usage
	for _, mount := range b.Storage.index.Mounts(&storage.Pod{Volumes: pod.Spec.Volumes, Fields: &podFields}) {
		if mount.Ephemeral {
			usage = usage.Plus(mount.Usage())
		}
	}
	pod.ClaimCharges = b.admission.Quotas.ClaimCharges(pod.Namespace, usage)
}

// VolumeCharges lists what the claims that a StatefulSet makes for a pod take from quotas. Those outlive the pod.
func (c *Cluster) VolumeCharges(w *Workload, ordinal int) []quotas.Charge {
	if len(w.ClaimTemplates) == 0 || !c.admission.Quotas.LimitsClaims() {
		return nil
	}
	var usage quotas.Usage
	for _, mount := range c.Storage.Mounts(w, w.Pod, w.Ordinal(ordinal)) {
		if mount.PerPod && !mount.Ephemeral && mount.Object == nil {
			usage = usage.Plus(mount.Usage())
		}
	}
	return c.admission.Quotas.ClaimCharges(w.Ref.Namespace, usage)
}
