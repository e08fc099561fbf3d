package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// nodeFacts is a node as the short form writes it, without what has its default value.
type nodeFacts struct {
	*corev1.Node
	labels      map[string]string
	allocatable map[string]string
	// taints is a flow sequence.
	taints string
}

// describeNodes leaves out the labels that hold an IP address, unless
// something selects by them. It also returns the keys of those labels.
func describeNodes(nodes []*corev1.Node, isSelected func(label string) bool) (all []nodeFacts, dropped []string) {
	for _, node := range nodes {
		facts := factsOf(node)
		for key, value := range facts.labels {
			namesNode := value == node.Name || key == corev1.LabelHostname
			if kube.IsAddress(value) && !namesNode && !isSelected(key) {
				delete(facts.labels, key)
				dropped = append(dropped, key)
			}
		}
		all = append(all, facts)
	}
	slices.Sort(dropped)
	return all, slices.Compact(dropped)
}

func factsOf(node *corev1.Node) nodeFacts {
	facts := nodeFacts{
		Node:   node,
		labels: maps.Clone(node.Labels),
		// The schema requires these two.
		allocatable: map[string]string{"cpu": "0", "memory": "0"},
	}
	implied := map[string]string{
		corev1.LabelHostname:   node.Name,
		corev1.LabelOSStable:   defaultOS,
		corev1.LabelArchStable: defaultArch,
		// The zone is written under a key of its own.
		corev1.LabelTopologyZone: node.Labels[corev1.LabelTopologyZone],
	}
	maps.DeleteFunc(facts.labels, func(key, value string) bool { return value != "" && value == implied[key] })
	for name, amount := range node.Status.Allocatable {
		// Without its 0, the number of pods would get the default.
		if !amount.IsZero() || name == corev1.ResourcePods {
			facts.allocatable[string(name)] = amount.String()
		}
	}
	var taints []string
	for _, taint := range node.Spec.Taints {
		if isImplied := node.Spec.Unschedulable && isCordon(taint); !isImplied {
			taints = append(taints, scalar(taint.ToString()))
		}
	}
	facts.taints = flowSequence(taints)
	return facts
}

// pools writes the declared pools as they are, and groups the other nodes into listed pools.
func (w *writer) pools(declared []manifest.Pool, nodes []nodeFacts) {
	if len(declared)+len(nodes) > 0 {
		w.line("pools:")
	}
	for _, pool := range declared {
		if pool.Written != nil {
			w.declaredPool(pool.Written)
			continue
		}
		isMember := func(node nodeFacts) bool { return slices.Contains(pool.Nodes, node.Name) }
		if members := lists.Filter(nodes, isMember); len(members) > 0 {
			w.listedPool(pool, members)
			nodes = slices.DeleteFunc(nodes, isMember)
		}
	}
	for _, group := range groupNodes(nodes) {
		name := kube.PoolOf(group[0].Labels)
		if isTaken := slices.ContainsFunc(declared, func(p manifest.Pool) bool { return p.Name == name }); isTaken {
			name = ""
		}
		w.listedPool(manifest.Pool{Name: name}, group)
	}
}

// groupNodes groups nodes by their provider's pool, or else by instance type, CPU and taints. It keeps their order.
func groupNodes(nodes []nodeFacts) (groups [][]nodeFacts) {
	indexes := map[string]int{}
	for _, node := range nodes {
		key := kube.PoolOf(node.Labels)
		if key == "" {
			instanceType := node.Labels[corev1.LabelInstanceTypeStable]
			key = fmt.Sprint(instanceType, node.Status.Allocatable.Cpu(), node.Spec.Taints)
		}
		if _, exists := indexes[key]; !exists {
			indexes[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexes[key]] = append(groups[indexes[key]], node)
	}
	return groups
}

// poolKeys are in the order in which they are written.
var poolKeys = []string{
	"name", "machineType", "otherTypes", "count", "minCount", "maxCount", "zones", "allocatable", "labels", "taints",
	"devices", "spot", "attachLimit", "upgrade", "cordoned", "daemonSets", "assumed", "unknown", "nodes",
}

func (w *writer) declaredPool(pool *yaml.Node) {
	margin := "  - "
	for _, key := range lists.Filter(poolKeys, func(key string) bool { return source.Has(pool, key) }) {
		value := source.Get(pool, key)
		mayBeLong := key == "labels" || key == "nodes" || key == "daemonSets" || key == "devices"
		if mayBeLong && len(value.Content) > 0 {
			w.line("%s%s:", margin, key)
			w.oneALine(value)
		} else {
			w.line("%s%s: %s", margin, key, inline(value))
		}
		margin = "    "
	}
}

func (w *writer) oneALine(collection *yaml.Node) {
	for name, value := range source.Pairs(collection) {
		w.line("      %s: %s", scalar(name.Value), inline(value))
	}
	for _, item := range source.Elements(collection) {
		w.line("      - %s", inline(item))
	}
}

// poolSettings writes what a pool with listed nodes has from another input.
func (w *writer) poolSettings(pool manifest.Pool) {
	var fields flowMapping
	if pool.IsBounded {
		fields.add("minCount", strconv.Itoa(pool.MinCount))
		fields.add("maxCount", strconv.Itoa(pool.MaxCount))
	}
	fields.add("devices", inline(pool.WrittenDevices))
	if pool.Spot != nil {
		fields.add("spot", strconv.FormatBool(*pool.Spot))
	}
	if pool.AttachLimit != nil {
		fields.add("attachLimit", strconv.Itoa(int(*pool.AttachLimit)))
	}
	if pool.Upgrade != nil {
		fields.add("upgrade", inlineUpgrade(*pool.Upgrade))
	}
	fields.add("assumed", inline(listNode(pool.Assumed)))
	fields.add("unknown", inline(listNode(pool.Unknown)))
	for _, field := range fields {
		w.line("    %s", field)
	}
}

// listedPool writes once what most of the nodes share, and then how each differs. The name may be empty.
func (w *writer) listedPool(pool manifest.Pool, nodes []nodeFacts) {
	common := commonFacts(nodes)
	if pool.Name == "" {
		w.line("  - count: %d", len(nodes))
	} else {
		w.line("  - name: %s", scalar(pool.Name))
		w.line("    count: %d", len(nodes))
	}
	w.poolSettings(pool)
	w.line("    allocatable: %s", inlineQuantities(common.allocatable))
	if len(common.labels) > 0 {
		w.line("    labels:")
	}
	for _, key := range slices.Sorted(maps.Keys(common.labels)) {
		w.line("      %s: %s", scalar(key), scalar(common.labels[key]))
	}
	if common.taints != flowSequence(nil) {
		w.line("    taints: %s", common.taints)
	}
	w.line("    nodes:")
	for _, node := range nodes {
		w.line("      %s: %s", scalar(node.Name), node.differencesFrom(common))
	}
}

func (n nodeFacts) differencesFrom(common nodeFacts) flowMapping {
	var own flowMapping
	if zone := n.Labels[corev1.LabelTopologyZone]; zone != "" {
		own.add("zone", scalar(zone))
	}
	own.addFlag("cordoned", n.Spec.Unschedulable)
	own.addFlag("unreachable", slices.ContainsFunc(n.Status.Conditions, isUnreachable))
	own.add("allocatable", inlineQuantities(differences(n.allocatable, common.allocatable)))
	own.add("labels", inlineStrings(differences(n.labels, common.labels)))
	if n.taints != common.taints {
		own.add("taints", n.taints)
	}
	return own
}

func isUnreachable(condition corev1.NodeCondition) bool {
	return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionUnknown
}

// commonFacts gives what the pool of some nodes states for them all. It has no Node.
func commonFacts(nodes []nodeFacts) nodeFacts {
	common := nodeFacts{
		labels:      sharedEntries(nodes, func(n nodeFacts) map[string]string { return n.labels }),
		allocatable: sharedEntries(nodes, func(n nodeFacts) map[string]string { return n.allocatable }),
	}
	common.taints, _ = commonest(nodes, func(n nodeFacts) string { return n.taints })
	// A listed pool may not set these.
	delete(common.labels, corev1.LabelHostname)
	delete(common.labels, corev1.LabelTopologyZone)
	for key := range common.labels {
		_, count := commonest(nodes, func(n nodeFacts) string { return n.labels[key] })
		if isMajority := count > len(nodes)/2; !isMajority {
			delete(common.labels, key)
		}
	}
	return common
}

// sharedEntries gives the keys that all the nodes have, each with its commonest value.
func sharedEntries(nodes []nodeFacts, entriesOf func(nodeFacts) map[string]string) map[string]string {
	shared := map[string]string{}
	for key := range entriesOf(nodes[0]) {
		hasKey := func(n nodeFacts) bool {
			_, has := entriesOf(n)[key]
			return has
		}
		if lists.All(nodes, hasKey) {
			shared[key], _ = commonest(nodes, func(n nodeFacts) string { return entriesOf(n)[key] })
		}
	}
	return shared
}

// commonest gives the value that most nodes have. A tie goes to the value that reaches the count first.
func commonest(nodes []nodeFacts, valueOf func(nodeFacts) string) (best string, count int) {
	counts := map[string]int{}
	for _, node := range nodes {
		value := valueOf(node)
		counts[value]++
		if counts[value] > count {
			best = value
			count = counts[value]
		}
	}
	return best, count
}

// differences gives the entries of own that common lacks, or has with another value.
func differences(own, common map[string]string) map[string]string {
	different := map[string]string{}
	for key, value := range own {
		if theirs, has := common[key]; !has || theirs != value {
			different[key] = value
		}
	}
	return different
}
