package infra

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/terraform"
)

// draft is a pool that is being read from Terraform's values.
type draft struct {
	*Pool
	configuration *terraform.Configuration
	// doubt is set if it is not known how many such pools there are.
	doubt *terraform.Value
}

// newDraft adds a pool to a cluster. It is called by its fallback until its name is known.
func (r *reader) newDraft(c *cluster, declaredBy *terraform.Resource, settings terraform.Value, fallback string) draft {
	d := draft{Pool: NewPool(fallback, settings.Location()), configuration: r.Configuration, doubt: declaredBy.Doubt}
	c.Pools = append(c.Pools, d.Pool)
	return d
}

func (d draft) place(key string, v terraform.Value) { d.Places[key] = v.Location() }

// leaveOpen notes that a value makes a key unknown.
func (d draft) leaveOpen(key string, v terraform.Value) {
	if !slices.Contains(d.Unknown, key) {
		d.Unknown = append(d.Unknown, key)
		d.Expressions[key] = v.Expression()
		d.place(key, v)
	}
}

// readName gives the pool its name and its provider's labels, so it needs Spot. A suffix is what the provider
// or a module adds to the name, if anything.
func (d draft) readName(provider kube.Provider, name terraform.Value, suffix string) {
	d.place(manifest.PoolName, name)
	if text, isKnown := name.Text(); isKnown {
		d.setName(text)
	} else {
		d.leaveOpen(manifest.PoolName, name)
	}
	if suffix != "" {
		d.Unknown = append(d.Unknown, manifest.PoolNameSuffix)
	}
	d.AddProviderLabels(provider, d.Name+suffix)
}

// readSpot leaves the provider's labels for spot nodes open, if it is not known whether the pool has such nodes.
func (d draft) readSpot(provider kube.Provider, v terraform.Value, spotValue string) {
	d.Spot = d.Spot || strings.EqualFold(v.String(), spotValue)
	if v.IsSet() {
		d.place(manifest.PoolSpot, v)
	}
	if v.IsUnknown() {
		d.leaveOpen(manifest.PoolLabel(machines.CloudOf(provider).SpotLabel), v)
	}
}

// readMachineTypes takes one type, or a list of them.
func (d draft) readMachineTypes(v terraform.Value) {
	d.place(manifest.PoolMachineType, v)
	types := v.Items()
	if len(types) == 0 {
		types = []terraform.Value{v}
	}
	for _, each := range types {
		name, isKnown := each.Text()
		if !isKnown {
			d.leaveOpen(manifest.PoolMachineType, each)
			return
		}
		d.MachineTypes = append(d.MachineTypes, name)
	}
}

// size holds a pool's counts. For a fixed size, all three are the same value.
type size struct {
	count, least, most terraform.Value
	// countTimes and boundsTimes are the number of zones for a value that is per zone, and else 0.
	countTimes, boundsTimes int
}

func fixedSize(count terraform.Value, times int) size {
	return size{count: count, least: count, most: count, countTimes: times, boundsTimes: times}
}

// readSize takes an unknown count as the minimum, and an unknown minimum as 0. An unknown maximum has no limit.
func (d draft) readSize(s size) {
	d.place(manifest.PoolCount, s.count)
	d.place(manifest.PoolMinCount, s.least)
	d.place(manifest.PoolMaxCount, s.most)
	count, _ := s.count.Int()
	least, _ := s.least.Int()
	most, isBounded := s.most.Int()
	count *= max(s.countTimes, 1)
	least *= max(s.boundsTimes, 1)
	most *= max(s.boundsTimes, 1)

	switch {
	case d.doubt != nil:
		d.leaveOpen(manifest.PoolMaxCount, *d.doubt)
	case !isBounded:
		d.Count = max(count, least, 0)
		d.leaveOpen(manifest.PoolMaxCount, s.most)
	case least < 0 || least > most:
		message := fmt.Sprintf("pool %s has a minimum of %d nodes and a maximum of %d", d.Name, least, most)
		d.configuration.Refuse(s.most, message, "correct one of them; the provider refuses such a pool")
	default:
		d.SetSize(count, least, most)
	}
}

// readZones takes a list of names, of which some may be unknown. It reports whether there are any.
func (d draft) readZones(v terraform.Value, zoneOf func(terraform.Value) string) bool {
	items := v.Items()
	if !v.IsUnknown() && len(items) == 0 {
		return false
	}

	d.place(manifest.PoolZones, v)
	var zones []string
	for _, item := range items {
		zones = append(zones, zoneOf(item))
	}
	switch {
	case v.IsUnknown():
		d.AssumedZones = UsualZones
	case slices.Contains(zones, ""):
		d.AssumedZones = min(len(zones), UsualZones)
	default:
		d.Zones = lists.Union(zones)
	}
	return true
}

func (d draft) zoneCount() int { return max(len(d.Zones), d.AssumedZones) }

func (d draft) readLabels(v terraform.Value) {
	if v.IsUnknown() {
		d.leaveOpen(manifest.PoolLabels, v)
	}
	if v.IsSet() {
		d.place(manifest.PoolLabels, v)
	}
	for key, value := range v.Pairs() {
		d.readLabel(key, value)
	}
}

// readLabel does not quote a value that it refuses, since that may be anything.
func (d draft) readLabel(key string, v terraform.Value) {
	text, isKnown := v.Text()
	switch {
	case !v.IsSet():
	case !isLabel(key, text):
		const remedy = `use at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`
		d.configuration.Refuse(v, "Kubernetes does not allow this node label of pool "+d.Name, remedy)
	case isKnown:
		d.Labels[key] = text
		d.place(manifest.PoolLabel(key), v)
	default:
		delete(d.Labels, key)
		d.leaveOpen(manifest.PoolLabel(key), v)
	}
}

// readTaints takes a list or a map of texts, or of objects with a key, a value and an effect.
func (d draft) readTaints(v terraform.Value) {
	items := v.Items()
	// The JSON syntax writes a single block as an object, and not as a list of one.
	if len(items) > 0 && !items[0].Get("effect").IsSet() && v.Get("effect").IsSet() {
		items = []terraform.Value{v}
	}
	if v.IsUnknown() {
		d.leaveOpen(manifest.PoolTaints, v)
	}
	if v.IsSet() {
		d.place(manifest.PoolTaints, v)
	}
	for _, item := range items {
		d.readTaint(item)
	}
}

func (d draft) readTaint(v terraform.Value) {
	parts := []terraform.Value{v, v.Get("key"), v.Get("value"), v.Get("effect")}
	if i := slices.IndexFunc(parts, terraform.Value.IsUnknown); i >= 0 {
		d.leaveOpen(manifest.PoolTaints, parts[i])
		return
	}

	text, isText := v.Text()
	at := v
	if !isText {
		text = fmt.Sprintf("%s=%s:%s", parts[1], parts[2], parts[3])
		at = parts[1]
	}
	taint, isValid := ParseTaint(text)
	if !isValid {
		const remedy = "give it a key and a value that would do for a label, and one of the three effects"
		d.configuration.Refuse(at, "Kubernetes does not allow this taint of pool "+d.Name, remedy)
		return
	}
	d.place(manifest.PoolTaint(len(d.Taints)), at)
	if !isText {
		d.place(manifest.PoolTaint(len(d.Taints))+".value", parts[2])
		d.place(manifest.PoolTaint(len(d.Taints))+".effect", parts[3])
	}
	d.Taints = append(d.Taints, taint)
}

// readMaxPods leaves an unknown limit to be estimated.
func (d draft) readMaxPods(v terraform.Value) {
	d.MaxPods = positive(v)
	d.place(manifest.PoolResource(corev1.ResourcePods), v)
}

// positive is 0 for what is unknown or not set.
func positive(v terraform.Value) int {
	number, _ := v.Int()
	return max(number, 0)
}

// noteReplacement lists the keys for which the provider replaces a pool.
func (d draft) noteReplacement(resource terraform.Value, keys ...string) {
	if !resource.Get("lifecycle", "create_before_destroy").IsTrue() {
		d.DeletedFirstFor = keys
	}
}

// firstItems gives the first value that is unknown or has items, or else one that is not set.
func firstItems(values ...terraform.Value) terraform.Value {
	for _, v := range values {
		if v.IsUnknown() || len(v.Items()) > 0 {
			return v
		}
	}
	return values[0].Absent()
}

// addUnknownPools stands for a list or a map of pools, or for blocks of them, that is unknown as a whole.
func (r *reader) addUnknownPools(c *cluster, pools terraform.Value, name string) {
	if pools.IsUnknown() {
		p := UnknownPool(name, pools.Location())
		p.Expressions[manifest.PoolMachineType] = pools.Expression()
		c.Pools = append(c.Pools, p)
	}
}

// replacedFor are the keys that neither EKS nor AKS can change in a pool that exists.
var replacedFor = []string{manifest.PoolName, manifest.PoolSpot, manifest.PoolZones, manifest.PoolMachineType}
