package report

import (
	"cmp"
	"fmt"
	"strings"
)

func simulationText(result Simulation, options Options) ([]byte, error) {
	p := &printer{color: options.Color}
	p.findings(result.Problems, Summary{})
	scenario := cmp.Or(result.Scenario, applyScenario)
	var workloads []Workload
	for _, cluster := range result.Clusters {
		// In a repository, many units hold only configuration.
		if len(cluster.Workloads) == 0 && len(result.Clusters) > 1 {
			continue
		}
		workloads = append(workloads, cluster.Workloads...)
		p.line(bold.of(fmt.Sprintf("Unit %s after %s", cluster.Unit, scenario)), bare(", on "+count(len(cluster.Nodes), "node")))
		p.gap()
		p.nodes(cluster)
		p.troubles(cluster)
		for _, why := range cluster.Why {
			p.why(why)
		}
	}
	p.simulationSummary(workloads, len(result.Clusters))
	p.bullets("Not checked:", notChecked(result.Skipped))
	return p.Bytes(), nil
}

// trouble is one way in which a workload can end badly.
type trouble struct {
	heading string
	style   style
	// describe returns an empty what for a workload that is spared.
	describe func(Workload) (what, why string)
}

func troubles() []trouble {
	return []trouble{
		{"Pending", alarm, func(w Workload) (string, string) {
			return when(w.Pending > 0, fmt.Sprintf("%d Pending, %s", w.Pending, running(w))), w.Message
		}},
		{"Refused by the API server", alarm, func(w Workload) (string, string) {
			return when(w.Refused != "", running(w)), w.Refused
		}},
		{"Preempted", caution, func(w Workload) (string, string) {
			by := when(len(w.PreemptedBy) > 0, " by "+some(each(w.PreemptedBy, Object.String), 3))
			return when(w.Preempted > 0, count(w.Preempted, "pod")+" preempted"+by+"; "+running(w)), ""
		}},
		{"Stalled", alarm, func(w Workload) (string, string) {
			return when(w.Stalled, "the rollout never finishes"), w.Blocked
		}},
		{"Undrained", alarm, func(w Workload) (string, string) {
			return when(w.Undrained, "an eviction is refused for good"), w.Blocked
		}},
		{"Short of pods", caution, func(w Workload) (string, string) {
			unexplained := w.Pending == 0 && w.Preempted == 0 && w.Refused == "" && w.NotSimulated == "" && !w.Stalled
			return when(unexplained && w.Running < w.Desired, running(w)), "the rest are Terminating, or were not created"
		}},
		{"Not simulated", advice, func(w Workload) (string, string) { return w.NotSimulated, "" }},
	}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func running(w Workload) string { return fmt.Sprintf("%d of %d running", w.Running, w.Desired) }

// workloadsShown is how many workloads are listed under each kind of trouble.
const workloadsShown = 30

func (p *printer) troubles(cluster Cluster) {
	for _, t := range troubles() {
		affected := 0
		for _, w := range cluster.Workloads {
			what, why := t.describe(w)
			if what == "" {
				continue
			}
			if affected++; affected == 1 {
				p.line(t.style.of(t.heading))
			}
			if affected > workloadsShown {
				continue
			}
			p.line(bold.of("  "+w.String()), bare(when(w.Resident, " (from the inventory)")+": "+what))
			if why != "" {
				p.line(bare("    " + why))
			}
		}
		if affected > workloadsShown {
			p.line(bare("  " + andMore(affected-workloadsShown)))
		}
		p.gap()
	}
	if len(cluster.Added) > 0 {
		p.line(advice.of("Autoscaling would add"), bare(" "+nodeCounts(cluster.Added)))
		p.gap()
	}
}

func (p *printer) simulationSummary(workloads []Workload, units int) {
	var own, running, pending, preempted, refused, stalled, undrained int
	for _, w := range workloads {
		pending += w.Pending
		preempted += w.Preempted
		refused += one(w.Refused != "")
		stalled += one(w.Stalled)
		undrained += one(w.Undrained)
		if !w.Resident {
			own += one(w.NotSimulated == "")
			running += w.Running
		}
	}
	paint := success
	if pending+refused+stalled+undrained > 0 {
		paint = alarm
	}
	parts := []string{count(running, "pod") + " running", cmp.Or(nonZero(
		tally{pending, fmt.Sprintf("%d Pending", pending)},
		tally{preempted, fmt.Sprintf("%d preempted", preempted)},
		tally{refused, count(refused, "workload") + " refused"},
		tally{stalled, count(stalled, "rollout") + " stalled"},
		tally{undrained, count(undrained, "workload") + " undrained"},
	), "none Pending")}
	p.line(paint.of(strings.Join(parts, ", ")), bare("."))
	p.line(bare(fmt.Sprintf("Simulated %s in %s.", count(own, "workload"), count(units, "unit"))))
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
