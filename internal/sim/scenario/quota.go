package scenario

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// admit reports whether the API server would take one more of a workload's pods.
// If a quota has no room, the workload is synced again when a pod gives some back.
func (s *Simulation) admit(state *WorkloadState, pod *cluster.Pod) bool {
	if state.Refusal() != nil {
		return false
	}
	room, exceeded := s.quota.Room(pod)
	if state.refusedReplicaSet != nil && pod == state.current.pod {
		room = 0
		exceeded = state.refusedReplicaSet
	}
	admitted := room > 0
	if admitted {
		exceeded = nil
	} else if !slices.Contains(s.waitingForQuota, state) {
		journal.Append(s.journal, &s.waitingForQuota, state)
	}
	s.setOverQuota(state, exceeded)
	return admitted
}

func (s *Simulation) setOverQuota(state *WorkloadState, exceeded *quotas.Charge) {
	if state.overQuota != exceeded {
		s.touch(state)
		journal.Set(s.journal, &state.overQuota, exceeded)
	}
}

// OverQuota returns the charge that keeps pods from being created, and says
// why in a clause. It returns nil if there is none.
func (s *Simulation) OverQuota(state *WorkloadState) (*quotas.Charge, string) {
	if !s.isOverQuota(state) {
		return nil, ""
	}
	charge := cmp.Or(state.refusedReplicaSet, state.overQuota)
	return charge, charge.Exceeded(s.quota[charge.Limit.Index])
}

func (s *Simulation) isOverQuota(state *WorkloadState) bool {
	if state.refusedReplicaSet != nil {
		return s.Desired(state) > 0
	}
	if state.overQuota == nil {
		return false
	}
	wantsSurgePod := state.Controller == cluster.DaemonSet && s.Stalled(state)
	return state.uncreated() != 0 || wantsSurgePod
}

// chargeQuotas counts a pod into its quotas, or with a delta of -1 out of them.
func (s *Simulation) chargeQuotas(pod *Pod, delta int) {
	s.charge(pod.Charges, delta)
	if delta < 0 && len(pod.Charges) > 0 {
		s.wakeQuotaWaiters()
		journal.Set(s.journal, &s.waitingForQuota, nil)
	}
}

func (s *Simulation) charge(charges []quotas.Charge, delta int) {
	for _, charge := range charges {
		used := &s.quota[charge.Limit.Index]
		journal.Set(s.journal, used, *used+charge.Amount*int64(delta))
	}
}

// chargeObjectCount is chargeQuotas for a Terminating pod, which only count/pods still counts.
func (s *Simulation) chargeObjectCount(pod *Pod, delta int) {
	for _, charge := range pod.Charges {
		if charge.Limit.Name == "count/pods" {
			used := &s.quota[charge.Limit.Index]
			journal.Set(s.journal, used, *used+charge.Amount*int64(delta))
			s.wakeQuotaWaiters()
		}
	}
}

func (s *Simulation) wakeQuotaWaiters() {
	for _, state := range s.waitingForQuota {
		s.requestSync(state)
	}
}

// claimReplicaSet counts the ReplicaSet of a workload's newest revision into the quotas, if they have room for it.
func (s *Simulation) claimReplicaSet(state *WorkloadState) {
	limits := s.Cluster.ReplicaSetLimits(state.Workload)
	for _, limit := range limits {
		if s.quota[limit.Index] >= limit.Hard {
			journal.Set(s.journal, &state.refusedReplicaSet, &quotas.Charge{Limit: limit, Amount: 1})
			return
		}
	}
	if len(limits) > 0 {
		journal.Set(s.journal, &state.refusedReplicaSet, nil)
		s.releaseReplicaSets(state, -1)
	}
}

// pruneReplicaSets deletes those beyond a Deployment's history, as it does once a rollout has finished.
func (s *Simulation) pruneReplicaSets(state *WorkloadState) {
	if excess := state.replicaSets - 1 - state.RevisionHistoryLimit(); excess > 0 {
		s.releaseReplicaSets(state, excess)
	}
}

// releaseReplicaSets counts some ReplicaSets out of the quotas, or with a count below 0 into them.
func (s *Simulation) releaseReplicaSets(state *WorkloadState, count int) {
	journal.Add(s.journal, &state.replicaSets, -count)
	for _, limit := range s.Cluster.ReplicaSetLimits(state.Workload) {
		used := &s.quota[limit.Index]
		journal.Set(s.journal, used, *used-int64(count))
	}
}
