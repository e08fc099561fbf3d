package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// quotaFaults finds the pods that a ResourceQuota refuses, when the unit is applied or scaled to its maximum.
func (a *Analysis) quotaFaults() []Fault {
	faults := slices.Concat(a.admitInOrder(), a.refusedReplicaSets(), a.refusedVolumes())
	refusedOnApply := faultsOnApply(faults)
	faults = append(faults, a.refusedSamples()...)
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

// refusedSamples finds the pods that are larger than a whole quota.
func (a *Analysis) refusedSamples() (faults []Fault) {
	unused := make(cluster.QuotaUse, len(a.cluster.QuotaLimits))
	for _, w := range a.cluster.Accepted() {
		if w.Sample == "" || w.Refusal() != nil {
			continue
		}
		if room, charge := unused.Room(w.Pod); room == 0 {
			cause := Cause{Reason: OverQuota, Quota: charge.Limit, Clause: charge.Exceeded(0)}
			faults = append(faults, newFault(Refused, w, scenario.Applied, cause))
		}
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

// refusedSurges finds the rollouts that end, but only after a quota has refused some of their extra pods.
func (a *Analysis) refusedSurges(earlier []Fault) (faults []Fault) {
	for _, w := range a.workloadsUnderQuota() {
		isOfWorkload := func(f Fault) bool { return f.Workload == w }
		rolls := w.Controller == cluster.Deployment && w.Strategy.Kind == cluster.Rolling && !w.ReplicasUnknown
		if !rolls || slices.ContainsFunc(earlier, isOfWorkload) {
			continue
		}
		surge, _ := w.RollingLimits(w.Replicas)
		surge = min(surge, w.Replicas)
		if admitted, cause := a.quotas.wouldAdmit(w, surge); cause != nil {
			f := newFault(Refused, w, scenario.Rollout, *cause)
			f.Severity = finding.Note
			f.Desired = surge
			f.Size = surge - admitted
			faults = append(faults, f)
		}
	}
	return faults
}
