package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/source"
)

// nodeCritical is the priority of system-node-critical, which the providers' DaemonSets have.
const nodeCritical = 2_000_001_000

func (d declaration) machineTypes() []string {
	return lists.Without(append([]string{d.key(manifest.PoolMachineType).text()}, d.key("otherTypes").list()...), "")
}

// knownTypes is empty unless the table has all the pool's machine types.
func (d declaration) knownTypes() (types []*machines.Type) {
	for _, name := range d.machineTypes() {
		types = append(types, machines.Named(name))
	}
	if slices.Contains(types, nil) {
		return nil
	}
	return types
}

func (d declaration) hasGPUs() bool {
	types := d.knownTypes()
	return d.key(manifest.PoolAllocatable, string(machines.NvidiaGPU)).number() > 0 ||
		len(types) > 0 && types[0].GPUs > 0
}

// completed adds what follows from a pool's machine type, and what its provider adds. A pool of the short form that
// states its size is taken as it is written, which is also how a completed one is printed.
func (r *reader) completed(d declaration, clusterHasPoolWithoutGPUs bool) declaration {
	if d.code == nil && (d.statesSize() || len(d.machineTypes()) == 0) {
		return d
	}
	types := d.knownTypes()
	if len(types) == 0 && !d.statesSize() {
		d.unknown = lists.Union(d.unknown, []string{manifest.PoolMachineType})
	}
	if len(types) > 0 {
		r.inventory.Provider = cmp.Or(r.inventory.Provider, types[0].Provider.Name)
		r.checkBootDisk(d, types[0])
	}

	c := completion{
		declaration: d,
		types:       types,
		provider:    kube.ProviderOf(r.inventory.Provider, nil),
		version:     r.version(),
	}
	c.details = *cmp.Or(d.code, &infra.Details{})
	var fields flowMapping
	fields.add(manifest.PoolAllocatable, inlineQuantities(c.estimate()))
	fields.add(manifest.PoolLabels, inlineStrings(c.labels()))
	fields.add(manifest.PoolDaemonSets, c.daemonSets())
	added := entry{node: nodeOf(fields), places: everywhere(d.key(manifest.PoolMachineType).location())}
	c.entry = overlay(added, d.entry)
	c.addTaints(r.readTaints(d.key(manifest.PoolTaints)), clusterHasPoolWithoutGPUs)
	return c.declaration
}

// completion is a declaration that is being completed.
type completion struct {
	declaration
	details  infra.Details
	types    []*machines.Type
	provider kube.Provider
	version  kube.Version
}

// estimate gives, of each resource, the least that one of the types offers.
func (c *completion) estimate() map[string]string {
	if len(c.types) == 0 {
		return nil
	}
	settings := machines.Settings{
		Version:         c.version,
		MaxPods:         int(c.key(manifest.PoolAllocatable, "pods").number()),
		DiskGB:          c.details.DiskGB,
		Windows:         c.key(manifest.PoolLabels, corev1.LabelOSStable).text() == "windows",
		ReservesNothing: c.provider.Name == "",
	}
	if c.details.DelegatesPrefixes {
		settings.MaxPods = cmp.Or(settings.MaxPods, c.types[0].MaxPodsWithPrefixes())
	}

	amounts := map[string]string{}
	offered := c.types[0].Allocatable(settings)
	for _, name := range resources.SortedNames(offered) {
		least := offered[name]
		for _, other := range c.types[1:] {
			if amount := other.Allocatable(settings)[name]; amount.Cmp(least) < 0 {
				least = amount
			}
		}
		amounts[string(name)] = least.String()
		isExact := machines.IsGPU(name) && len(c.types) == 1
		if !isExact && !c.key(manifest.PoolAllocatable, string(name)).isSet() {
			c.assumed = lists.Union(c.assumed, []string{manifest.PoolResource(name)})
		}
	}
	return amounts
}

// labels leaves those of the pool to infrastructure code, which knows whether the provider manages it.
func (c *completion) labels() labels.Set {
	own := labels.Set{}
	if c.code == nil && c.name() != "" {
		own = machines.CloudOf(c.provider).PoolLabels(c.name(), c.key(manifest.PoolSpot).isTrue())
	}
	if len(c.types) == 0 {
		return own
	}

	if c.provider == kube.GKE && c.types[0].GPUs > 0 && c.types[0].GPUName == "" {
		c.leaveLabelOpen(machines.GKEAccelerator)
	}
	ofType := c.types[0].Labels(c.provider)
	for _, other := range c.types[1:] {
		for _, key := range slices.Sorted(maps.Keys(ofType)) {
			if other.Labels(c.provider)[key] != ofType[key] {
				c.leaveLabelOpen(key)
			}
		}
	}
	return labels.Merge(own, ofType)
}

func (c *completion) leaveLabelOpen(key string) {
	if !c.key(manifest.PoolLabels, key).isSet() {
		c.unknown = lists.Union(c.unknown, []string{manifest.PoolLabel(key)})
	}
}

func (c *completion) daemonSets() string {
	usual := machines.CloudOf(c.provider).DaemonSets
	isWindows := c.key(manifest.PoolLabels, corev1.LabelOSStable).text() == "windows"
	if len(usual) == 0 || len(c.types) == 0 || isWindows || c.key(manifest.PoolDaemonSets).isSet() {
		return ""
	}

	c.assumed = lists.Union(c.assumed, []string{manifest.PoolDaemonSets})
	var entries []string
	for _, d := range usual {
		const format = "{name: %s, priority: %d, requests: {cpu: %s, memory: %s}}"
		entries = append(entries, fmt.Sprintf(format, d.Name, nodeCritical, d.CPU, d.Memory))
	}
	return flowSequence(entries)
}

// addTaints puts the provider's after those that are stated.
func (c *completion) addTaints(stated []corev1.Taint, clusterHasPoolWithoutGPUs bool) {
	var added []corev1.Taint
	if c.key(manifest.PoolSpot).isTrue() {
		added = slices.Clone(machines.CloudOf(c.provider).SpotTaints)
	}
	if c.provider == kube.GKE && c.hasGPUs() && clusterHasPoolWithoutGPUs {
		added = append(added, corev1.Taint{Key: string(machines.NvidiaGPU), Value: "present", Effect: "NoSchedule"})
	}
	isArm := c.key(manifest.PoolLabels, corev1.LabelArchStable).text() == "arm64"
	if c.provider == kube.GKE && isArm && !c.details.LacksArmTaint {
		added = append(added, corev1.Taint{Key: corev1.LabelArchStable, Value: "arm64", Effect: "NoSchedule"})
	}

	var all []string
	for i, taint := range slices.Concat(stated, added) {
		isStated := slices.ContainsFunc(stated, func(other corev1.Taint) bool { return other.MatchTaint(&taint) })
		if i < len(stated) || !isStated {
			all = append(all, taint.ToString())
		}
	}

	// The provider's taints stand at the machine type, which they mostly follow from.
	before := c.entry
	c.entry = c.with(manifest.PoolTaints, listNode(all))
	c.places = func(field source.Field) source.Location {
		keys := field[len(before.field):]
		if len(keys) > 1 && keys[0] == manifest.PoolTaints && !before.key(keys[:2]...).isSet() {
			return before.key(manifest.PoolMachineType).location()
		}
		return before.places(field)
	}
}

func (r *reader) checkBootDisk(d declaration, machine *machines.Type) {
	if d.code == nil || machine.CanAttach(d.code.BootDisk) {
		return
	}
	const message = "pool %s cannot be created: a machine of type %s cannot use a boot disk of type %s"
	r.problems = append(r.problems, finding.Finding{
		Rule:     finding.DiskTypeUnsupported,
		Severity: finding.Error,
		Object:   manifest.PoolRef(d.name()),
		Location: d.code.Places[infra.BootDiskKey],
		Message:  fmt.Sprintf(message, d.name(), machine.Name, d.code.BootDisk),
		Remedy:   "use a disk type that the machine family takes, such as " + machine.SuitableDisk(),
	})
}
