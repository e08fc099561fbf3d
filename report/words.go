package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/text"
)

const (
	applyScenario = "apply"
	fromInventory = "from the inventory"
)

// when gives words if the condition holds, and nothing if not.
func when(condition bool, words string) string {
	if condition {
		return words
	}
	return ""
}

// inParentheses gives " (words)", or nothing for no words.
func inParentheses(words string) string { return when(words != "", " ("+words+")") }

// joinPresent joins the parts that are not empty.
func joinPresent(separator string, parts ...string) string {
	return strings.Join(lists.Without(parts, ""), separator)
}

// counted gives "3 Pending" for 3 and "Pending", and nothing for 0.
func counted(n int, state string) string { return when(n > 0, strconv.Itoa(n)+" "+state) }

// countedAs gives "2 rollouts stalled" for 2, "rollout" and "stalled", and nothing for 0.
func countedAs(n int, noun, state string) string {
	return when(n > 0, joinPresent(" ", text.Count(n, noun), state))
}

// andMore ends a list that was cut short.
func andMore(n int) string { return fmt.Sprintf("and %d more; --format json lists them all", n) }

// firstOf gives at most limit items, and counts the rest.
func firstOf[Item any](items []Item, limit int) (first []Item, more int) {
	first = items[:min(len(items), limit)]
	return first, len(items) - len(first)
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

// facts says when and where a finding occurs, and what to do.
func facts(f Finding, summary Summary) []fact {
	all := []fact{
		{"scenario", scenarioWords(f)},
		unitFact(f, summary),
		{"change", changeWords(f)},
		{"scheduler", f.Scheduler},
		{"fix", f.Remedy},
	}
	known := lists.Filter(all, func(f fact) bool { return f.text != "" })
	return append(known, fixFacts(f.Fix)...)
}

// scenarioWords is empty for a fault that needs no event.
func scenarioWords(f Finding) string {
	kind, _, _ := strings.Cut(f.Scenario, "=")
	if len(f.Targets) > 1 {
		return kind + " of any of " + text.Some(f.Targets, namesShown)
	}
	if kind == applyScenario || kind == "admission" {
		return ""
	}
	return f.Scenario
}

// unitFact names a single unit only if the run had others.
func unitFact(f Finding, summary Summary) fact {
	if len(f.Units) > 1 {
		return fact{"units", text.Some(f.Units, namesShown)}
	}
	return fact{"unit", when(summary.Units > 1, f.Unit)}
}

func changeWords(f Finding) string {
	switch {
	case f.Change != finding.Worse:
		return ""
	case f.Rule == finding.LoadError:
		return "the base has this too, but now it keeps the change from being checked"
	}
	return "the base has this too, but less badly"
}

// fixFacts describes a verified fix, but for its diff.
func fixFacts(fix *finding.Fix) []fact {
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

// details gives the whole of a finding as safe lines, without excerpts.
func details(f Finding, summary Summary) []string {
	lines := []string{f.Message}
	addPlace := func(at Location, label string) {
		separator := when(at.Path != "" && label != "", ": ")
		if line := position(at) + separator + label; line != "" {
			lines = append(lines, line)
		}
	}
	addPlace(f.Location, f.Label)
	shown, more := firstOf(f.Related, relatedShown)
	for _, related := range shown {
		addPlace(related.Location, relatedLabel(related))
	}
	if more > 0 {
		lines = append(lines, andMore(more))
	}
	lines = append(lines, each(facts(f, summary), fact.String)...)
	return each(lines, text.Line)
}

// relatedLabel falls back on the object's name.
func relatedLabel(related finding.Related) string {
	if related.Message == "" && hasName(related.Object) {
		return related.Object.String()
	}
	return related.Message
}

func hasName(object finding.Object) bool { return object != finding.Object{} }
