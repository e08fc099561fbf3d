package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/text"
)

const applyScenario = "apply"

// when gives text if the condition holds, and nothing if not.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// one counts a condition that holds.
func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// position gives "path:line:column", as far as they are known.
func position(at Location) string {
	switch {
	case at.Line <= 0:
		return at.Path
	case at.Column <= 0:
		return fmt.Sprintf("%s:%d", at.Path, at.Line)
	}
	return fmt.Sprintf("%s:%d:%d", at.Path, at.Line, at.Column)
}

// fact is a named line that follows a finding's message.
type fact struct{ name, text string }

func (f fact) String() string { return f.name + ": " + f.text }

// namesShown is how many units, targets or places a line names.
const namesShown = 5

// facts says when and where a finding bites, and what to do. Its unit is worth
// naming only if the run had others.
func facts(f Finding, summary Summary) []fact {
	var all []fact
	add := func(name, words string) {
		if words != "" {
			all = append(all, fact{name, words})
		}
	}
	switch kind, _, _ := strings.Cut(f.Scenario, "="); {
	case len(f.Targets) > 1:
		add("scenario", kind+" of any of "+text.Some(f.Targets, namesShown))
	case kind != applyScenario && kind != "admission":
		add("scenario", f.Scenario)
	}
	switch {
	case len(f.Units) > 1:
		add("units", text.Some(f.Units, namesShown))
	case summary.Units > 1:
		add("unit", f.Unit)
	}
	add("change", when(f.Change == finding.Worse, "the base has this too, but "+
		cmp.Or(when(f.Rule == finding.LoadError, "now it keeps the change from being checked"), "less badly")))
	add("scheduler", f.Scheduler)
	add("fix", f.Remedy)
	return append(all, fixFacts(f.Fix)...)
}

// fixFacts describes a verified fix, but for its diff.
func fixFacts(fix *Fix) []fact {
	if fix == nil {
		return nil
	}
	all := []fact{{"verified fix", fix.Title}}
	if fix.Tradeoff != "" {
		all = append(all, fact{"trade-off", fix.Tradeoff})
	}
	for _, warning := range fix.NewWarnings {
		all = append(all, fact{"new warning", warning})
	}
	if fix.Manual != "" {
		all = append(all, fact{"apply by hand", fix.Manual})
	}
	return all
}

// details tells the whole of a finding in safe lines, without excerpts.
func details(f Finding, summary Summary) []string {
	lines := []string{f.Message}
	place := func(at Location, label string) {
		if line := position(at) + when(at.Path != "" && label != "", ": ") + label; line != "" {
			lines = append(lines, line)
		}
	}
	place(f.Location, f.Label)
	for _, related := range f.Related[:min(len(f.Related), relatedShown)] {
		place(related.Location, relatedLabel(related))
	}
	if more := len(f.Related) - relatedShown; more > 0 {
		lines = append(lines, andMore(more))
	}
	lines = append(lines, each(facts(f, summary), fact.String)...)
	return each(lines, text.Line)
}

// andMore ends a list that was cut short.
func andMore(n int) string { return fmt.Sprintf("and %d more; --format json lists them all", n) }
