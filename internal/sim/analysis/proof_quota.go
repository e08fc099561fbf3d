package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// quotaUsage adds up, in several ways, what pods take from the ResourceQuotas. Pending pods
// count as much as running ones, so this needs no nodes.
type quotaUsage struct {
	// requested is the most that may be asked for. A limit that covers it refuses nobody.
	requested cluster.QuotaUse
	// admitted is what gets in when the workloads arrive in the simulation's order.
	admitted cluster.QuotaUse
	// fixed is what the fixed pods take, which no newcomer can have.
	fixed cluster.QuotaUse
	// lasting is what is sure to be asked for and never given back. A limit below it is sure to refuse somebody.
	lasting cluster.QuotaUse
	// competitors are the workloads that ask for the part of lasting that is not fixed.
	competitors map[*quotas.Limit][]*cluster.Workload
	// freedByRollout holds the limits that get room for a moment, when some rollout deletes an old pod first.
	freedByRollout map[*quotas.Limit]bool
}

// newQuotaUsage fills in requested, and admits the existing pods. The fixed pods depend on that, and
// the rest depends on them, so it is left to addLastingUsage.
func (a *Analysis) newQuotaUsage() *quotaUsage {
	limits := len(a.cluster.QuotaLimits)
	q := &quotaUsage{
		requested:      make(cluster.QuotaUse, limits),
		admitted:       make(cluster.QuotaUse, limits),
		fixed:          make(cluster.QuotaUse, limits),
		lasting:        make(cluster.QuotaUse, limits),
		competitors:    map[*quotas.Limit][]*cluster.Workload{},
		freedByRollout: map[*quotas.Limit]bool{},
	}
	for _, owner := range a.cluster.ExistingWorkloads {
		for _, existing := range owner.ExistingPods {
			q.requested.Take(existing.Pod, 1)
			if !a.isPreemptedForGood(owner) {
				q.admitted.Take(existing.Pod, 1)
			}
		}
	}
	for _, w := range a.workloadsUnderQuota() {
		q.requested.Take(w.Pod, a.desiredPods(w))
		q.admitted.Take(w.Pod, a.stayingCount(w))
	}
	for _, pod := range a.cluster.WaitingPods {
		q.requested.Take(pod, 1)
		q.admitted.Take(pod, 1)
	}
	return q
}

// isPreemptedForGood reports whether a workload is a preempted pod that no controller replaces.
func (a *Analysis) isPreemptedForGood(w *cluster.Workload) bool {
	return a.sim != nil && w.Controller == cluster.BarePod && len(a.sim.StateOf(w).Preempted) > 0
}

func (a *Analysis) workloadsUnderQuota() []*cluster.Workload {
	isCharged := func(w *cluster.Workload) bool { return len(w.Pod.Charges) > 0 && w.Refusal() == nil }
	return lists.Filter(a.cluster.Workloads, isCharged)
}

// addLastingUsage sums up the pods that want their quota for good. A controller asks again for a
// pod that was preempted, so its demand lasts, although it may then be the one that is refused.
func (a *Analysis) addLastingUsage() {
	q := a.quotas
	for _, owner := range a.cluster.ExistingWorkloads {
		for _, existing := range owner.ExistingPods {
			if a.fixed.usesQuota[existing] {
				q.fixed.Take(existing.Pod, 1)
				q.lasting.Take(existing.Pod, 1)
			} else if existing.Lasting && owner.Controller != cluster.BarePod {
				q.addCompetitor(owner, existing.Pod, 1)
			}
		}
	}
	for _, w := range a.workloadsUnderQuota() {
		mayBeLostForGood := w.Controller == cluster.BarePod && !isSafeFrom(a.fixed.highestWithDaemonSets, w.Pod)
		if !w.RunsToCompletion() && !mayBeLostForGood {
			_, needed := a.podsToAdmit(w)
			q.addCompetitor(w, w.Pod, needed)
		}
		mayRollOut := w.Strategy.Kind != cluster.NoRollout || w.Unchecked.Has("strategy")
		if mayRollOut && !w.MustSurge() {
			for _, charge := range w.Pod.Charges {
				q.freedByRollout[charge.Limit] = true
			}
		}
	}
}

// addCompetitor may be called several times in a row for one workload.
func (q *quotaUsage) addCompetitor(w *cluster.Workload, pod *cluster.Pod, count int) {
	q.lasting.Take(pod, count)
	for _, charge := range pod.Charges {
		listed := q.competitors[charge.Limit]
		isListed := len(listed) > 0 && listed[len(listed)-1] == w
		if charge.Amount > 0 && count > 0 && !isListed {
			q.competitors[charge.Limit] = append(listed, w)
		}
	}
}

// podsToAdmit returns how many pods a workload tries to create, and how many of
// them it needs at once in any order of arrival.
func (a *Analysis) podsToAdmit(w *cluster.Workload) (pods, needed int) {
	pods = a.desiredPods(w)
	needed = neededPods(w)
	if a.sim != nil {
		state := a.sim.StateOf(w)
		if exceeded, _ := a.sim.OverQuota(state); exceeded == nil && w.Ordered && w.Simulated() {
			// An ordered StatefulSet creates no more pods once one is Pending.
			pods = state.Running() + a.sim.Pending(state)
		}
		if isDaemonSet(w) {
			// In another order of arrival, an added node might never have come.
			isInInventory := func(node *scheduler.Node) bool { return !node.Added }
			needed = len(lists.Filter(a.sim.DaemonNodes(state), isInInventory)) - w.KeptPods
		}
	}
	return pods, max(min(needed, pods), 0)
}

// mayRefuse reports whether a quota refuses some of a workload's pods in some order of arrival.
func (q *quotaUsage) mayRefuse(w *cluster.Workload) bool {
	return slices.ContainsFunc(w.Pod.Charges, func(charge quotas.Charge) bool {
		return charge.Amount > 0 && q.requested[charge.Limit.Index] > charge.Limit.Hard
	})
}

// wouldAdmit returns how many of some more pods would get in beside the admitted ones, and the cause if not all.
func (q *quotaUsage) wouldAdmit(w *cluster.Workload, pods int) (int, *Cause) {
	room, tightest := q.admitted.Room(w.Pod)
	if room >= pods {
		return pods, nil
	}
	used := q.admitted[tightest.Limit.Index] + tightest.Amount*int64(room)
	return room, &Cause{Reason: OverQuota, Workload: w, Quota: tightest.Limit, Clause: tightest.Exceeded(used)}
}

// isSureToRefuseOneOfSeveral reports whether w and other workloads together ask for more than a limit allows.
func (q *quotaUsage) isSureToRefuseOneOfSeveral(limit *quotas.Limit, w *cluster.Workload) bool {
	competitors := q.competitors[limit]
	return q.lasting[limit.Index] > limit.Hard && len(competitors) > 1 && slices.Contains(competitors, w)
}

// surgeRefusal returns nil if the quotas admit one pod beyond a workload's replicas.
func (q *quotaUsage) surgeRefusal(w *cluster.Workload) *Cause {
	_, cause := q.wouldAdmit(w, 1)
	if cause == nil {
		return nil
	}
	// The new pod could slip in when a Job ends, or during another workload's rollout.
	room, tightest := q.lasting.Room(w.Pod)
	cause.Certain = room == 0 && !q.freedByRollout[tightest.Limit]
	return cause
}
