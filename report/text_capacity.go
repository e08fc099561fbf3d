package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

func capacityText(result Capacity, options Options) ([]byte, error) {
	p := &printer{color: options.Color}
	p.findings(result.Problems, Summary{})
	workloads := 0
	for _, unit := range result.Units {
		if len(unit.Workloads) == 0 && len(result.Units) > 1 && !slices.ContainsFunc(unit.Plans, needsAttention) {
			continue
		}
		workloads += len(unit.Workloads)
		p.headroom(unit)
		p.plans(unit)
		p.removals(unit)
	}
	p.line(
		bare(
			fmt.Sprintf("Measured %s in %s.", text.Count(workloads, "workload"), text.Count(len(result.Units), "unit")),
		),
	)
	p.bullets("Not checked:", notChecked(result.Skipped))
	return p.Bytes(), nil
}

func needsAttention(plan outcome.Plan) bool {
	return !plan.Reachable || len(plan.Add)+len(plan.Remove) > 0
}

func (p *printer) headroom(unit UnitCapacity) {
	if len(unit.Workloads) == 0 {
		return
	}
	p.line(bold.of("Headroom in unit "+unit.Unit), bare(", scaling one workload at a time"))
	rows := [][]span{headings("WORKLOAD", "REPLICAS", "MOST THAT FIT", "LIMITED BY")}
	for _, w := range unit.Workloads {
		paint := green
		if w.MaxReplicas < w.Replicas {
			paint = alarm
		} else if w.MaxReplicas == w.Replicas {
			paint = yellow
		}
		most := fmt.Sprintf("%d (%+d)", w.MaxReplicas, w.MaxReplicas-w.Replicas)
		if w.AtLeast {
			most = fmt.Sprintf("%d+", w.MaxReplicas)
			paint = green
		}
		rows = append(rows, []span{bare(w.String()), bare(strconv.Itoa(w.Replicas)), paint.of(most), bare(w.Limit)})
	}
	p.table("  ", rows)
	p.gap()
}

func (p *printer) plans(unit UnitCapacity) {
	if len(unit.Plans) == 0 {
		return
	}
	p.line(bold.of("Nodes to add for unit " + unit.Unit))
	var rows [][]span
	var fewer, obstacles []string
	for _, plan := range unit.Plans {
		answer := planAnswer(plan)
		answer.text += when(plan.AtMost, "; a few less may do")
		rows = append(rows, []span{bare(goalName(plan.Goal)), answer})
		if plan.OneFewer != "" {
			fewer = append(fewer, goalName(plan.Goal)+": "+plan.OneFewer)
		}
		for _, o := range plan.Obstacles {
			if line := fmt.Sprintf(
				"%s at %s: %s",
				o.Workload,
				o.Scenario,
				o.Reason,
			); !slices.Contains(
				obstacles,
				line,
			) {
				obstacles = append(obstacles, line)
			}
		}
	}
	p.table("  ", rows)
	p.gap()
	p.bullets("With one node fewer:", fewer)
	p.bullets("No number of nodes helps:", firstLines(obstacles))
	p.gap()
}

func (p *printer) removals(unit UnitCapacity) {
	if len(unit.Plans) == 0 || unit.Plans[0].Remove == nil {
		return
	}
	p.line(bold.of("Nodes that can go in unit "+unit.Unit), bare(", leaving enough"))
	var rows [][]span
	var holds []string
	for _, plan := range unit.Plans {
		answer := bare("none")
		if len(plan.Remove) > 0 {
			answer = green.of(nodeCounts(plan.Remove) + when(plan.AtLeast, "; a few more may do"))
		}
		rows = append(rows, []span{bare(goalName(plan.Goal)), answer})
		if plan.Holds != "" {
			holds = append(holds, goalName(plan.Goal)+": "+plan.Holds)
		}
	}
	p.table("  ", rows)
	p.gap()
	p.bullets("What holds the next one:", holds)
	if all := unit.Plans[len(unit.Plans)-1]; len(all.Drain) > 0 {
		p.line(bold.of("For all of these, drain in this order:"), bare(" "+text.Some(all.Drain, 20)))
	}
	if i := slices.IndexFunc(unit.Plans, func(plan outcome.Plan) bool { return plan.Assumes != "" }); i >= 0 {
		p.line(caution.of("This assumes that "), bare(unit.Plans[i].Assumes+"."))
	}
	p.gap()
}

func goalName(goal string) string {
	switch goal {
	case applyScenario:
		return "to run everything"
	case "rollout":
		return "to roll out"
	case "hpa-max":
		return "to reach autoscalers' maxima"
	case "node-loss":
		return "to survive losing a node"
	case "zone-loss":
		return "to survive losing a zone"
	case "all":
		return "for all of these"
	}
	return goal
}

func planAnswer(plan outcome.Plan) span {
	answer, paint := "none", green
	if len(plan.Add) > 0 {
		answer = nodeCounts(plan.Add)
		paint = caution
	}
	if plan.Reachable {
		return paint.of(answer)
	}
	stuck := map[Object]bool{}
	for _, obstacle := range plan.Obstacles {
		stuck[obstacle.Workload] = true
	}
	return alarm.of(answer + "; out of reach for " + text.Count(len(stuck), "workload"))
}

// nodeCounts gives "3 nodes of pool general (2 in zone a, 1 in zone b)", for each pool.
func nodeCounts(counts []outcome.NodeCount) string {
	var pools []string
	totals := map[string]int{}
	zones := map[string][]string{}
	for _, c := range counts {
		if !slices.Contains(pools, c.Pool) {
			pools = append(pools, c.Pool)
		}
		totals[c.Pool] += c.Count
		if c.Zone != "" {
			zones[c.Pool] = append(zones[c.Pool], fmt.Sprintf("%d in zone %s", c.Count, c.Zone))
		}
	}
	return strings.Join(each(pools, func(pool string) string {
		return text.Count(totals[pool], "node") + when(pool != "", " of pool "+pool) +
			when(zones[pool] != nil, " ("+strings.Join(zones[pool], ", ")+")")
	}), " and ")
}
