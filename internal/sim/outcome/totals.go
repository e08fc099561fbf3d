package outcome

// Totals adds up the health of workloads.
type Totals struct {
	// These count pods. Running leaves out the existing pods.
	Running   int `json:"running"`
	Pending   int `json:"pending"`
	Down      int `json:"down"`
	Preempted int `json:"preempted"`

	// These count workloads.
	Simulated     int `json:"-"`
	Failing       int `json:"-"`
	Blocked       int `json:"blocked"`
	Refused       int `json:"-"`
	Stalled       int `json:"-"`
	Undrained     int `json:"-"`
	WithoutQuorum int `json:"-"`
}

// TotalsOf adds up the workloads of some clusters.
func TotalsOf(clusters ...Cluster) (totals Totals) {
	for _, cluster := range clusters {
		for _, w := range cluster.Workloads {
			totals.Add(w)
		}
	}
	return totals
}

// Add counts one more workload.
func (t *Totals) Add(w Workload) {
	health := w.Health()
	if !w.Existing {
		t.Running += health.Running
		countIf(!health.NotSimulated, &t.Simulated)
	}
	t.Pending += health.Pending
	t.Down += health.Down()
	t.Preempted += health.Preempted
	countIf(health.Fails(), &t.Failing)
	countIf(health.IsBlocked(), &t.Blocked)
	countIf(health.Refused, &t.Refused)
	countIf(health.Stalled, &t.Stalled)
	countIf(health.Undrained, &t.Undrained)
	countIf(health.QuorumLost, &t.WithoutQuorum)
}

func countIf(holds bool, count *int) {
	if holds {
		*count++
	}
}
