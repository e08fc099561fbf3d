package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

const (
	// unitsDrawn is how many units are all drawn in full, troubled or not.
	unitsDrawn = 4
	// workloadsShown is how many workloads are listed under each heading.
	workloadsShown = 30

	defaultWidth = 120
	minWidth     = 60
)

func simulationText(result Simulation, options Options) ([]byte, error) {
	p := &printer{color: options.Color}
	// Excerpts must not wrap, so the width is set after them.
	p.findings(lists.Filter(result.Problems, isLoadError), Summary{})
	p.width = max(cmp.Or(options.Width, defaultWidth), minWidth)
	p.changes(changesOf(result.Clusters))
	p.clusters(result.Clusters, cmp.Or(result.Scenario, applyScenario))

	totals := outcome.TotalsOf(result.Clusters...)
	paint := success
	if result.fails() {
		paint = alarm
	}
	p.line(paint.of(simulationVerdict(totals)), plain("."))
	p.line(plain(simulated(totals, len(result.Clusters))))
	p.bullets("Not checked:", notChecked(result.Skipped))
	p.otherProblems(result.Problems)
	return p.Bytes(), nil
}

// otherProblems counts those that do not bear on an answer, as a load-error does.
func (p *printer) otherProblems(problems []Finding) {
	if others := lists.Filter(problems, func(f Finding) bool { return !isLoadError(f) }); len(others) > 0 {
		rules := lists.Union(each(others, func(f Finding) string { return f.Rule }))
		p.line(plainf("The input also has %s (%s), which schedlint lint shows.", verdict(others), text.List(rules)))
	}
}

func changesOf(clusters []outcome.Cluster) (changes []outcome.UnitChange) {
	for _, c := range clusters {
		if c.Change != nil && len(c.Change.Workloads) > 0 {
			changes = append(changes, *c.Change)
		}
	}
	return changes
}

// clusters draws each unit. Among many, those in which nothing happens get only a line.
func (p *printer) clusters(clusters []outcome.Cluster, scenario string) {
	if len(clusters) > 1 {
		// In a repository, many units hold only configuration.
		clusters = lists.Filter(clusters, func(c outcome.Cluster) bool { return len(c.Workloads) > 0 })
	}
	var uneventful [][]span
	for _, c := range clusters {
		if len(clusters) > unitsDrawn && isUneventful(c) {
			pods := text.Count(outcome.TotalsOf(c).Running, "pod")
			uneventful = append(uneventful, []span{plain(c.Unit), plain(pods)})
		} else {
			p.cluster(c, scenario)
		}
	}
	if len(uneventful) > 0 {
		heading := bold.of("Units in which every pod runs after " + scenario)
		p.line(heading, plain("; simulate one alone to see its nodes"))
		p.table("  ", uneventful)
		p.endParagraph()
	}
}

// isUneventful reports whether there is nothing to tell but where the pods are.
func isUneventful(c outcome.Cluster) bool {
	justRuns := func(w outcome.Workload) bool { return len(w.Health().Conditions()) == 0 && w.NotSimulated == "" }
	return lists.All(c.Workloads, justRuns) && len(c.Added) == 0 && len(c.Why) == 0
}

func (p *printer) cluster(c outcome.Cluster, scenario string) {
	p.line(bold.of("Unit "+c.Unit+" after "+scenario), plain(", on "+text.Count(len(c.Nodes), "node")))
	p.endParagraph()
	p.nodes(c)
	for _, section := range workloadSections {
		p.workloadSection(section, lists.Filter(c.Workloads, section.lists))
	}
	if len(c.Added) > 0 {
		p.line(advice.of("Autoscaling would add"), plain(" "+nodeCounts(c.Added)))
		p.endParagraph()
	}
	for _, why := range c.Why {
		p.why(why)
	}
}

// workloadSection is a heading, and what it says of each workload that it lists.
type workloadSection struct {
	heading  span
	lists    func(outcome.Workload) bool
	describe func(outcome.Workload) (what, why string)
}

var workloadSections = []workloadSection{
	{
		heading: alarm.of("Pending"),
		lists:   has(outcome.Pending),
		describe: func(w outcome.Workload) (string, string) {
			return fmt.Sprintf("%d Pending, %s", w.Pending, running(w)), w.Message
		},
	},
	{
		heading: alarm.of("Down"),
		lists:   has(outcome.Down),
		describe: func(w outcome.Workload) (string, string) {
			return running(w), "the rest are Terminating, or were not created"
		},
	},
	{
		heading: alarm.of("Quorum lost"),
		lists:   has(outcome.QuorumLost),
		describe: func(outcome.Workload) (string, string) {
			return "it lost its majority", ""
		},
	},
	{
		heading:  alarm.of("Refused by the API server"),
		lists:    has(outcome.Refused),
		describe: func(w outcome.Workload) (string, string) { return running(w), w.Refused },
	},
	{
		heading:  caution.of("Preempted"),
		lists:    has(outcome.Preempted),
		describe: func(w outcome.Workload) (string, string) { return preempted(w), "" },
	},
	{
		heading:  alarm.of("Stalled"),
		lists:    has(outcome.Stalled),
		describe: func(w outcome.Workload) (string, string) { return "the rollout never finishes", w.Blocked },
	},
	{
		heading:  alarm.of("Undrained"),
		lists:    has(outcome.Undrained),
		describe: func(w outcome.Workload) (string, string) { return "an eviction is never allowed", w.Blocked },
	},
	{
		heading:  advice.of("Not simulated"),
		lists:    func(w outcome.Workload) bool { return w.NotSimulated != "" },
		describe: func(w outcome.Workload) (string, string) { return w.NotSimulated, "" },
	},
}

func has(condition outcome.Condition) func(outcome.Workload) bool {
	return func(w outcome.Workload) bool { return slices.Contains(w.Health().Conditions(), condition) }
}

func running(w outcome.Workload) string { return fmt.Sprintf("%d of %d running", w.Running, w.Desired) }

func preempted(w outcome.Workload) string {
	words := text.Count(w.Preempted, "pod") + " preempted"
	if len(w.PreemptedBy) > 0 {
		words += " by " + text.Some(each(w.PreemptedBy, finding.Object.String), 3)
	}
	if !w.Existing {
		words += "; " + running(w)
	}
	return words
}

func (p *printer) workloadSection(section workloadSection, workloads []outcome.Workload) {
	if len(workloads) == 0 {
		return
	}
	p.line(section.heading)
	shown, more := firstOf(workloads, workloadsShown)
	for _, w := range shown {
		what, why := section.describe(w)
		p.line(bold.of("  "+w.String()), plain(inParentheses(w.Part)+inParentheses(origin(w))+": "+what))
		if why != "" {
			p.line(plain("    " + why))
		}
	}
	if more > 0 {
		p.line(plain("  " + andMore(more)))
	}
	p.endParagraph()
}

// origin is empty for one of the unit's own workloads.
func origin(w outcome.Workload) string {
	switch {
	case !w.Existing:
		return ""
	case w.Owner.Name == "":
		return "from the inventory"
	}
	return "of " + w.Owner.String() + ", from the inventory"
}
