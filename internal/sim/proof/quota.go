package proof

import "github.com/schedlint/schedlint/internal/sim/cluster"

// QuotaShortfall is a workload whose pods a quota does not all admit.
type QuotaShortfall struct {
	Wanted, Admitted int
	Charge           *cluster.Charge
	// Reason is a clause with the quota's numbers.
	Reason string
	// Certain is false when a placeholder hides the pod's size, or a pod that
	// ends could free the quota.
	Certain bool
}

// Quotas charges every pod, in order of arrival. Pending pods count as much as
// running ones, so this needs no nodes.
type Quotas struct {
	use cluster.QuotaUse
	// loose holds the limits that pods count against which may end for good:
	// those of Jobs, and preemptible bare pods of the inventory.
	loose map[*cluster.QuotaLimit]bool
	// dipping counts, for each limit, the workloads whose rollouts give some back.
	dipping map[*cluster.QuotaLimit]int
	// Short holds the workloads that are not admitted in full.
	Short map[*cluster.Workload]*QuotaShortfall
}

// ChargeQuotas admits the residents and then as many pods as the quotas allow.
func ChargeQuotas(c *cluster.Cluster, pods func(*cluster.Workload) int) *Quotas {
	q := &Quotas{use: make(cluster.QuotaUse, len(c.Limits)), Short: map[*cluster.Workload]*QuotaShortfall{},
		loose: map[*cluster.QuotaLimit]bool{}, dipping: map[*cluster.QuotaLimit]int{}}
	threat := highestThreat(c)
	for _, owner := range c.Residents {
		for _, resident := range owner.Residents {
			q.use.Take(resident.Pod, 1)
			for _, charge := range resident.Pod.Charges {
				q.loose[charge.Limit] = q.loose[charge.Limit] || owner.Controller == cluster.BarePod && int64(resident.Pod.Priority) < threat
			}
		}
	}
	for _, w := range c.Workloads {
		if len(w.Pod.Charges) == 0 || w.Refusal() != nil {
			continue
		}
		wanted := pods(w)
		for _, charge := range w.Pod.Charges {
			q.loose[charge.Limit] = q.loose[charge.Limit] || w.Controller == cluster.Job && wanted > 0
		}
		if short := q.Refuses(w, wanted); short != nil {
			q.Short[w], wanted = short, short.Admitted
		}
		q.use.Take(w.Pod, wanted)
		for _, charge := range w.Pod.Charges {
			if w.Strategy.Kind != cluster.NoRollout && !MustSurge(w) {
				q.dipping[charge.Limit]++
			}
		}
	}
	return q
}

// Refuses returns nil if the quotas admit that many more of a workload's pods.
func (q *Quotas) Refuses(w *cluster.Workload, more int) *QuotaShortfall {
	room, tightest := q.use.Room(w.Pod)
	if room >= more {
		return nil
	}
	used := q.use[tightest.Limit.Index] + tightest.Amount*int64(room)
	// A Job gets through its pods as long as one fits at a time.
	alone := more
	if w.Controller == cluster.Job {
		alone = 1
	}
	certain := !q.loose[tightest.Limit] || cluster.Times(tightest.Amount, alone) > tightest.Limit.Hard
	return &QuotaShortfall{Wanted: more, Admitted: room, Charge: tightest, Reason: tightest.Exceeded(used), Certain: certain && len(w.Unchecked) == 0}
}

// RefusesSurge returns nil if the quotas admit one pod beyond the replicas. That
// they do not is uncertain where another workload's rollout frees quota for a moment.
func (q *Quotas) RefusesSurge(w *cluster.Workload) *QuotaShortfall {
	short := q.Refuses(w, 1)
	if short != nil && q.dipping[short.Charge.Limit] > 0 {
		short.Certain = false
	}
	return short
}
