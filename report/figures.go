package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

// figure is one of the numbers that sum a scenario up, in the text's closing lines and in the page's tiles.
type figure struct {
	// noun is empty where the state alone is clear, as in "2 Pending".
	noun, state string
	tone        finding.Severity
	// isShownAtZero is for the tiles.
	isShownAtZero bool
	of            func(outcome.Counts) int
}

var (
	podsRunning = figure{"pod", "running", "", true, func(c outcome.Counts) int { return c.Running }}
	podsMoved   = figure{"", "moved", "", true, func(c outcome.Counts) int { return c.Moved }}

	troubles = []figure{
		{"", "Pending", Error, true, func(c outcome.Counts) int { return c.Pending }},
		{"", "down", Error, true, func(c outcome.Counts) int { return c.Down }},
		{"workload", "without a quorum", Error, false, func(c outcome.Counts) int { return c.WithoutQuorum }},
		{"", "preempted", Warning, true, func(c outcome.Counts) int { return c.Preempted }},
		{"workload", "refused", Error, false, func(c outcome.Counts) int { return c.Refused }},
		{"rollout", "stalled", Error, false, func(c outcome.Counts) int { return c.Stalled }},
		{"workload", "undrained", Error, false, func(c outcome.Counts) int { return c.Undrained }},
	}
)

func (f figure) count(t outcome.Totals) int { return f.of(t.Own) + f.of(t.Existing) }

// label is what follows the count: "rollouts stalled".
func (f figure) label(t outcome.Totals) string {
	noun := when(f.noun != "", text.Plural(f.count(t), f.noun, f.noun+"s"))
	return joinPresent(" ", noun, f.state)
}

func (f figure) existingShare(t outcome.Totals) string {
	return counted(f.of(t.Existing), fromInventory)
}

// words gives "5 Pending (3 from the inventory)".
func (f figure) words(t outcome.Totals) string {
	return fmt.Sprintf("%d %s%s", f.count(t), f.label(t), inParentheses(f.existingShare(t)))
}

// troubleWords is empty if all is well.
func troubleWords(t outcome.Totals) string {
	present := lists.Filter(troubles, func(f figure) bool { return f.count(t) > 0 })
	return strings.Join(each(present, func(f figure) string { return f.words(t) }), ", ")
}

// simulationVerdict gives "7 pods running, 2 Pending, 3 moved".
func simulationVerdict(t outcome.Totals) string {
	moved := when(podsMoved.count(t) > 0, podsMoved.words(t))
	return joinPresent(", ", podsRunning.words(t), cmp.Or(troubleWords(t), "none Pending"), moved)
}

// simulated is the sentence that says how much was simulated.
func simulated(t outcome.Totals, units int) string {
	return fmt.Sprintf("Simulated %s in %s.", text.Count(t.Own.Simulated, "workload"), text.Count(units, "unit"))
}
