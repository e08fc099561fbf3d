package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

const (
	// nodesShown is the largest cluster that gets a line for each node.
	nodesShown = 40
	// podsShown is how many workloads a node's line names.
	podsShown = 6
)

// nodes prints a small cluster node by node and a large one pool by pool, and then the totals.
func (p *printer) nodes(c outcome.Cluster) {
	if len(c.Nodes) == 0 {
		return
	}
	isSmall := len(c.Nodes) <= nodesShown
	pods := podsByNode(c.OwnWorkloads())
	zones := sortedGroups(c.Nodes, zoneOf)
	var rows []loadRow
	for _, nodes := range zones {
		if nodes[0].Zone != "" || len(zones) > 1 {
			rows = append(rows, headingRow(zoneName(nodes[0])))
		}
		if !isSmall {
			rows = append(rows, totalRows(sortedGroups(nodes, poolOf), poolName)...)
			continue
		}
		for _, node := range nodes {
			rows = append(rows, nodeRow(node, pods[node.Name]))
		}
	}
	if len(c.Nodes) > 1 {
		rows = append(rows, clusterTotalRows(c.Nodes)...)
	}
	firstColumn := "POOL"
	if isSmall {
		firstColumn = "NODE"
	}
	p.loadTable(firstColumn, rows)
	p.endParagraph()
}

func clusterTotalRows(nodes []outcome.Node) []loadRow {
	rows := []loadRow{headingRow("totals")}
	if pools := sortedGroups(nodes, poolOf); len(pools) > 1 {
		rows = append(rows, totalRows(pools, poolName)...)
	}
	if zones := sortedGroups(nodes, zoneOf); len(zones) > 1 {
		rows = append(rows, totalRows(zones, zoneName)...)
	}
	return append(rows, totalRow("all", nodes))
}

func sortedGroups(nodes []outcome.Node, key func(outcome.Node) string) [][]outcome.Node {
	groups := groupBy(nodes, key)
	slices.SortFunc(groups, func(a, b []outcome.Node) int { return strings.Compare(key(a[0]), key(b[0])) })
	return groups
}

func zoneOf(node outcome.Node) string { return node.Zone }

func poolOf(node outcome.Node) string { return node.Pool }

func zoneName(node outcome.Node) string {
	if node.Zone == "" {
		return "no zone"
	}
	return "zone " + node.Zone
}

func poolName(node outcome.Node) string {
	if node.Pool == "" {
		return "no pool"
	}
	return "pool " + node.Pool
}

// podsByNode lists "web ×2" for each node. A workload goes by the shortest
// name that no other shares.
func podsByNode(workloads []outcome.Workload) map[string][]string {
	sharing := map[string]int{}
	for _, w := range workloads {
		sharing[w.Name]++
		sharing[w.Namespace+"/"+w.Name]++
	}
	pods := map[string][]string{}
	for _, w := range workloads {
		name := w.Name
		if sharing[name] > 1 {
			name = w.Namespace + "/" + w.Name
		}
		if sharing[name] > 1 {
			name = w.String()
		}
		for node, count := range w.Nodes {
			pods[node] = append(pods[node], name+when(count > 1, " ×"+strconv.Itoa(count)))
		}
	}
	return pods
}

func nodeRow(node outcome.Node, pods []string) loadRow {
	name := plain("  " + node.Name)
	if node.Added {
		name = advice.of(name.text + " (added)")
	}
	if node.IsLost() {
		return loadRow{name: red.of(name.text), lostAs: alarm.of(string(node.State))}
	}
	if node.State == outcome.Cordoned {
		name = caution.of(name.text + " (cordoned)")
	}
	onlyCount := plain(strconv.FormatInt(node.Pods.Requested, 10))
	return loadRow{
		name:    name,
		cpu:     node.MilliCPU,
		memory:  node.MemoryBytes,
		devices: node.Devices,
		pods:    append(describePods(node, pods), onlyCount),
	}
}

// describePods gives ways to say what runs on a node, the longest first.
func describePods(node outcome.Node, pods []string) (ways []span) {
	existing := counted(node.ExistingPods, fromInventory)
	switch {
	case len(pods) > 0:
		for shown := min(len(pods), podsShown); shown > 0; shown-- {
			ways = append(ways, plain(joinPresent(", ", text.Some(pods, shown), existing)))
		}
		return ways
	case existing != "":
		return []span{plain(existing)}
	case len(node.Taints) > 0:
		return []span{faint.of("none; tainted " + text.Some(node.Taints, 2)), faint.of("none; tainted")}
	}
	return []span{faint.of("none")}
}

func totalRows(groups [][]outcome.Node, name func(outcome.Node) string) []loadRow {
	return each(groups, func(nodes []outcome.Node) loadRow { return totalRow(name(nodes[0]), nodes) })
}

// totalRow sums nodes. Those that are lost offer no room.
func totalRow(name string, nodes []outcome.Node) loadRow {
	row := loadRow{name: plain("  " + name)}
	inState := map[outcome.NodeState]int{}
	var added, live int
	var pods int64
	for _, node := range nodes {
		inState[node.State]++
		if node.Added {
			added++
		}
		if !node.IsLost() {
			live++
			pods += node.Pods.Requested
			row.devices = sum(row.devices, node.Devices)
		}
		if !node.IsLost() && !node.SizeIsUnknown {
			row.cpu = sum(row.cpu, node.MilliCPU)
			row.memory = sum(row.memory, node.MemoryBytes)
		}
	}
	notes := joinPresent(", ",
		counted(added, "added"),
		counted(inState[outcome.Cordoned], "cordoned"),
		counted(inState[outcome.Unreachable], "unreachable"),
		counted(inState[outcome.Removed], "removed"),
	)
	row.pods = []span{
		plainf("%d on %s%s", pods, text.Count(len(nodes), "node"), inParentheses(notes)),
		plainf("%d on %s", pods, text.Count(live, "live node")),
		plainf("%d", pods),
	}
	return row
}

func sum(a, b outcome.Usage) outcome.Usage {
	return outcome.Usage{Requested: a.Requested + b.Requested, Allocatable: a.Allocatable + b.Allocatable}
}
