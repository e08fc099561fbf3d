package poolchange

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/source"
)

// pool is one pool on one side of a change.
type pool struct {
	// settings go by the keys of the short form. A taint's key ends in the taint, not in its index.
	settings map[string]string
	taints   []corev1.Taint
	locate   func(key ...string) source.Location

	// size has the number of nodes, and what each offers.
	size     outcome.Size
	maxNodes int
	// hasLimit is unset if the nodes' size or number is open.
	hasLimit bool
	// isDeclared is unset for a pool that only a dump shows, whose changes have happened already.
	isDeclared      bool
	deletedFirstFor []string
}

func isNodePool(object *manifest.Object) bool {
	_, isOne := object.Value.(*manifest.NodePool)
	return isOne
}

func nodePools(unit *manifest.Unit) []*manifest.Object {
	return lists.Filter(slices.Concat(unit.Objects, unit.Shared), isNodePool)
}

func poolsOf(s Side) map[string]*pool {
	type key struct{}
	groups := manifest.Derived(s.Inventory, key{}, func() map[string]*pool { return nodeGroupsOf(s.Inventory) })
	pools := maps.Clone(groups)
	for _, object := range slices.Concat(lists.Filter(s.Inventory.NonPods(), isNodePool), nodePools(s.Unit)) {
		pools[object.Ref.Name] = karpenterPool(object)
	}
	return pools
}

func nodeGroupsOf(inventory *manifest.Inventory) map[string]*pool {
	// The pods have no bearing on the pools, and take most of the time.
	withoutPods := inventory.With(inventory.NonPods(), inventory.Pools)
	pools := map[string]*pool{}
	for _, group := range cluster.New(manifest.NewUnit(""), withoutPods, cluster.Options{}).Pools {
		if !group.Elastic && len(group.TemplateNodes) > 0 {
			pools[group.Name] = nodeGroup(group, inventory)
		}
	}
	return pools
}

func nodeGroup(group *cluster.Pool, inventory *manifest.Inventory) *pool {
	node := group.TemplateNodes[0]
	p := &pool{
		settings: map[string]string{},
		taints:   node.Spec.Taints,
		locate:   locateInDump(group, inventory),
		size:     outcome.Size{Replicas: len(group.Nodes)},
		maxNodes: len(group.Nodes) + group.MaxNewNodes,
		hasLimit: !group.SizeIsUnknown && group.MaxNewNodes < kube.MostNodes,
	}
	p.settings[manifest.PoolCount] = strconv.Itoa(len(group.Nodes))
	p.settings[manifest.PoolSpot] = strconv.FormatBool(node.Spot)
	p.settings[manifest.PoolMachineType] = node.Labels[corev1.LabelInstanceTypeStable]
	upgrade := group.Upgrade
	p.settings["upgrade"] = fmt.Sprintf("%d surge and %d unavailable", upgrade.MaxSurge, upgrade.MaxUnavailable)
	if group.Autoscaled {
		p.settings[manifest.PoolMinCount] = strconv.Itoa(group.MinNodes)
		p.settings[manifest.PoolMaxCount] = strconv.Itoa(p.maxNodes)
	}
	if !group.SizeIsUnknown {
		p.addSize(node.Allocatable)
	}
	p.addLabels(commonLabels(slices.Concat(group.Nodes, group.TemplateNodes)))
	p.addTaints()

	var zones []string
	for _, template := range group.TemplateNodes {
		zones = append(zones, template.Zone())
	}
	slices.Sort(zones)
	p.settings[manifest.PoolZones] = strings.Join(slices.Compact(zones), ", ")

	for _, declared := range inventory.Pools {
		if declared.Name == group.Name && declared.Locate != nil {
			p.addDeclared(declared)
		}
		if declared.Name == group.Name && declared.Devices != nil {
			p.settings[manifest.PoolDevices] = node.Devices.String()
		}
	}
	return p
}

func (p *pool) addDeclared(declared manifest.Pool) {
	p.locate = declared.Locate
	p.isDeclared = true
	p.deletedFirstFor = declared.DeletedFirstFor
	if len(declared.MachineTypes) > 0 {
		p.settings[manifest.PoolMachineType] = strings.Join(declared.MachineTypes, ", ")
	}
	var daemons []string
	for _, daemon := range declared.Daemons {
		requests := resources.ListOf(daemon.Spec.Containers[0].Resources.Requests)
		cpu := resources.Format(corev1.ResourceCPU, requests.CPU)
		memory := resources.Format(corev1.ResourceMemory, requests.Memory)
		daemons = append(daemons, fmt.Sprintf("%s (%s, %s)", daemon.Name, cpu, memory))
	}
	p.settings[manifest.PoolDaemonSets] = strings.Join(daemons, ", ")
}

func (p *pool) addSize(allocatable resources.List) {
	p.size.MilliCPU = allocatable.CPU
	p.size.MemoryBytes = allocatable.Memory
	for _, amount := range allocatable.Amounts() {
		if amount.Value < resources.Boundless {
			p.settings[manifest.PoolResource(amount.Name)] = resources.Format(amount.Name, amount.Value)
		}
	}
}

func (p *pool) addLabels(nodeLabels map[string]string) {
	for key, value := range nodeLabels {
		isImplied := selectors.IsZoneKey(key) || selectors.DeprecatedKeys[key] != "" ||
			key == corev1.LabelTopologyRegion
		if !isImplied && key != corev1.LabelHostname && key != corev1.LabelInstanceTypeStable {
			p.settings[manifest.PoolLabel(key)] = cmp.Or(value, `""`)
		}
	}
}

func (p *pool) addTaints() {
	for _, taint := range p.taints {
		p.settings[taintKey(taint)] = taint.ToString()
	}
}

func taintKey(taint corev1.Taint) string { return manifest.PoolTaints + "." + taint.ToString() }

func commonLabels(nodes []*cluster.Node) map[string]string {
	common := maps.Clone(nodes[0].Labels)
	for _, node := range nodes[1:] {
		maps.DeleteFunc(common, func(key, value string) bool { return node.Labels[key] != value })
	}
	return common
}

// nodeFields has the field of a dumped node for each key of a pool.
var nodeFields = map[string]source.Field{
	manifest.PoolMachineType: {"metadata", "labels", corev1.LabelInstanceTypeStable},
	manifest.PoolAllocatable: {"status", "allocatable"},
	manifest.PoolLabels:      {"metadata", "labels"},
	manifest.PoolTaints:      {"spec", "taints"},
}

func locateInDump(group *cluster.Pool, inventory *manifest.Inventory) func(...string) source.Location {
	isMember := func(object *manifest.Object) bool {
		return len(group.Nodes) > 0 && object.Ref.Kind == "Node" && object.Ref.Name == group.Nodes[0].Name
	}
	if i := slices.IndexFunc(inventory.NonPods(), isMember); i >= 0 {
		return locateIn(inventory.NonPods()[i], nodeFields)
	}
	return func(...string) source.Location { return source.Location{Path: inventory.Path, Line: 1, Column: 1} }
}

func locateIn(object *manifest.Object, fields map[string]source.Field) func(...string) source.Location {
	return func(key ...string) source.Location {
		field := source.Field{"metadata", "name"}
		if known := fields[key[0]]; known != nil {
			field = known.Key(key[1:]...)
		}
		location, _ := object.Origin.Locate(field)
		return location
	}
}

var nodePoolFields = map[string]source.Field{
	manifest.PoolLabels: {"spec", "template", "metadata", "labels"},
	manifest.PoolTaints: {"spec", "template", "spec", "taints"},
	manifest.PoolCount:  {"spec", "replicas"},
	"limits":            {"spec", "limits"},
	"requirements":      {"spec", "template", "spec", "requirements"},
}

func karpenterPool(object *manifest.Object) *pool {
	declared := object.Value.(*manifest.NodePool)
	p := &pool{settings: map[string]string{}, taints: declared.Taints}
	p.addLabels(declared.NodeLabels)
	p.addTaints()
	for name, limit := range declared.Limits {
		p.settings["limits."+string(name)] = limit.String()
	}
	indexOf := map[string]string{}
	for i, required := range declared.Requirements {
		key := "requirements." + required.Key
		allowed := fmt.Sprintf("%s %v", required.Operator, required.Values)
		p.settings[key] = strings.TrimSpace(p.settings[key] + " " + allowed)
		indexOf[required.Key] = strconv.Itoa(i)
	}
	if declared.Replicas != nil {
		p.settings[manifest.PoolCount] = strconv.Itoa(int(*declared.Replicas))
	}
	p.locate = func(key ...string) source.Location {
		if len(key) > 1 && key[0] == "requirements" {
			key = []string{key[0], indexOf[key[1]]}
		}
		return locateIn(object, nodePoolFields)(key...)
	}
	return p
}

// lineOf finds where a setting is written or, if the pool lacks it, where it would be.
func (p *pool) lineOf(key string) source.Location {
	if i := slices.IndexFunc(p.taints, func(taint corev1.Taint) bool { return taintKey(taint) == key }); i >= 0 {
		return p.locate(manifest.PoolTaints, strconv.Itoa(i))
	}
	return p.locate(strings.SplitN(key, ".", 2)...)
}

// keyOrder starts with the settings that most often do harm.
var keyOrder = []string{
	manifest.PoolMachineType,
	manifest.PoolAllocatable,
	manifest.PoolDevices,
	"requirements",
	manifest.PoolTaints,
	"limits",
	manifest.PoolMaxCount,
	manifest.PoolCount,
	manifest.PoolLabels,
	manifest.PoolZones,
	manifest.PoolSpot,
	manifest.PoolDaemonSets,
	manifest.PoolMinCount,
	"upgrade",
}

func headOf(key string) string {
	head, _, _ := strings.Cut(key, ".")
	return head
}

func differingKeys(before, after *pool) []string {
	keys := lists.Union(slices.Collect(maps.Keys(before.settings)), slices.Collect(maps.Keys(after.settings)))
	keys = lists.Filter(keys, func(key string) bool { return before.settings[key] != after.settings[key] })
	slices.SortFunc(keys, func(a, b string) int {
		return cmp.Or(slices.Index(keyOrder, headOf(a))-slices.Index(keyOrder, headOf(b)), strings.Compare(a, b))
	})
	return keys
}
