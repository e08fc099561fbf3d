//go:build differential

package differential_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/testing/differential"
)

// tally counts verdicts by the family of their case.
type tally struct {
	mutex    sync.Mutex
	families map[string]counts
}

type counts struct {
	cases int
	// eventful counts the cases in which something went wrong in the cluster.
	eventful int
	// Each case counts as one of these. It has raced if only some of its real runs agree.
	exact, tieBreak, raced, disagree int
	// errors counts the errors of lint that were checked against a real run.
	errors int
}

// update changes the row of the case's family, and the row of all cases.
func (t *tally) update(c *differential.Case, change func(*counts)) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.families == nil {
		t.families = map[string]counts{}
	}
	family, _, _ := strings.Cut(c.Name, "-")
	for _, name := range []string{family, "(all)"} {
		row := t.families[name]
		change(&row)
		t.families[name] = row
	}
}

func (t *tally) addVerdict(c *differential.Case, verdict differential.Verdict) {
	t.update(c, func(row *counts) {
		row.cases++
		if isEventful(c.Recording.Outcomes[0]) {
			row.eventful++
		}
		switch {
		case verdict.Agreement == differential.Disagree:
			row.disagree++
		case verdict.Unmatched > 0:
			row.raced++
		case verdict.Agreement == differential.TieBreak:
			row.tieBreak++
		default:
			row.exact++
		}
	})
}

func (t *tally) addErrors(c *differential.Case, checked int) {
	t.update(c, func(row *counts) { row.errors += checked })
}

func isEventful(o differential.Outcome) bool {
	pending := 0
	for _, pods := range o.Workloads {
		pending += pods.Pending
	}
	return pending+len(o.Preempted)+len(o.Stalled)+len(o.Undrained)+len(o.Refused) > 0
}

func (t *tally) String() string {
	const format = "%-20s %6v %9v %6v %10v %10v %9v %7v\n"
	table := fmt.Sprintf(format, "family", "cases", "eventful", "exact", "tie-break", "some runs", "disagree", "errors")
	for _, family := range slices.Sorted(maps.Keys(t.families)) {
		n := t.families[family]
		table += fmt.Sprintf(format, family, n.cases, n.eventful, n.exact, n.tieBreak, n.raced, n.disagree, n.errors)
	}
	return table
}
