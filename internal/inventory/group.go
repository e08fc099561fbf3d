package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

// group is a set of nodes that one pool can stand for.
type group struct {
	name        string
	nodes       []*corev1.Node
	labels      map[string]string
	taints      []string
	cordoned    bool
	allocatable corev1.ResourceList
	zones       []string
	maxCount    int
	daemons     []*corev1.Pod
	spot        *bool
	attachLimit *int32
	upgrade     *manifest.Upgrade
}

func groupOf(node *corev1.Node, dropped map[string]bool) *group {
	g := &group{nodes: []*corev1.Node{node}, labels: map[string]string{}, cordoned: node.Spec.Unschedulable, allocatable: corev1.ResourceList{}}
	for key, value := range node.Labels {
		switch {
		case key == corev1.LabelHostname, key == corev1.LabelTopologyZone && value != "",
			key == corev1.LabelOSStable && value == defaultOS, key == corev1.LabelArchStable && value == defaultArch:
		case identifies(node, key, value):
			dropped[key] = true
		default:
			g.labels[key] = value
		}
	}
	for _, taint := range node.Spec.Taints {
		if !g.cordoned || !isCordon(taint) {
			g.taints = append(g.taints, taint.ToString())
		}
	}
	slices.Sort(g.taints)
	for name, amount := range node.Status.Allocatable {
		if !amount.IsZero() || name == corev1.ResourcePods {
			g.allocatable[name] = amount
		}
	}
	// The short form requires both.
	g.allocatable[corev1.ResourceCPU], g.allocatable[corev1.ResourceMemory] = *node.Status.Allocatable.Cpu(), *node.Status.Allocatable.Memory()
	return g
}

// identifies reports whether a label gives the address or identity of a
// machine, or is a cloud's bookkeeping. Any other may be selected, so it stays.
func identifies(node *corev1.Node, key, value string) bool {
	if _, err := netip.ParseAddr(value); err == nil {
		return true
	}
	if value != "" && (value == node.Name || value == node.Labels[corev1.LabelHostname]) && strings.Contains(key, "/") && !slices.Contains(poolLabels, key) {
		return true
	}
	return slices.ContainsFunc([]string{
		"node-id", "nodeid", "instance-id", "nodegroup-image", "node-image-version", "cloud-provider-aws",
		"sourceLaunchTemplateId", "sourceLaunchTemplateVersion",
	}, func(suffix string) bool { return strings.HasSuffix(key, suffix) })
}

// groupNodes sorts nodes, which are in the order of their names, into groups.
func groupNodes(nodes []*corev1.Node, dropped map[string]bool) []*group {
	var groups []*group
	alike := map[string][]*group{}
	for _, node := range nodes {
		g := groupOf(node, dropped)
		key := fmt.Sprintf("%q %q %t %t", g.labels, g.taints, g.cordoned, zoneOf(node) == "")
		at := slices.IndexFunc(alike[key], func(other *group) bool { return sameSize(other.nodes[0], node) })
		if at < 0 {
			alike[key], groups = append(alike[key], g), append(groups, g)
			continue
		}
		joined := alike[key][at]
		joined.nodes = append(joined.nodes, node)
		for name, amount := range g.allocatable {
			if amount.Cmp(joined.allocatable[name]) < 0 {
				joined.allocatable[name] = amount
			}
		}
	}
	var even []*group
	for _, g := range groups {
		g.name = poolName(g)
		even = append(even, g.evenParts()...)
	}
	return even
}

// sameSize allows for machines of one type, whose memory and disk differ by a
// few pages.
func sameSize(a, b *corev1.Node) bool {
	const tolerance = 0.001
	within := func(a, b corev1.ResourceList) bool {
		for name, amount := range a {
			other := b[name]
			inexact := name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
			x, y := amount.AsApproximateFloat64(), other.AsApproximateFloat64()
			if x != y && (!inexact || math.Abs(x-y) > tolerance*x) {
				return false
			}
		}
		return true
	}
	return within(a.Status.Allocatable, b.Status.Allocatable) && within(b.Status.Allocatable, a.Status.Allocatable)
}

func zoneOf(node *corev1.Node) string { return node.Labels[corev1.LabelTopologyZone] }

// evenParts returns the group itself if dealing its nodes round its zones, the
// fullest first, gives each zone its count, and otherwise a group a zone.
func (g *group) evenParts() []*group {
	byZone := map[string][]*corev1.Node{}
	for _, node := range g.nodes {
		byZone[zoneOf(node)] = append(byZone[zoneOf(node)], node)
	}
	zones := slices.SortedFunc(maps.Keys(byZone), func(a, b string) int {
		return cmp.Or(len(byZone[b])-len(byZone[a]), strings.Compare(a, b))
	})
	if zones[0] == "" {
		return []*group{g}
	}
	if len(byZone[zones[0]])-len(byZone[zones[len(zones)-1]]) <= 1 {
		g.zones = zones
		return []*group{g}
	}
	var parts []*group
	for _, zone := range slices.Sorted(maps.Keys(byZone)) {
		part := *g
		part.nodes, part.zones = byZone[zone], []string{zone}
		parts = append(parts, &part)
	}
	return parts
}

var poolLabels = append(slices.Clip(kube.PoolLabels), "pool")

func poolName(g *group) string {
	name := ""
	for _, label := range poolLabels {
		name = cmp.Or(name, g.labels[label])
	}
	for _, label := range slices.Sorted(maps.Keys(g.labels)) {
		if role, found := strings.CutPrefix(label, "node-role.kubernetes.io/"); found {
			name = cmp.Or(name, role)
		}
	}
	name = cmp.Or(name, g.labels[corev1.LabelInstanceTypeStable], "nodes")
	if g.cordoned {
		name += "-cordoned"
	}
	return name
}

// nameUniquely tells groups of one name apart by zone, then by number.
func nameUniquely(groups []*group, taken map[string]bool) {
	const longest = 50
	unfit := regexp.MustCompile(`[^a-z0-9]+`)
	uses := map[string]int{}
	for _, g := range groups {
		uses[g.name]++
	}
	for _, g := range groups {
		base := g.name
		if uses[base] > 1 && len(g.zones) == 1 {
			base += "-" + g.zones[0]
		}
		base = unfit.ReplaceAllString(strings.ToLower(base), "-")
		base = cmp.Or(strings.Trim(base[:min(len(base), longest)], "-"), "nodes")
		g.name = base
		for n := 2; taken[g.name]; n++ {
			g.name = fmt.Sprintf("%s.%d", base, n)
		}
		taken[g.name] = true
	}
}
