package outcome

// Totals adds up the health of the units' own workloads, and of the inventory's.
type Totals struct{ Own, Existing Counts }

// Counts adds up the health of some workloads.
type Counts struct {
	// These count pods. Running is 0 for those of the inventory, which would drown the units' own.
	Running, Pending, Down, Preempted, Moved int
	// These count workloads.
	Simulated, Failing, Refused, Stalled, Undrained, WithoutQuorum int
}

// TotalsOf counts the pods of an inventory once, as they fare beside the unit that does them most damage.
func TotalsOf(clusters ...Cluster) (totals Totals) {
	worst := map[string][]Workload{}
	for _, cluster := range clusters {
		for _, w := range cluster.OwnWorkloads() {
			totals.Add(w)
		}
		known, isKnown := worst[cluster.Inventory]
		if !isKnown || damageOf(cluster.ExistingWorkloads) > damageOf(known) {
			worst[cluster.Inventory] = cluster.ExistingWorkloads
		}
	}
	for _, workloads := range worst {
		for _, w := range workloads {
			totals.Add(w)
		}
	}
	return totals
}

func damageOf(workloads []Workload) (damage int) {
	for _, w := range workloads {
		damage += w.Health().Damage()
	}
	return damage
}

// Add counts one more workload.
func (t *Totals) Add(w Workload) {
	health := w.Health()
	counts := &t.Existing
	if !w.Existing {
		counts = &t.Own
		counts.Running += health.Running
	}
	counts.Pending += health.Pending
	counts.Down += health.Down()
	counts.Preempted += health.Preempted
	counts.Moved += w.Moved()
	countIf(!health.NotSimulated, &counts.Simulated)
	countIf(health.Fails(), &counts.Failing)
	countIf(health.Refused, &counts.Refused)
	countIf(health.Stalled, &counts.Stalled)
	countIf(health.Undrained, &counts.Undrained)
	countIf(health.QuorumLost, &counts.WithoutQuorum)
}

func countIf(holds bool, count *int) {
	if holds {
		*count++
	}
}
