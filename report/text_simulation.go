package report

import (
	"cmp"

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
	if tone := result.tone(); tone != "" {
		paint = severityStyle(tone)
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

// clusters draws each unit. Among many, those in which nothing happens get only a line.
func (p *printer) clusters(clusters []outcome.Cluster, scenario string) {
	if len(clusters) > 1 {
		// In a repository, many units hold only configuration.
		clusters = lists.Filter(clusters, outcome.Cluster.HasWorkloads)
	}
	var uneventful [][]span
	for _, c := range clusters {
		if len(clusters) > unitsDrawn && isUneventful(c) {
			pods := text.Count(outcome.TotalsOf(c).Own.Running, "pod")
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
	return lists.All(c.AllWorkloads(), justRuns) && len(c.Added) == 0 && len(c.Why) == 0
}

func (p *printer) cluster(c outcome.Cluster, scenario string) {
	p.line(bold.of("Unit "+c.Unit+" after "+scenario), plain(", on "+text.Count(len(c.Nodes), "node")))
	p.endParagraph()
	p.nodes(c)
	for _, section := range workloadSections {
		p.workloadSection(section, lists.Filter(c.AllWorkloads(), section.lists))
	}
	if len(c.Added) > 0 {
		p.line(advice.of("Autoscaling would add"), plain(" "+nodeCounts(c.Added)))
		p.endParagraph()
	}
	for _, why := range c.Why {
		p.why(why)
	}
}

func (p *printer) workloadSection(section workloadSection, workloads []outcome.Workload) {
	if len(workloads) == 0 {
		return
	}
	p.line(severityStyle(section.tone).of(section.heading))
	shown, more := firstOf(workloads, workloadsShown)
	for _, w := range shown {
		what, why := section.describe(w)
		p.line(
			bold.of("  "+w.String()),
			plain(inParentheses(w.Part)+inParentheses(when(w.Existing, fromInventory))+": "+what),
		)
		if why != "" {
			p.line(plain("    " + why))
		}
	}
	if more > 0 {
		p.line(plain("  " + andMore(more)))
	}
	p.endParagraph()
}
