package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

// VolumeQuota is the quota on storage that ends a StatefulSet's growth.
type VolumeQuota struct {
	// Pods is how many pods get their claims. PodsIfFirst is how many would, before any other new claim.
	Pods, PodsIfFirst int
	Charge            *quotas.Charge
	// Clause has the numbers.
	Clause string
}

// chargeDeclaredClaims admits the claims that are objects of their own, the inventory's first.
func (b *builder) chargeDeclaredClaims() {
	b.Claimed = make(QuotaUse, len(b.QuotaLimits))
	b.claimedAlready = make(QuotaUse, len(b.QuotaLimits))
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
			b.claimedAlready.TakeCharges(claim.charges, 1)
		} else {
			added = append(added, claim)
		}
	}
	copy(b.Claimed, b.claimedAlready)
	for _, claim := range added {
		if room, tightest := b.Claimed.RoomFor(claim.charges); room == 0 {
			roomIfFirst, _ := b.claimedAlready.RoomFor(claim.charges)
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

// chargeClaimTemplates gives the StatefulSets their claims in the order of arrival, and then finds how far each
// could grow. Such claims outlive their pods, so no event frees any.
func (b *builder) chargeClaimTemplates() {
	hasTemplates := func(w *Workload) bool { return len(w.ClaimTemplates) > 0 && w.Refusal() == nil }
	if !b.admission.Quotas.LimitsClaims() {
		return
	}
	sets := lists.Filter(b.Workloads, hasTemplates)
	for _, w := range sets {
		w.VolumeQuota = b.claimOrdinals(b.Claimed, w, 0, w.Replicas)
	}
	for _, w := range sets {
		if w.VolumeQuota == nil {
			w.VolumeQuota = b.claimOrdinals(slices.Clone(b.Claimed), w, w.Replicas, kube.MostNodes)
		}
		if w.VolumeQuota == nil {
			continue
		}
		w.VolumeQuota.PodsIfFirst = w.Replicas
		if ifFirst := b.claimOrdinals(slices.Clone(b.claimedAlready), w, 0, w.Replicas); ifFirst != nil {
			w.VolumeQuota.PodsIfFirst = ifFirst.Pods
		}
	}
}

// claimOrdinals charges the claims of some pods. It returns nil if the quotas admit them all.
func (b *builder) claimOrdinals(used QuotaUse, w *Workload, from, to int) *VolumeQuota {
	for ordinal := from; ordinal < min(to, kube.MostNodes); ordinal++ {
		var usage quotas.Usage
		for _, mount := range b.Storage.Mounts(w, w.Pod, w.FirstOrdinal+ordinal) {
			if mount.PerPod && !mount.Ephemeral && mount.Object == nil {
				usage = usage.Plus(mount.Usage())
			}
		}
		charges := b.admission.Quotas.ClaimCharges(w.Ref.Namespace, usage)
		if room, tightest := used.RoomFor(charges); room == 0 && ordinal >= w.claimedOrdinals() {
			return &VolumeQuota{Pods: ordinal, Charge: tightest, Clause: tightest.Exceeded(used[tightest.Limit.Index])}
		}
		if usage != nil && len(charges) == 0 {
			break // No quota counts its claims.
		}
		used.TakeCharges(charges, 1)
	}
	return nil
}

// claimedOrdinals counts the pods that have their claims already, whatever the quotas say now.
func (w *Workload) claimedOrdinals() int {
	if w.Before == nil {
		return w.InheritedPods
	}
	inBase := w.Before.Replicas
	if quota := w.Before.VolumeQuota; quota != nil {
		inBase = min(inBase, quota.Pods)
	}
	return max(inBase, w.InheritedPods)
}
