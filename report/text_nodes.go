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

// nodes prints the cluster zone by zone, as one table so that the bars align.
func (p *printer) nodes(cluster Cluster) {
	if len(cluster.Nodes) == 0 {
		return
	}
	rows := [][]span{headings("  POOL", "CPU REQUESTED", "MEMORY REQUESTED", "PODS")}
	zoneRows := poolRows
	if len(cluster.Nodes) <= nodesShown {
		rows[0][0].text = "  NODE"
		pods := podsByNode(cluster.Workloads)
		zoneRows = func(nodes []Node) [][]span {
			return each(nodes, func(node Node) []span { return nodeRow(node, pods[node.Name]) })
		}
	}
	zones := groupNodes(cluster.Nodes, func(node Node) string { return node.Zone })
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		if zone != "" {
			rows = append(rows, []span{blue.of("zone " + zone)})
		} else if len(zones) > 1 {
			rows = append(rows, []span{blue.of("no zone")})
		}
		rows = append(rows, zoneRows(zones[zone])...)
	}
	p.table("", rows)
	p.gap()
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

func nodeRow(node Node, pods []string) []span {
	name := bare("  " + node.Name)
	if node.Added {
		name = advice.of(name.text + " (added)")
	}
	switch node.State {
	case outcome.Unreachable, outcome.Removed:
		return []span{red.of(name.text), alarm.of(string(node.State))}
	case outcome.Cordoned:
		name = caution.of(name.text + " (cordoned)")
	}
	held := text.Some(pods, podsShown)
	if node.Residents > 0 {
		held += when(held != "", ", ") + fmt.Sprintf("%d from the inventory", node.Residents)
	}
	last := bare(held)
	if held == "" {
		last = faint.of("none" + when(len(node.Taints) > 0, "; tainted "+text.Some(node.Taints, 2)))
	}
	return []span{name, cpuBar(node.MilliCPU), memoryBar(node.MemoryBytes), last}
}

// poolRows sums the nodes of each pool. Lost nodes offer no room.
func poolRows(nodes []Node) [][]span {
	var rows [][]span
	pools := groupNodes(nodes, func(node Node) string { return node.Pool })
	for _, pool := range slices.Sorted(maps.Keys(pools)) {
		var cpu, memory, pods Usage
		states := map[outcome.NodeState]int{}
		added := 0
		for _, node := range pools[pool] {
			states[node.State]++
			added += one(node.Added)
			if node.State != outcome.Unreachable && node.State != outcome.Removed {
				cpu, memory, pods = sum(cpu, node.MilliCPU), sum(memory, node.MemoryBytes), sum(pods, node.Pods)
			}
		}
		notes := []tally{{added, fmt.Sprintf("%d added", added)}}
		for _, state := range []outcome.NodeState{outcome.Cordoned, outcome.Unreachable, outcome.Removed} {
			notes = append(notes, tally{states[state], fmt.Sprintf("%d %s", states[state], state)})
		}
		held := fmt.Sprintf("%d on %s", pods.Requested, text.Count(len(pools[pool]), "node"))
		if words := nonZero(notes...); words != "" {
			held += " (" + words + ")"
		}
		rows = append(rows, []span{bare("  " + cmp.Or(pool, "no pool")), cpuBar(cpu), memoryBar(memory), bare(held)})
	}
	return rows
}

func sum(a, b Usage) Usage {
	return Usage{Requested: a.Requested + b.Requested, Allocatable: a.Allocatable + b.Allocatable}
}

func cpuBar(milli Usage) span { return bar(milli, 1000, "") }

func memoryBar(bytes Usage) span {
	if bytes.Allocatable >= 10<<40 {
		return bar(bytes, 1<<40, "Ti")
	}
	return bar(bytes, 1<<30, "Gi")
}

// bar gives "████░░░░░░  38% 1.5/4". It is empty or full only when the
// resource is.
func bar(usage Usage, unit float64, suffix string) span {
	share := 0.0
	if usage.Allocatable > 0 {
		share = float64(usage.Requested) / float64(usage.Allocatable)
	}
	filled := min(max(int(share*barCells+0.5), one(share > 0)), barCells-one(share < 1))
	var paint style
	if share >= 0.9 {
		paint = yellow
	}
	return paint.of(fmt.Sprintf("%s%s %3.0f%% %s/%s%s",
		strings.Repeat("█", filled), strings.Repeat("░", barCells-filled), share*100,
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
