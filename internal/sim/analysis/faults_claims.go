package analysis

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// unmetClaim finds a claim of a workload's pods that fails whatever the nodes are like, or returns nil.
func (a *Analysis) unmetClaim(w *cluster.Workload) *Cause {
	if !w.Simulated() || w.Replicas == 0 {
		return nil
	}
	cause := cmp.Or(a.undefinedClaim(w), a.neverBoundClaim(w), a.claimsOverQuota(w))
	if cause != nil && len(w.StayingPods()) > 0 {
		cause.Certain = false
	}
	return cause
}

func (a *Analysis) undefinedClaim(w *cluster.Workload) *Cause {
	for _, undefined := range w.Pod.Devices.Undefined {
		isDeleted := a.overBase != nil && a.overBase.Change.Deleted[undefined.Ref]
		if undefined.Blocks || isDeleted {
			return &Cause{Reason: ClaimUndefined, Undefined: undefined, IsDeleted: isDeleted, Certain: undefined.IsSure}
		}
	}
	return nil
}

func (a *Analysis) neverBoundClaim(w *cluster.Workload) *Cause {
	mounts := lists.Filter(a.mountsOfFirstPod(w), hasObstacle)
	if len(mounts) == 0 {
		return nil
	}
	// The other pods' claims may be bound already.
	differsByPod := mounts[0].PerPod && mounts[0].Object != nil && w.Replicas > 1
	if differsByPod {
		return nil
	}
	return &Cause{Reason: NeverBound, Mount: &mounts[0], Certain: mounts[0].Obstacle.IsSure}
}

func (a *Analysis) mountsOfFirstPod(w *cluster.Workload) []storage.Mount {
	return a.cluster.Storage.Mounts(w, w.Pod, w.Ordinal(0))
}

// claimsOverQuota is for a workload whose claims exceed a quota all by themselves.
func (a *Analysis) claimsOverQuota(w *cluster.Workload) *Cause {
	room, tightest := make(cluster.QuotaUse, len(a.cluster.QuotaLimits)).RoomFor(w.Pod.ClaimCharges)
	if room >= neededPods(w) || a.quotas.mayRefuse(w) {
		return nil
	}
	return &Cause{
		Reason:  ClaimOverQuota,
		Certain: true,
		Bound:   &Bound{MaxPods: room},
		Quota:   tightest.Limit,
		Clause:  tightest.Exceeded(tightest.Amount * int64(room)),
	}
}

// refusedVolumes finds the StatefulSets whose pods are not made, since a quota refuses their claims.
func (a *Analysis) refusedVolumes() (faults []Fault) {
	used := slices.Clone(a.cluster.Claimed)
	var whole []*cluster.Workload
	for _, w := range a.cluster.Workloads {
		if len(w.ClaimTemplates) == 0 || w.Refusal() != nil {
			continue
		}
		pods, needed := a.podsToAdmit(w)
		admitted, cause := a.claimVolumes(used, w, 0, pods)
		if cause == nil {
			whole = append(whole, w)
			continue
		}
		f := newFault(Refused, w, scenario.Applied, *cause)
		f.Size = pods - admitted
		if ifFirst, _ := a.claimVolumes(slices.Clone(a.cluster.ClaimedAlready), w, 0, pods); ifFirst < needed {
			f.markCertain(needed - ifFirst)
			f.updateSeverity()
		}
		faults = append(faults, f)
	}
	for _, w := range whole {
		if admitted, cause := a.claimVolumes(slices.Clone(used), w, w.Replicas, w.MostReplicas()); cause != nil {
			f := newFault(Refused, w, scenario.HPAMax, *cause)
			f.Desired = w.MostReplicas()
			f.Size = f.Desired - admitted
			faults = append(faults, f)
		}
	}
	return faults
}

// claimVolumes charges the claims of a range of ordinals. It returns the first that is refused, and the cause.
func (a *Analysis) claimVolumes(used cluster.QuotaUse, w *cluster.Workload, from, to int) (int, *Cause) {
	for ordinal := from; ordinal < min(to, kube.MostNodes); ordinal++ {
		charges := a.cluster.VolumeCharges(w, ordinal)
		// A pod that runs has its claims, whatever the quotas say now.
		if room, tightest := used.RoomFor(charges); room == 0 && ordinal >= w.InheritedPods {
			clause := tightest.Exceeded(used[tightest.Limit.Index])
			return ordinal, &Cause{Reason: OverQuota, Quota: tightest.Limit, Clause: clause}
		}
		used.TakeCharges(charges, 1)
	}
	return to, nil
}
