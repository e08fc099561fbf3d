package scenario

import (
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// enqueue hands a new pod to the scheduler. The claims that are made for it come after it, so a quota that
// refuses one of those leaves the pod Pending.
func (s *Simulation) enqueue(pod *Pod) {
	if room, _ := s.quota.RoomFor(pod.ClaimCharges); room == 0 {
		pod.AwaitsClaim = true
		journal.Append(s.journal, &s.awaitingClaims, pod)
	} else {
		s.chargeClaims(pod, 1)
	}
	s.Scheduler.Enqueue(&pod.Pod)
}

func (s *Simulation) chargeClaims(pod *Pod, delta int) { s.charge(pod.ClaimCharges, delta) }

// deleteClaims follows a pod's deletion. What its claims took goes to the pods that have waited longest.
func (s *Simulation) deleteClaims(pod *Pod) {
	if len(pod.ClaimCharges) == 0 {
		return
	}
	if !pod.AwaitsClaim {
		s.chargeClaims(pod, -1)
	}
	var stillWaiting []*Pod
	for _, waiting := range s.awaitingClaims {
		switch room, _ := s.quota.RoomFor(waiting.ClaimCharges); {
		case waiting.deleted:
		case room == 0:
			stillWaiting = append(stillWaiting, waiting)
		default:
			journal.Set(s.journal, &waiting.AwaitsClaim, false)
			s.enqueue(waiting)
		}
	}
	journal.Set(s.journal, &s.awaitingClaims, stillWaiting)
}

// ClaimOverQuota returns the charge that keeps a pod from getting its claims, and says why in a clause.
func (s *Simulation) ClaimOverQuota(pod *Pod) (*quotas.Charge, string) {
	_, tightest := s.quota.RoomFor(pod.ClaimCharges)
	return tightest, tightest.Exceeded(s.quota[tightest.Limit.Index])
}

// admitsVolumes reports whether the quotas take the claims of a StatefulSet's pod, which are made before it.
func (s *Simulation) admitsVolumes(state *WorkloadState, ordinal int) bool {
	if ordinal < state.claimedOrdinals {
		return true
	}
	room, exceeded := s.quota.RoomFor(s.Cluster.VolumeCharges(state.Workload, ordinal))
	if room > 0 {
		exceeded = nil
		s.claimVolumes(state, ordinal)
	}
	s.setOverQuota(state, exceeded)
	return room > 0
}

// claimVolumes charges the claims of the pods up to an ordinal.
func (s *Simulation) claimVolumes(state *WorkloadState, ordinal int) {
	for state.claimedOrdinals <= ordinal {
		s.charge(s.Cluster.VolumeCharges(state.Workload, state.claimedOrdinals), 1)
		journal.Add(s.journal, &state.claimedOrdinals, 1)
	}
}
