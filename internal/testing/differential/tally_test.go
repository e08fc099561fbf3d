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

// tally counts verdicts by family.
type tally struct {
	mutex    sync.Mutex
	families map[string]counts
}

// counts puts each case under one of exact, tieBreak, raced and disagree.
// eventful ones are those in which something went wrong in the cluster.
type counts struct{ cases, eventful, exact, tieBreak, raced, disagree, errors int }

func (t *tally) add(c *differential.Case, verdict differential.Verdict) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.families == nil {
		t.families = map[string]counts{}
	}
	first, _, _ := strings.Cut(c.Name, "-")
	for _, family := range []string{first, "(all)"} {
		row := t.families[family]
		row.cases++
		if eventful(c.Recording.Outcomes[0]) {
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
		t.families[family] = row
	}
}

// addErrors counts errors that were held against a real run.
func (t *tally) addErrors(c *differential.Case, tested int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	first, _, _ := strings.Cut(c.Name, "-")
	for _, family := range []string{first, "(all)"} {
		row := t.families[family]
		row.errors += tested
		t.families[family] = row
	}
}

func eventful(o differential.Outcome) bool {
	pending := 0
	for _, pods := range o.Workloads {
		pending += pods.Pending
	}
	return pending+len(o.Preempted)+len(o.Stalled)+len(o.Undrained) > 0
}

func (t *tally) String() string {
	const format = "%-20s %6v %9v %6v %10v %10v %9v %7v\n"
	table := fmt.Appendf(
		nil,
		format,
		"family",
		"cases",
		"eventful",
		"exact",
		"tie-break",
		"some runs",
		"disagree",
		"errors",
	)
	for _, family := range slices.Sorted(maps.Keys(t.families)) {
		row := t.families[family]
		table = fmt.Appendf(
			table,
			format,
			family,
			row.cases,
			row.eventful,
			row.exact,
			row.tieBreak,
			row.raced,
			row.disagree,
			row.errors,
		)
	}
	return string(table)
}
