package analysis

import (
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// quotaFaults finds the pods that a ResourceQuota refuses, when the unit is applied or scaled to its maximum.
func (a *Analysis) quotaFaults() []Fault {
	faults := append(a.admitInOrder(), a.refusedReplicaSets()...)
	refusedOnApply := faultsOnApply(faults)
	for _, w := range a.workloadsUnderQuota() {
		more := w.MostReplicas() - w.Replicas
		admitted, cause := a.quotas.wouldAdmit(w, more)
		if cause == nil || refusedOnApply[w] != nil {
			continue
		}
		// The cause is not certain, since an autoscaler may never reach its maximum.
		f := newFault(Refused, w, scenario.HPAMax, *cause)
		f.Desired = w.MostReplicas()
		f.Size = more - admitted
		faults = append(faults, f)
	}
	return faults
}

// admitInOrder admits the workloads as they arrive. A refusal is certain if any other order has one too.
func (a *Analysis) admitInOrder() (faults []Fault) {
	q := a.quotas
	hasError := map[*quotas.Limit]bool{}
	for _, w := range a.workloadsUnderQuota() {
		pods, needed := a.podsToAdmit(w)
		staying := min(a.stayingCount(w), pods)
		admitted, cause := q.wouldAdmit(w, pods-staying)
		q.admitted.Take(w.Pod, admitted)
		if cause == nil {
			continue
		}
		f := newFault(Refused, w, scenario.Applied, *cause)
		f.Desired = pods
		f.Size = pods - staying - admitted

		limit := cause.Quota
		admittedIfFirst, _ := q.fixed.Room(w.Pod)
		admittedIfFirst = max(admittedIfFirst, staying)
		switch {
		case admittedIfFirst < needed:
			f.markCertain(needed - admittedIfFirst)
			hasError[limit] = true
		case !hasError[limit] && q.isSureToRefuseOneOfSeveral(limit, w):
			// This proves one refusal only, so any further ones stay warnings.
			f.Cause().Certain = true
			f.Rivals = lists.Without(q.competitors[limit], w)
			hasError[limit] = true
		}
		f.updateSeverity()
		faults = append(faults, f)
	}
	return faults
}

// refusedReplicaSets finds the workloads that get no pod at all, since a quota refuses their first ReplicaSet.
func (a *Analysis) refusedReplicaSets() (faults []Fault) {
	if a.sim == nil {
		return nil
	}
	for _, state := range a.sim.States {
		charge, clause := a.sim.OverQuota(state)
		if charge != nil && charge.Limit.CountsReplicaSets() && !a.sim.Stalled(state) {
			cause := Cause{Reason: OverQuota, Quota: charge.Limit, Clause: clause}
			faults = append(faults, newFault(Refused, state.Workload, scenario.Applied, cause))
		}
	}
	return faults
}
