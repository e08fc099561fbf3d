package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// quotas adds up what pods take from the ResourceQuotas. Pending pods count as
// much as running ones, so this needs no nodes.
type quotas struct {
	// most is all that may be asked for, and admitted what gets in by arrival.
	most, admitted cluster.QuotaUse
	// fixed is taken for good, whoever comes; lasting is asked for for good, by holders.
	fixed, lasting cluster.QuotaUse
	holders        map[*cluster.QuotaLimit][]*cluster.Workload
	// dipping holds the limits that some rollout gives a pod's worth back to.
	dipping map[*cluster.QuotaLimit]bool
}

func (a *Analysis) newQuotas() *quotas {
	use := func() cluster.QuotaUse { return make(cluster.QuotaUse, len(a.cluster.QuotaLimits)) }
	q := &quotas{
		use(),
		use(),
		use(),
		use(),
		map[*cluster.QuotaLimit][]*cluster.Workload{},
		map[*cluster.QuotaLimit]bool{},
	}
	for _, owner := range a.cluster.ExistingWorkloads {
		for _, resident := range owner.ExistingPods {
			q.most.Take(resident.Pod, 1)
			if a.sim == nil || owner.Controller != cluster.BarePod || len(a.sim.StateOf(owner).Preempted) == 0 {
				q.admitted.Take(resident.Pod, 1)
			}
		}
	}
	for _, w := range a.charged() {
		q.most.Take(w.Pod, a.desired(w))
	}
	return q
}

func (a *Analysis) charged() []*cluster.Workload {
	return slices.DeleteFunc(
		slices.Clone(a.cluster.Workloads),
		func(w *cluster.Workload) bool { return len(w.Pod.Charges) == 0 || w.Refusal() != nil },
	)
}

func (a *Analysis) desired(w *cluster.Workload) int {
	if a.sim == nil && w.OffPeak() {
		return 0
	} else if a.sim == nil {
		return w.Replicas
	}
	return a.sim.Desired(a.sim.StateOf(w))
}

// contested reports whether a quota may refuse some of a workload's pods.
func (q *quotas) contested(w *cluster.Workload) bool {
	return slices.ContainsFunc(
		w.Pod.Charges,
		func(c cluster.Charge) bool { return c.Amount > 0 && q.most[c.Limit.Index] > c.Limit.Hard },
	)
}

// asked returns how many pods a workload tries to create, and how many of them
// it needs at once in any run.
func (a *Analysis) asked(w *cluster.Workload) (pods, sure int) {
	pods, sure = a.desired(w), surePods(w)
	if a.sim != nil {
		run := a.sim.StateOf(w)
		if over, _ := a.sim.OverQuota(run); over == nil && w.Ordered && w.Simulated() {
			// It asks for no more once a pod is Pending.
			pods = run.Running() + a.sim.Pending(run)
		}
		if w.Controller == cluster.DaemonSet {
			sure = len(
				slices.DeleteFunc(
					slices.Clone(a.sim.DaemonNodes(run)),
					func(n *scheduler.Node) bool { return n.Added },
				),
			) - w.Kept
		}
	}
	if len(w.Unchecked) > 0 {
		return pods, 0
	}
	return pods, max(min(sure, pods), 0)
}

// addLasting sums up the pods that want their quota for good. A controller asks
// again for a pod that was preempted, but may then be the one that is refused.
func (a *Analysis) addLasting() {
	q := a.quotas
	hold := func(w *cluster.Workload, pod *cluster.Pod, count int) {
		q.lasting.Take(pod, count)
		for _, charge := range pod.Charges {
			if held := q.holders[charge.Limit]; charge.Amount > 0 && count > 0 &&
				(len(held) == 0 || held[len(held)-1] != w) {
				q.holders[charge.Limit] = append(held, w)
			}
		}
	}
	for _, owner := range a.cluster.ExistingWorkloads {
		for _, resident := range owner.ExistingPods {
			if a.ground.fixed[resident] {
				q.fixed.Take(resident.Pod, 1)
				q.lasting.Take(resident.Pod, 1)
			} else if resident.Lasting && owner.Controller != cluster.BarePod {
				hold(owner, resident.Pod, 1)
			}
		}
	}
	for _, w := range a.charged() {
		if _, sure := a.asked(
			w,
		); !w.RunsToCompletion() &&
			(w.Controller != cluster.BarePod || withstands(w.Pod, a.ground.daemonThreat)) {
			hold(w, w.Pod, sure)
		}
		for _, charge := range w.Pod.Charges {
			q.dipping[charge.Limit] = q.dipping[charge.Limit] || w.Strategy.Kind != cluster.NoRollout && !w.MustSurge()
		}
	}
}

// refusal returns how many of that many more pods get in, and why not all.
func (q *quotas) refusal(w *cluster.Workload, more int) (int, *Cause) {
	room, tightest := q.admitted.Room(w.Pod)
	if room >= more {
		return more, nil
	}
	used := q.admitted[tightest.Limit.Index] + tightest.Amount*int64(room)
	return room, &Cause{Reason: OverQuota, Workload: w, Quota: tightest.Limit, Clause: tightest.Exceeded(used)}
}

// quotaFaults admits the workloads in order of arrival, and then weighs each
// refusal against any other order.
func (a *Analysis) quotaFaults() []Fault {
	a.addLasting()
	q := a.quotas
	told := map[*cluster.QuotaLimit]bool{}
	var faults []Fault
	for _, w := range a.charged() {
		pods, sure := a.asked(w)
		admitted, cause := q.refusal(w, pods)
		q.admitted.Take(w.Pod, admitted)
		if cause == nil {
			continue
		}
		f := fault(Refused, w, scenario.Applied, *cause)
		f.Desired, f.Size = pods, pods-admitted
		alone, _ := q.fixed.Room(w.Pod)
		holders := q.holders[cause.Quota]
		switch {
		case alone < sure:
			f.Cause().Certain = true
			if !w.RunsToCompletion() {
				f.Size, f.AtLeast = min(sure-alone, f.Size), sure-alone < f.Size
			}
		case !told[cause.Quota] && q.lasting[cause.Quota.Index] > cause.Quota.Hard && len(holders) > 1 && slices.Contains(holders, w):
			f.Cause().Certain = true
			f.Rivals = slices.DeleteFunc(
				slices.Clone(holders),
				func(other *cluster.Workload) bool { return other == w },
			)
		}
		told[cause.Quota] = told[cause.Quota] || f.Cause().Certain
		f.rank()
		faults = append(faults, f)
	}
	refused := atApply(faults)
	for _, w := range a.charged() {
		if admitted, cause := q.refusal(w, w.MostReplicas()-w.Replicas); cause != nil && refused[w] == nil {
			faults = append(
				faults,
				Fault{
					Effect:   Refused,
					Severity: finding.Warning,
					Workload: w,
					Event:    scenario.Event{Kind: scenario.HPAMax},
					Causes:   []Cause{*cause},
					Desired:  w.MostReplicas(),
					Size:     w.MostReplicas() - w.Replicas - admitted,
				},
			)
		}
	}
	return faults
}

// refusesSurge returns nil if the quotas admit one pod beyond the replicas. That
// they do not is uncertain where another workload's rollout frees quota for a moment.
func (q *quotas) refusesSurge(w *cluster.Workload) *Cause {
	_, cause := q.refusal(w, 1)
	if cause != nil {
		room, tightest := q.lasting.Room(w.Pod)
		cause.Certain = room == 0 && !q.dipping[tightest.Limit] && len(w.Unchecked) == 0
	}
	return cause
}
