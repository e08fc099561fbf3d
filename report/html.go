package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/report/internal/page"
)

func lintHTML(result Lint, options Options) ([]byte, error) {
	findings := gravestFirst(result.Findings)
	hasFinding := func(rule finding.Rule) bool {
		return slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == rule.ID })
	}
	content := page.Page{
		Verdict:    verdict(findings),
		Checked:    strings.TrimSuffix(checked(result.Summary), ".") + notShown(result.Summary) + ".",
		Version:    options.Version,
		Linted:     true,
		Findings:   pageFindings(findings, result.Summary),
		Rules:      lists.Filter(result.Rules, hasFinding),
		Remarks:    result.Remarks,
		NotChecked: skippedLines(result.Skipped),
		Clusters:   result.Clusters,
		Words:      pageWords,
		MapHint:    "There is no placement map: it needs a node inventory (--nodes) and a workload to place.",
	}
	if result.Base != "" {
		content.Change = pageChange(changeVerdict(result), result.Changes)
	}
	if len(findings) > 0 {
		content.Tone = findings[0].Severity
	}
	return page.Render(content)
}

func simulationHTML(result Simulation, options Options) ([]byte, error) {
	totals := outcome.TotalsOf(result.Clusters...)
	content := page.Page{
		Verdict:    simulationVerdict(totals),
		Tone:       result.tone(),
		Scenario:   cmp.Or(result.Scenario, applyScenario),
		Checked:    simulated(totals, len(result.Clusters)),
		Words:      pageWords,
		Version:    options.Version,
		Findings:   pageFindings(result.Problems, Summary{}),
		NotChecked: skippedLines(result.Skipped),
		Clusters:   result.Clusters,
		MapHint:    "There is no placement map: no workload was found.",
	}
	if result.Base != "" {
		changes := changesOf(result.Clusters)
		heading := "What changes against " + result.Base
		if len(changes) == 0 {
			heading = "Against " + result.Base + ", no workload that was checked changes."
		}
		content.Change = pageChange(heading, changes)
	}
	p := &printer{width: defaultWidth}
	p.clusters(result.Clusters, content.Scenario)
	content.WithoutScript = p.String()
	return page.Render(content)
}

func pageChange(heading string, changes []outcome.UnitChange) *page.Change {
	var pools, workloads []outcome.Change
	for _, change := range changes {
		pools = append(pools, change.Pools...)
		workloads = append(workloads, change.Workloads...)
	}
	pageRow := func(r changeRow) page.ChangeRow { return page.ChangeRow{Kind: r.kind, Name: r.workload, Size: r.size} }
	pageSummary := func(s changeSummary) page.ChangeSummary {
		return page.ChangeSummary{
			Units:     s.units,
			Counts:    s.counts,
			Rows:      each(s.rows, pageRow),
			Notes:     s.notes,
			IsOfPools: s.subject == poolSubject,
		}
	}
	return &page.Change{
		Heading:   heading,
		Counts:    joinPresent(", ", countChanges(workloads), countPools(pools)),
		Summaries: each(summarizeChanges(changes), pageSummary),
	}
}

// pageWords are those of the text format.
var pageWords = page.Words{
	Headings: each(
		workloadSections,
		func(s workloadSection) page.Heading { return page.Heading{Text: s.heading, Tone: s.tone} },
	),
	Notes:    pageNotes,
	Tiles:    pageTiles,
	Troubles: troubleWords,
}

func pageNotes(w outcome.Workload) (notes []page.Note) {
	for _, section := range workloadSections {
		if section.lists(w) {
			what, why := section.describe(w)
			notes = append(notes, page.Note{Heading: section.heading, What: what, Why: why})
		}
	}
	return notes
}

func pageTiles(totals outcome.Totals) (tiles []page.Tile) {
	for _, f := range slices.Concat([]figure{podsRunning}, troubles, []figure{podsMoved}) {
		if count := f.count(totals); count > 0 || f.isShownAtZero {
			tiles = append(
				tiles,
				page.Tile{Count: count, Label: f.label(totals), Share: f.existingShare(totals), Tone: f.tone},
			)
		}
	}
	return tiles
}

func pageFindings(findings []Finding, summary Summary) []page.Finding {
	pageFact := func(f fact) page.Fact { return page.Fact{Name: f.name, Text: f.text} }
	return each(findings, func(f Finding) page.Finding {
		return page.Finding{Finding: f, Excerpts: excerptText(f), Facts: each(facts(f, summary), pageFact)}
	})
}
