package cluster

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"math"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// QuotaUse is how much of each of Cluster.QuotaLimits is taken.
type QuotaUse []int64

// Room returns how many more such pods the quotas admit, and the charge that
// runs out first, which is nil when none ever does.
func (u QuotaUse) Room(pod *Pod) (int, *quotas.Charge) { return u.RoomFor(pod.Charges) }

// RoomFor is Room for any charges.
func (u QuotaUse) RoomFor(charges []quotas.Charge) (int, *quotas.Charge) {
	room := resources.Boundless
	var tightest *quotas.Charge
	for i, charge := range charges {
		if charge.Amount <= 0 {
			continue
		}
		left := max(charge.Limit.Hard-u[charge.Limit.Index], 0)
		if fits := left / charge.Amount; fits < room {
			room = fits
			tightest = &charges[i]
		}
	}
	return int(min(room, math.MaxInt)), tightest
}

// Take charges a number of pods, and stops short of overflowing.
func (u QuotaUse) Take(pod *Pod, count int) { u.TakeCharges(pod.Charges, count) }

// TakeCharges is Take for any charges.
func (u QuotaUse) TakeCharges(charges []quotas.Charge, count int) {
	for _, charge := range charges {
		i := charge.Limit.Index
		u[i] = min(u[i]+resources.Times(charge.Amount, count), math.MaxInt64/2)
	}
}

// compareQuotas fills in QuotaRaise.
func (b *builder) compareQuotas(base []*quotas.Limit) {
	type limitID struct {
		quota finding.Object
		name  corev1.ResourceName
	}
	hardBefore := map[limitID]int64{}
	for _, limit := range base {
		hardBefore[limitID{quota: limit.Object.Ref, name: limit.Name}] = limit.Hard
	}
	b.QuotaRaise = make(QuotaUse, len(b.QuotaLimits))
	for i, limit := range b.QuotaLimits {
		before, wasThere := hardBefore[limitID{quota: limit.Object.Ref, name: limit.Name}]
		if !wasThere {
			before = math.MaxInt64 / 4
		}
		b.QuotaRaise[i] = limit.Hard - before
	}
}

// ReplicaSetLimits lists the limits that each ReplicaSet of a workload counts against.
func (c *Cluster) ReplicaSetLimits(w *Workload) []*quotas.Limit {
	if w.Controller != Deployment && w.Ref.Kind != "ReplicaSet" {
		return nil
	}
	return c.admission.Quotas.OnReplicaSets(w.Ref.Namespace)
}

// countReplicaSets counts those that the inventory lists, and those that it shows only as the owners of pods.
func (b *builder) countReplicaSets() {
	b.ReplicaSets = make(QuotaUse, len(b.QuotaLimits))
	for _, limit := range lists.Filter(b.QuotaLimits, (*quotas.Limit).CountsReplicaSets) {
		names := map[string]bool{}
		for _, object := range b.inventory.Objects {
			ref := object.Ref
			if ref.Namespace != limit.Object.Ref.Namespace {
				continue
			}
			if pod, isPod := object.Value.(*corev1.Pod); isPod && !hasFinished(pod) {
				ref, _ = controllerOf(pod)
			}
			if ref.Kind == "ReplicaSet" {
				names[ref.Name] = true
			}
		}
		b.ReplicaSets[limit.Index] = int64(len(names))
	}
}

// RevisionHistoryLimit is how many old ReplicaSets a Deployment keeps.
func (w *Workload) RevisionHistoryLimit() int {
	const usual = 10
	if deployment, is := w.Value.(*appsv1.Deployment); is {
		return intOr(deployment.Spec.RevisionHistoryLimit, usual)
	}
	return usual
}
