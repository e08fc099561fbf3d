package report

import (
	"cmp"
	"fmt"

	"github.com/schedlint/schedlint/internal/text"
)

// simulationTotals adds up how a scenario ends over all units.
type simulationTotals struct {
	units, workloads            int
	running, pending, preempted int
	refused, stalled, undrained int
	down, withoutQuorum         int
	failed                      bool
}

func addUp(clusters []Cluster) simulationTotals {
	t := simulationTotals{units: len(clusters)}
	for _, cluster := range clusters {
		for _, w := range cluster.Workloads {
			t.failed = t.failed || w.Fails()
			t.pending += w.Pending
			t.down += w.Down
			t.withoutQuorum += one(w.QuorumLost)
			t.preempted += w.Preempted
			t.refused += one(w.Refused != "")
			t.stalled += one(w.Stalled)
			t.undrained += one(w.Undrained)
			if !w.Resident {
				t.workloads += one(w.NotSimulated == "")
				t.running += w.Running
			}
		}
	}
	return t
}

// verdict gives "7 pods running, 2 Pending".
func (t simulationTotals) verdict() string {
	return text.Count(t.running, "pod") + " running, " + cmp.Or(nonZero(
		tally{t.pending, fmt.Sprintf("%d Pending", t.pending)},
		tally{t.down, fmt.Sprintf("%d down", t.down)},
		tally{t.withoutQuorum, text.Count(t.withoutQuorum, "workload") + " without a quorum"},
		tally{t.preempted, fmt.Sprintf("%d preempted", t.preempted)},
		tally{t.refused, text.Count(t.refused, "workload") + " refused"},
		tally{t.stalled, text.Count(t.stalled, "rollout") + " stalled"},
		tally{t.undrained, text.Count(t.undrained, "workload") + " undrained"},
	), "none Pending")
}

func (t simulationTotals) simulated() string {
	return fmt.Sprintf("Simulated %s in %s.", text.Count(t.workloads, "workload"), text.Count(t.units, "unit"))
}
