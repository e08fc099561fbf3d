package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

// why prints the nodes that can take a pod, the best first, then the others.
func (p *printer) why(why outcome.Why) {
	var feasible, refused []outcome.NodeVerdict
	for _, v := range why.Nodes {
		if v.Filter == "" {
			feasible = append(feasible, v)
		} else {
			refused = append(refused, v)
		}
	}
	count := fmt.Sprintf("%d of %s can take it", len(feasible), text.Count(len(why.Nodes), "node"))
	p.line(bold.of("Why "+why.Workload.String()), plain(inParentheses(why.Pod)+": "+count))
	if len(feasible) > 0 {
		p.table("  ", scoreRows(feasible))
		p.endParagraph()
	}
	if len(refused) > 0 {
		p.table("  ", refusalRows(refused))
	}
	p.endParagraph()
}

// scoreRows has a row for each node, and a column for each plugin.
func scoreRows(verdicts []outcome.NodeVerdict) [][]span {
	slices.SortStableFunc(verdicts, func(a, b outcome.NodeVerdict) int { return cmp.Compare(b.Total, a.Total) })
	header := headings("NODE", "TOTAL")
	columnOf := map[string]int{}
	for _, v := range verdicts {
		for _, score := range v.Scores {
			if _, known := columnOf[score.Plugin]; !known {
				columnOf[score.Plugin] = len(header)
				header = append(header, faint.of(fmt.Sprintf("%s ×%d", score.Plugin, score.Weight)))
			}
		}
	}
	rows := [][]span{header}
	shown, more := firstOf(verdicts, nodesShown)
	for _, v := range shown {
		row := slices.Repeat([]span{plain("-")}, len(header))
		row[0] = plain(v.Node)
		if v.Chosen {
			row[0] = success.of(v.Node + " (chosen)")
		}
		row[1] = plain(strconv.Itoa(v.Total))
		for _, score := range v.Scores {
			row[columnOf[score.Plugin]] = plain(strconv.Itoa(score.Score))
		}
		rows = append(rows, row)
	}
	if more > 0 {
		rows = append(rows, []span{plain(andMore(more))})
	}
	return rows
}

// refusalRows has a row for each node, or in a large cluster for each reason.
func refusalRows(verdicts []outcome.NodeVerdict) [][]span {
	reasons := func(v outcome.NodeVerdict) string { return strings.Join(v.Reasons, "; ") }
	type rowKey struct{ node, filter, reasons string }
	keyOf := func(v outcome.NodeVerdict) rowKey {
		return rowKey{node: when(len(verdicts) <= nodesShown, v.Node), filter: v.Filter, reasons: reasons(v)}
	}
	rows := [][]span{headings("NODE", "REFUSED BY", "REASON")}
	for _, group := range groupBy(verdicts, keyOf) {
		nodes := each(group, func(v outcome.NodeVerdict) string { return v.Node })
		rows = append(rows, []span{plain(text.Some(nodes, 2)), red.of(group[0].Filter), plain(reasons(group[0]))})
	}
	return rows
}
