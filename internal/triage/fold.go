package triage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
)

// Fold sorts located findings by their place. It makes one of those that several units
// have in common, and then one of those that share a cause.
func Fold(findings []finding.Finding) []finding.Finding { return joinByCause(FoldUnits(findings)) }

// FoldUnits is the first half of Fold.
func FoldUnits(findings []finding.Finding) (folded []finding.Finding) {
	slices.SortStableFunc(findings, compareFindings)
	// What is certain in one unit also stands for the same under an assumption in another.
	certain := map[finding.Statement]finding.Finding{}
	for _, f := range findings {
		if f.Assumption == "" {
			certain[inAnySeverity(f)] = f
		}
	}
	places := map[finding.Statement]int{}
	for _, f := range findings {
		if surer, exists := certain[inAnySeverity(f)]; exists && f.Assumption != "" {
			surer.Units = lists.Union(finding.UnitsOf(surer), finding.UnitsOf(f))
			f = surer
		}
		statement := f.Statement().InAnyUnit()
		if place, seen := places[statement]; seen {
			merge(&folded[place], f)
		} else {
			places[statement] = len(folded)
			folded = append(folded, f)
		}
	}
	return folded
}

func inAnySeverity(f finding.Finding) finding.Statement {
	f.Severity = ""
	return f.Statement().InAnyUnit()
}

func compareFindings(a, b finding.Finding) int {
	return cmp.Or(
		strings.Compare(a.Location.Path, b.Location.Path),
		a.Location.Line-b.Location.Line,
		a.Location.Column-b.Location.Column,
		strings.Compare(a.Rule, b.Rule),
		strings.Compare(a.Unit, b.Unit),
		a.Object.Compare(b.Object),
		strings.Compare(a.Scenario, b.Scenario),
		strings.Compare(a.Message, b.Message),
	)
}

func merge(into *finding.Finding, f finding.Finding) {
	if units := lists.Union(finding.UnitsOf(*into), finding.UnitsOf(f)); len(units) > 1 {
		into.Units = units
	}
	if targets := lists.Union(targetsOf(*into), targetsOf(f)); len(targets) > 1 {
		into.Targets = targets
	}
	into.Related = lists.Union(into.Related, f.Related)
	into.Fix = cmp.Or(into.Fix, f.Fix)
}

// targetsOf also finds the only target of a finding, which its scenario names.
func targetsOf(f finding.Finding) []string {
	if _, target, named := strings.Cut(f.Scenario, "="); named && len(f.Targets) == 0 {
		return []string{target}
	}
	return f.Targets
}
