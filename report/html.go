package report

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/report/internal/page"
)

func lintHTML(result Lint, options Options) ([]byte, error) {
	findings := gravestFirst(result.Findings)
	content := page.Page{
		Verdict: verdict(
			findings,
		),
		Checked:    strings.TrimSuffix(checked(result.Summary), ".") + notShown(result.Summary) + ".",
		Version:    options.Version,
		Linted:     true,
		Findings:   pageFindings(findings, result.Summary),
		Remarks:    result.Remarks,
		NotChecked: each(gaps(result.Skipped), gap.String),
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
	for _, rule := range result.Rules {
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == rule.ID }) {
			content.Rules = append(content.Rules, rule)
		}
	}
	return page.Render(content)
}

func simulationHTML(result Simulation, options Options) ([]byte, error) {
	totals := addUp(result.Clusters)
	content := page.Page{
		Verdict: totals.verdict(), Checked: totals.simulated(), Version: options.Version,
		Findings:   pageFindings(result.Problems, Summary{}),
		NotChecked: each(gaps(result.Skipped), gap.String), Clusters: result.Clusters,
		MapHint: "There is no placement map: no workload was found.",
	}
	if totals.failed || countSeverities(result.Problems).Errors > 0 {
		content.Tone = Error
	}
	return page.Render(content)
}

func pageFindings(findings []Finding, summary Summary) []page.Finding {
	return each(findings, func(f Finding) page.Finding {
		told := each(facts(f, summary), func(f fact) page.Fact { return page.Fact{Name: f.name, Text: f.text} })
		return page.Finding{Finding: f, Excerpts: excerptText(f), Facts: told}
	})
}
