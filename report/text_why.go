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
	var feasible, refused []outcome.Verdict
	for _, v := range why.Nodes {
		if v.Filter == "" {
			feasible = append(feasible, v)
		} else {
			refused = append(refused, v)
		}
	}
	p.line(
		bold.of("Why "+why.Workload.String()),
		bare(
			fmt.Sprintf(
				"%s: %d of %s can take it",
				when(why.Pod != "", " ("+why.Pod+")"),
				len(feasible),
				text.Count(len(why.Nodes), "node"),
			),
		),
	)
	if len(feasible) > 0 {
		p.table("  ", scoreRows(feasible))
		p.gap()
	}
	if len(refused) > 0 {
		p.table("  ", refusalRows(refused))
	}
	p.gap()
}

func scoreRows(verdicts []outcome.Verdict) [][]span {
	slices.SortStableFunc(verdicts, func(a, b outcome.Verdict) int { return cmp.Compare(b.Total, a.Total) })
	var plugins []string
	header := headings("NODE", "TOTAL")
	for _, v := range verdicts {
		for _, score := range v.Scores {
			if !slices.Contains(plugins, score.Plugin) {
				plugins = append(plugins, score.Plugin)
				header = append(header, faint.of(fmt.Sprintf("%s ×%d", score.Plugin, score.Weight)))
			}
		}
	}
	rows := [][]span{header}
	for _, v := range verdicts[:min(len(verdicts), nodesShown)] {
		row := append(
			[]span{bare(v.Node), bare(strconv.Itoa(v.Total))},
			slices.Repeat([]span{bare("-")}, len(plugins))...)
		if v.Chosen {
			row[0] = success.of(v.Node + " (chosen)")
		}
		for _, score := range v.Scores {
			row[2+slices.Index(plugins, score.Plugin)] = bare(strconv.Itoa(score.Score))
		}
		rows = append(rows, row)
	}
	if more := len(verdicts) - nodesShown; more > 0 {
		rows = append(rows, []span{bare(andMore(more))})
	}
	return rows
}

// refusalRows has a row for each node, or in a large cluster for each reason.
func refusalRows(verdicts []outcome.Verdict) [][]span {
	type refusal struct{ node, filter, reasons string }
	var order []refusal
	nodes := map[refusal][]string{}
	for _, v := range verdicts {
		key := refusal{when(len(verdicts) <= nodesShown, v.Node), v.Filter, strings.Join(v.Reasons, "; ")}
		if nodes[key] == nil {
			order = append(order, key)
		}
		nodes[key] = append(nodes[key], v.Node)
	}
	rows := [][]span{headings("NODE", "REFUSED BY", "REASON")}
	for _, key := range order {
		rows = append(rows, []span{bare(text.Some(nodes[key], 2)), red.of(key.filter), bare(key.reasons)})
	}
	return rows
}
