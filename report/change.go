package report

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

const (
	changedUnitsShown = 8
	// changesShown is how many workloads are listed for each unit.
	changesShown = 10
)

// What a modification does to a workload.
const (
	resized   = "resized"
	restarted = "restarted"
	edited    = "edited"
)

// changeKinds are in the order in which they are listed.
var changeKinds = []string{outcome.Added, outcome.Deleted, resized, restarted, edited}

// changeVerdict opens the report on a change.
func changeVerdict(result Lint) string {
	found := "nothing"
	if len(result.Findings) > 0 {
		found = verdict(result.Findings)
	}
	words := joinPresent("; ", found+" new or worse", counted(result.Summary.Fixed, "fixed"))
	words = "Against " + result.Base + ": " + words + "."
	if len(result.Changes) == 0 && !result.Summary.ReachesNothing {
		words += " No workload that was checked changes."
	}
	return words
}

// ChangeLines says what a change does, with a line for each unit. It is empty without a base. The
// formats Short and GitLab have no place for it.
func ChangeLines(result Lint) []string {
	if result.Base == "" {
		return nil
	}
	lines := []string{changeVerdict(result)}
	summaries, more := firstChanges(result.Changes)
	for _, s := range summaries {
		lines = append(lines, text.Some(s.units, namesShown)+": "+s.counts)
	}
	if more > 0 {
		lines = append(lines, moreUnits(more))
	}
	return each(lines, text.Line)
}

// changeSummary is a change in words, for all the units to which it does the same.
type changeSummary struct {
	units  []string
	counts string
	rows   []changeRow
	notes  []string
	// subject heads the rows' second column.
	subject string
}

// changeRow is what happens to one workload. Its kind is one of changeKinds.
type changeRow struct{ kind, workload, size string }

// changesOf lists the pools of each inventory once, as lint does.
func changesOf(clusters []outcome.Cluster) (changes []outcome.UnitChange) {
	hasPools := map[string]bool{}
	for _, c := range clusters {
		if c.Change == nil {
			continue
		}
		if len(c.Change.Pools) > 0 && !hasPools[c.Inventory] {
			hasPools[c.Inventory] = true
			changes = append(changes, outcome.UnitChange{Unit: c.Inventory, Pools: c.Change.Pools})
		}
		if len(c.Change.Workloads) > 0 {
			ofWorkloads := *c.Change
			ofWorkloads.Pools = nil
			changes = append(changes, ofWorkloads)
		}
	}
	return changes
}

// kindsByWeight has first what a reviewer can least afford to miss.
var kindsByWeight = []string{outcome.Deleted, outcome.Added, resized, restarted, edited}

// rankOf is lower for a more important change. Pools come first, and then preemption.
func rankOf(change outcome.UnitChange) int {
	switch {
	case len(change.Workloads) == 0:
		return -2
	case len(change.Preempted) > 0:
		return -1
	}
	return slices.Min(
		each(change.Workloads, func(w outcome.Change) int { return slices.Index(kindsByWeight, changeKind(w)) }),
	)
}

// summarizeChanges puts the most important first.
func summarizeChanges(changes []outcome.UnitChange) (summaries []changeSummary) {
	byRank := func(a, b outcome.UnitChange) int { return rankOf(a) - rankOf(b) }
	indexOf := map[string]int{}
	for _, change := range slices.SortedStableFunc(slices.Values(changes), byRank) {
		summary := summarizeUnit(change)
		words := fmt.Sprint(summary)
		i, known := indexOf[words]
		if !known {
			i = len(summaries)
			indexOf[words] = i
			summaries = append(summaries, summary)
		}
		summaries[i].units = append(summaries[i].units, change.Unit)
	}
	return summaries
}

// firstChanges is for the formats that must stay short. It also counts the units that it leaves out.
func firstChanges(changes []outcome.UnitChange) (shown []changeSummary, more int) {
	summaries := summarizeChanges(changes)
	shown, _ = firstOf(summaries, changedUnitsShown)
	for _, leftOut := range summaries[len(shown):] {
		more += len(leftOut.units)
	}
	for i, s := range shown {
		if rows, moreRows := firstOf(s.rows, changesShown); moreRows > 1 {
			shown[i].rows = rows
			shown[i].notes = slices.Insert(s.notes, 0, andMore(moreRows))
		}
	}
	return shown, more
}

func moreUnits(n int) string {
	return fmt.Sprintf("The workloads of %s change too; --format json lists them all.", text.Count(n, "more unit"))
}
