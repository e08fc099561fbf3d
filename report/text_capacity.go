package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/outcome"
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
	}
	p.line(bare(fmt.Sprintf("Measured %s in %s.", count(workloads, "workload"), count(len(result.Units), "unit"))))
	p.bullets("Not checked:", notChecked(result.Skipped))
	return p.Bytes(), nil
}

func needsAttention(plan outcome.Plan) bool { return !plan.Reachable || len(plan.Add) > 0 }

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
			most, paint = fmt.Sprintf("%d+", w.MaxReplicas), green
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
	told := map[outcome.Obstacle]bool{}
	for _, plan := range unit.Plans {
		rows = append(rows, []span{bare(goalName(plan.Goal)), planAnswer(plan)})
		var details []string
		if plan.OneFewer != "" {
			details = append(details, "with one fewer: "+plan.OneFewer)
		}
		for _, obstacle := range plan.Obstacles {
			if !told[obstacle] {
				told[obstacle] = true
				details = append(details, fmt.Sprintf("%s at %s: %s", obstacle.Workload, obstacle.Scenario, obstacle.Reason))
			}
		}
		for _, detail := range firstLines(details) {
			rows = append(rows, []span{{}, bare("  " + detail)})
		}
	}
	p.table("  ", rows)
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
	if plan.Reachable && len(plan.Add) == 0 {
		return green.of("none")
	}
	if plan.Reachable {
		return caution.of(nodeCounts(plan.Add))
	}
	var stuck []string
	for _, obstacle := range plan.Obstacles {
		stuck = append(stuck, obstacle.Workload.String())
	}
	slices.Sort(stuck)
	answer := strings.TrimSpace("no number of nodes helps " + some(slices.Compact(stuck), 2))
	if len(plan.Add) > 0 {
		answer += "; for the rest, " + nodeCounts(plan.Add)
	}
	return alarm.of(answer)
}

// nodeCounts gives "3 nodes: 2 of pool general in zone a, 1 of pool gpu".
func nodeCounts(counts []outcome.NodeCount) string {
	total := 0
	var parts []string
	for _, c := range counts {
		total += c.Count
		parts = append(parts, fmt.Sprintf("%d%s", c.Count, poolAndZone(c)))
	}
	if len(counts) == 1 {
		return count(total, "node") + poolAndZone(counts[0])
	}
	return count(total, "node") + ": " + strings.Join(parts, ", ")
}

func poolAndZone(c outcome.NodeCount) string {
	text := ""
	if c.Pool != "" {
		text = " of pool " + c.Pool
	}
	if c.Zone != "" {
		text += " in zone " + c.Zone
	}
	return text
}
