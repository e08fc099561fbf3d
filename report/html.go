package report

import (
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
		MapHint:    "There is no placement map: it needs a node inventory (--nodes) and a workload to place.",
	}
	if result.Base != "" {
		var p printer
		p.changes(result.Changes)
		content.Change = changeVerdict(result) + "\n\n" + p.String()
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
		Checked:    simulated(totals, len(result.Clusters)),
		Version:    options.Version,
		Findings:   pageFindings(result.Problems, Summary{}),
		NotChecked: skippedLines(result.Skipped),
		Clusters:   result.Clusters,
		MapHint:    "There is no placement map: no workload was found.",
	}
	if result.fails() {
		content.Tone = Error
	}
	return page.Render(content)
}

func pageFindings(findings []Finding, summary Summary) []page.Finding {
	pageFact := func(f fact) page.Fact { return page.Fact{Name: f.name, Text: f.text} }
	return each(findings, func(f Finding) page.Finding {
		return page.Finding{Finding: f, Excerpts: excerptText(f), Facts: each(facts(f, summary), pageFact)}
	})
}
