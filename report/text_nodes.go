package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

const (
	// nodesShown is the largest cluster that gets a line for each node.
	nodesShown = 40
	podsShown  = 6
	barCells   = 10
)

// nodes prints a small cluster node by node, and then the totals by pool and by zone.
func (p *printer) nodes(cluster Cluster) {
	if len(cluster.Nodes) == 0 {
		return
	}
	zones := groupNodes(cluster.Nodes, func(node Node) string { return node.Zone })
	pools := groupNodes(cluster.Nodes, func(node Node) string { return node.Pool })
	pods := podsByNode(cluster.Workloads)
	small := len(cluster.Nodes) <= nodesShown
	rows := []loadRow{{title: when(small, "NODE") + when(!small, "POOL")}}
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		if zone != "" || len(zones) > 1 {
			rows = append(rows, loadRow{name: blue.of(zoneName(zone)), alone: true})
		}
		if small {
			rows = append(rows, each(zones[zone], func(node Node) loadRow { return nodeRow(node, pods[node.Name]) })...)
		} else {
			rows = append(
				rows,
				totalRows(groupNodes(zones[zone], func(node Node) string { return node.Pool }), poolName)...)
		}
	}
	if len(cluster.Nodes) > 1 {
		rows = append(rows, loadRow{name: blue.of("totals"), alone: true})
		if len(pools) > 1 {
			rows = append(rows, totalRows(pools, poolName)...)
		}
		if len(zones) > 1 {
			rows = append(rows, totalRows(zones, zoneName)...)
		}
		rows = append(rows, totalRow("all", cluster.Nodes))
	}
	p.loads(rows)
	p.gap()
}

func zoneName(zone string) string { return cmp.Or(when(zone != "", "zone "+zone), "no zone") }

func poolName(pool string) string { return cmp.Or(when(pool != "", "pool "+pool), "no pool") }

// loadRow is a node or a sum of nodes. One that stands alone has no load.
type loadRow struct {
	title       string
	name, state span
	alone       bool
	cpu, memory Usage
	// held are the ways to say what it holds, the fullest first.
	held []span
}

// loads fits the table to the width: it shortens what a node holds, then drops the bars, and then cuts the names.
func (p *printer) loads(rows []loadRow) {
	const leastHeld, gaps = 22, 6
	var names, figures, cells int
	for _, cells = range []int{barCells, 0} {
		cpu, memory := 0, 0
		for _, row := range rows {
			names, cpu, memory = max(
				names,
				row.name.width(),
			), max(
				cpu,
				cpuBar(row.cpu, cells).width(),
			), max(
				memory,
				memoryBar(row.memory, cells).width(),
			)
		}
		figures = max(cpu, len("CPU REQUESTED")) + max(memory, len("MEMORY REQUESTED")) + gaps
		if names+figures+leastHeld <= p.width {
			break
		}
	}
	names = min(names, max(p.width-figures-leastHeld/2, 12))
	p.table("", each(rows, func(row loadRow) []span {
		// The end of a long name tells it from the others.
		if name := []rune(row.name.text); len(name) > names && !row.alone {
			row.name.text = "  …" + string(name[len(name)-names+3:])
		}
		switch {
		case row.title != "":
			return headings("  "+row.title, "CPU REQUESTED", "MEMORY REQUESTED", "PODS")
		case row.alone || row.state.text != "":
			return []span{row.name, row.state}
		}
		fitting := slices.IndexFunc(row.held, func(s span) bool { return names+figures+s.width() <= p.width })
		return []span{
			row.name,
			cpuBar(row.cpu, cells),
			memoryBar(row.memory, cells),
			row.held[(fitting+len(row.held))%len(row.held)],
		}
	}))
}

func groupNodes(nodes []Node, key func(Node) string) map[string][]Node {
	groups := map[string][]Node{}
	for _, node := range nodes {
		groups[key(node)] = append(groups[key(node)], node)
	}
	return groups
}

// podsByNode lists "web ×2" for each node. A workload goes by the shortest
// name that no other shares.
func podsByNode(workloads []Workload) map[string][]string {
	named := map[string]int{}
	for _, w := range workloads {
		named[w.Name]++
		named[w.Namespace+"/"+w.Name]++
	}
	pods := map[string][]string{}
	for _, w := range workloads {
		if w.Resident {
			continue
		}
		name := w.Name
		if named[name] > 1 {
			name = w.Namespace + "/" + w.Name
		}
		if named[name] > 1 {
			name = w.String()
		}
		for node, n := range w.Nodes {
			pods[node] = append(pods[node], name+when(n > 1, " ×"+strconv.Itoa(n)))
		}
	}
	return pods
}

func nodeRow(node Node, pods []string) loadRow {
	row := loadRow{name: bare("  " + node.Name), cpu: node.MilliCPU, memory: node.MemoryBytes}
	if node.Added {
		row.name = advice.of(row.name.text + " (added)")
	}
	switch node.State {
	case outcome.Unreachable, outcome.Removed:
		return loadRow{name: red.of(row.name.text), state: alarm.of(string(node.State))}
	case outcome.Cordoned:
		row.name = caution.of(row.name.text + " (cordoned)")
	}
	residents := when(node.Residents > 0, fmt.Sprintf("%d from the inventory", node.Residents))
	for shown := min(len(pods), podsShown); shown > 0; shown-- {
		row.held = append(row.held, bare(text.Some(pods, shown)+when(residents != "", ", "+residents)))
	}
	switch {
	case len(pods) > 0:
	case residents != "":
		row.held = []span{bare(residents)}
	default:
		row.held = []span{
			faint.of("none" + when(len(node.Taints) > 0, "; tainted "+text.Some(node.Taints, 2))),
			faint.of("none" + when(len(node.Taints) > 0, "; tainted")),
		}
	}
	row.held = append(row.held, bare(strconv.FormatInt(node.Pods.Requested, 10)))
	return row
}

func totalRows(groups map[string][]Node, name func(string) string) []loadRow {
	return each(slices.Sorted(maps.Keys(groups)), func(key string) loadRow { return totalRow(name(key), groups[key]) })
}

// totalRow sums nodes. Those that are lost offer no room.
func totalRow(name string, nodes []Node) loadRow {
	row := loadRow{name: bare("  " + name)}
	states := map[outcome.NodeState]int{}
	added, pods := 0, int64(0)
	for _, node := range nodes {
		states[node.State]++
		added += one(node.Added)
		if node.State != outcome.Unreachable && node.State != outcome.Removed {
			row.cpu, row.memory, pods = sum(
				row.cpu,
				node.MilliCPU,
			), sum(
				row.memory,
				node.MemoryBytes,
			), pods+node.Pods.Requested
		}
	}
	notes := []tally{{added, fmt.Sprintf("%d added", added)}}
	for _, state := range []outcome.NodeState{outcome.Cordoned, outcome.Unreachable, outcome.Removed} {
		notes = append(notes, tally{states[state], fmt.Sprintf("%d %s", states[state], state)})
	}
	held := fmt.Sprintf("%d on %s", pods, text.Count(len(nodes), "node"))
	lost := states[outcome.Unreachable] + states[outcome.Removed]
	words := nonZero(notes...)
	row.held = []span{
		bare(held + when(words != "", " ("+words+")")),
		bare(fmt.Sprintf("%d on %s", pods, text.Count(len(nodes)-lost, "live node"))),
		bare(fmt.Sprint(pods)),
	}
	return row
}

func sum(a, b Usage) Usage {
	return Usage{Requested: a.Requested + b.Requested, Allocatable: a.Allocatable + b.Allocatable}
}

func cpuBar(milli Usage, cells int) span { return bar(milli, 1000, "", cells) }

func memoryBar(bytes Usage, cells int) span {
	if bytes.Allocatable >= 10<<40 {
		return bar(bytes, 1<<40, "Ti", cells)
	}
	return bar(bytes, 1<<30, "Gi", cells)
}

// bar gives "████░░░░░░  38% 1.5/4". It is empty or full only when the
// resource is.
func bar(usage Usage, unit float64, suffix string, cells int) span {
	share := 0.0
	if usage.Allocatable > 0 {
		share = float64(usage.Requested) / float64(usage.Allocatable)
	}
	filled := max(min(max(int(share*float64(cells)+0.5), one(share > 0)), cells-one(share < 1)), 0)
	var paint style
	if share >= 0.9 {
		paint = yellow
	}
	return paint.of(fmt.Sprintf("%s%s%s%3.0f%% %s/%s%s",
		strings.Repeat("█", filled), strings.Repeat("░", cells-filled), when(cells > 0, " "), share*100,
		amount(float64(usage.Requested)/unit), amount(float64(usage.Allocatable)/unit), suffix))
}

// amount keeps about three digits.
func amount(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	if value > 0 && value < 0.005 {
		return "<0.01"
	}
	text := strconv.FormatFloat(value, 'f', 1+one(value < 10), 64)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}
