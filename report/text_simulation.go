package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/text"
)

// unitsDrawn is how many units are all drawn in full, troubled or not.
const unitsDrawn = 4

const usualWidth, leastWidth = 120, 60

func simulationText(result Simulation, options Options) ([]byte, error) {
	p := &printer{color: options.Color}
	p.findings(result.Problems, Summary{})
	p.width = max(cmp.Or(options.Width, usualWidth), leastWidth)
	var changes []UnitChange
	for _, cluster := range result.Clusters {
		if cluster.Change != nil && len(cluster.Change.Workloads) > 0 {
			changes = append(changes, *cluster.Change)
		}
	}
	p.changes(changes)
	scenario := cmp.Or(result.Scenario, applyScenario)
	// In a repository, many units hold only configuration.
	clusters := slices.DeleteFunc(slices.Clone(result.Clusters), func(c Cluster) bool {
		return len(c.Workloads) == 0 && len(result.Clusters) > 1
	})
	var calm [][]span
	for _, cluster := range clusters {
		if len(clusters) > unitsDrawn && uneventful(cluster) {
			calm = append(calm, []span{bare(cluster.Unit), bare(text.Count(addUp([]Cluster{cluster}).running, "pod"))})
		} else {
			p.cluster(cluster, scenario)
		}
	}
	if len(calm) > 0 {
		p.line(bold.of("Units in which every pod runs after "+scenario), bare("; simulate one alone to see its nodes"))
		p.table("  ", calm)
		p.gap()
	}
	totals := addUp(result.Clusters)
	paint := success
	if totals.failed {
		paint = alarm
	}
	p.line(paint.of(totals.verdict()), bare("."))
	p.line(bare(totals.simulated()))
	p.bullets("Not checked:", notChecked(result.Skipped))
	return p.Bytes(), nil
}

func (p *printer) cluster(cluster Cluster, scenario string) {
	p.line(
		bold.of(fmt.Sprintf("Unit %s after %s", cluster.Unit, scenario)),
		bare(", on "+text.Count(len(cluster.Nodes), "node")),
	)
	p.gap()
	p.nodes(cluster)
	p.troubles(cluster)
	for _, why := range cluster.Why {
		p.why(why)
	}
}

// uneventful reports whether there is nothing to tell but where the pods are.
func uneventful(cluster Cluster) bool {
	var told printer
	told.troubles(cluster)
	return told.Len() == 0 && len(cluster.Why) == 0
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
		{"Down", alarm, func(w Workload) (string, string) {
			return when(w.Down > 0 && w.Pending == 0, running(w)), "the rest are Terminating, or were not created"
		}},
		{"Quorum lost", alarm, func(w Workload) (string, string) {
			return when(w.QuorumLost, "half of the voters or more were down at once"), ""
		}},
		{"Refused by the API server", alarm, func(w Workload) (string, string) {
			return when(w.Refused != "", running(w)), w.Refused
		}},
		{"Preempted", caution, func(w Workload) (string, string) {
			by := when(len(w.PreemptedBy) > 0, " by "+text.Some(each(w.PreemptedBy, Object.String), 3))
			return when(
				w.Preempted > 0,
				text.Count(w.Preempted, "pod")+" preempted"+by+when(!w.Resident, "; "+running(w)),
			), ""
		}},
		{"Stalled", alarm, func(w Workload) (string, string) {
			return when(w.Stalled, "the rollout never finishes"), w.Blocked
		}},
		{"Undrained", alarm, func(w Workload) (string, string) {
			return when(w.Undrained, "an eviction is refused for good"), w.Blocked
		}},
		{"Not simulated", advice, func(w Workload) (string, string) { return w.NotSimulated, "" }},
	}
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
			affected++
			if affected == 1 {
				p.line(t.style.of(t.heading))
			}
			if affected > workloadsShown {
				continue
			}
			p.line(
				bold.of("  "+w.String()),
				bare(
					when(
						w.Part != "",
						" ("+w.Part+")",
					)+when(
						w.Resident,
						" ("+when(w.Owner.Name != "", "of "+w.Owner.String()+", ")+"from the inventory)",
					)+": "+what,
				),
			)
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
