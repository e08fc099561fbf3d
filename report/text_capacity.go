package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

func capacityText(result Capacity, options Options) ([]byte, error) {
	p := &printer{color: options.Color}
	p.findings(lists.Filter(result.Problems, isLoadError), Summary{})
	workloads := 0
	for _, unit := range result.Units {
		hasNews := len(unit.Workloads) > 0 || slices.ContainsFunc(unit.Plans, needsAttention)
		if !hasNews && len(result.Units) > 1 {
			continue
		}
		workloads += len(unit.Workloads)
		p.headroom(unit)
		p.nodesToAdd(unit)
		p.nodesToRemove(unit)
	}
	p.line(plainf("Measured %s in %s.", text.Count(workloads, "workload"), text.Count(len(result.Units), "unit")))
	p.bullets("Not checked:", notChecked(result.Skipped))
	p.otherProblems(result.Problems)
	return p.Bytes(), nil
}

func needsAttention(plan outcome.Plan) bool {
	return !plan.Reachable || len(plan.Add)+len(plan.Remove) > 0
}

func (p *printer) headroom(unit outcome.Capacity) {
	if len(unit.Workloads) == 0 {
		return
	}
	p.line(bold.of("Headroom in unit "+unit.Unit), plain(", scaling one workload at a time"))
	rows := [][]span{headings("WORKLOAD", "REPLICAS", "USABLE NODES", "MOST THAT FIT", "LIMITED BY")}
	for _, w := range unit.Workloads {
		counts := []span{plain(w.String()), plainf("%d", w.Replicas), plainf("%d", w.Nodes)}
		rows = append(rows, append(counts, mostThatFit(w), plain(w.Limit)))
	}
	p.table("  ", rows)
	p.endParagraph()
}

func mostThatFit(w outcome.Headroom) span {
	if w.AtLeast {
		return green.of(fmt.Sprintf("%d+", w.MaxReplicas))
	}
	spare := w.MaxReplicas - w.Replicas
	words := fmt.Sprintf("%d (%+d)", w.MaxReplicas, spare)
	switch {
	case spare < 0:
		return alarm.of(words)
	case spare == 0:
		return yellow.of(words)
	}
	return green.of(words)
}

func (p *printer) nodesToAdd(unit outcome.Capacity) {
	if len(unit.Plans) == 0 {
		return
	}
	p.line(bold.of("Nodes to add for unit " + unit.Unit))
	var rows [][]span
	var withOneFewer, obstacles []string
	for _, plan := range unit.Plans {
		rows = append(rows, []span{plain(goalName(plan.Goal)), additionWords(plan)})
		if plan.OneFewer != "" {
			withOneFewer = append(withOneFewer, goalName(plan.Goal)+": "+plan.OneFewer)
		}
		for _, o := range plan.Obstacles {
			obstacles = append(obstacles, fmt.Sprintf("%s at %s: %s", o.Workload, o.Scenario, o.Reason))
		}
	}
	p.table("  ", rows)
	p.endParagraph()
	p.bullets("With one node fewer:", withOneFewer)
	p.bullets("No number of nodes helps:", firstLines(lists.Union(obstacles)))
	p.endParagraph()
}

func additionWords(plan outcome.Plan) span {
	answer := green.of("none")
	if len(plan.Add) > 0 {
		answer = caution.of(nodeCounts(plan.Add))
	}
	if !plan.Reachable {
		workloads := lists.Union(each(plan.Obstacles, func(o outcome.Obstacle) finding.Object { return o.Workload }))
		answer = alarm.of(answer.text + "; out of reach for " + text.Count(len(workloads), "workload"))
	}
	answer.text += when(plan.AtMost, "; fewer may suffice")
	return answer
}

func (p *printer) nodesToRemove(unit outcome.Capacity) {
	wasAskedFor := len(unit.Plans) > 0 && unit.Plans[0].Remove != nil
	if !wasAskedFor {
		return
	}
	p.line(bold.of("Nodes that can go in unit "+unit.Unit), plain(", leaving enough"))
	var rows [][]span
	var holds []string
	assumption := ""
	for _, plan := range unit.Plans {
		answer := plain("none")
		if len(plan.Remove) > 0 {
			answer = green.of(nodeCounts(plan.Remove) + when(plan.AtLeast, "; more may be removable"))
		}
		rows = append(rows, []span{plain(goalName(plan.Goal)), answer})
		if plan.WhyNoMore != "" {
			holds = append(holds, goalName(plan.Goal)+": "+plan.WhyNoMore)
		}
		if assumption == "" {
			assumption = plan.Assumes
		}
	}
	p.table("  ", rows)
	p.endParagraph()
	p.bullets("Why no more can be removed:", holds)
	if all := unit.Plans[len(unit.Plans)-1]; len(all.Drain) > 0 {
		p.line(bold.of("For all of these, drain in this order:"), plain(" "+text.Some(all.Drain, 20)))
	}
	if assumption != "" {
		p.line(caution.of("This assumes that "), plain(assumption+"."))
	}
	p.endParagraph()
}

var goalNames = map[string]string{
	outcome.GoalApply:    "to run everything",
	outcome.GoalRollout:  "to roll out",
	outcome.GoalHPAMax:   "to reach autoscalers' maxima",
	outcome.GoalNodeLoss: "to survive losing a node",
	outcome.GoalZoneLoss: "to survive losing a zone",
	outcome.GoalAll:      "for all of these",
}

func goalName(goal string) string { return cmp.Or(goalNames[goal], goal) }

// nodeCounts gives "3 nodes of pool general (2 in zone a, 1 in zone b)", for each pool.
func nodeCounts(counts []outcome.NodeCount) string {
	pools := groupBy(counts, func(c outcome.NodeCount) string { return c.Pool })
	return strings.Join(each(pools, poolCount), " and ")
}

func poolCount(counts []outcome.NodeCount) string {
	total := 0
	var zones []string
	for _, c := range counts {
		total += c.Count
		if c.Zone != "" {
			zones = append(zones, fmt.Sprintf("%d in zone %s", c.Count, c.Zone))
		}
	}
	pool := counts[0].Pool
	return text.Count(total, "node") + when(pool != "", " of pool "+pool) + inParentheses(strings.Join(zones, ", "))
}
