package inventory

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// declaration is what one input says of a pool, or several do together, in the keys of the short form.
type declaration struct {
	entry
	// input is the number of the last input that has a part in it.
	input int
	// assumed and unknown take the place of the entry's keys of those names.
	assumed, unknown []string
	// code is nil unless infrastructure code has a part in it.
	code *infra.Details
}

// declare takes a pool of the short form.
func (r *reader) declare(e entry) {
	r.declared = append(r.declared, declaration{
		entry:   e,
		input:   r.current.number,
		assumed: e.key("assumed").list(),
		unknown: e.key("unknown").list(),
	})
}

func (d declaration) name() string   { return d.key(manifest.PoolName).text() }
func (d declaration) isListed() bool { return d.key("nodes").size() > 0 }

func (d declaration) statesSize() bool {
	return d.key(manifest.PoolAllocatable, "cpu").isSet() && d.key(manifest.PoolAllocatable, "memory").isSet()
}

// addPools merges the declarations of each pool, and adds the pools in the order of their first.
func (r *reader) addPools() {
	var merged []declaration
	for _, d := range r.declared {
		isEarlier := func(other declaration) bool {
			return other.name() == d.name() && other.input < d.input && !other.isListed()
		}
		if i := slices.IndexFunc(merged, isEarlier); i >= 0 && !d.isListed() {
			merged[i] = merged[i].under(d)
		} else {
			merged = append(merged, d)
		}
	}

	running := r.runningPools(merged)
	hasPoolWithoutGPUs := slices.ContainsFunc(merged, func(d declaration) bool { return !d.hasGPUs() })
	var adoptions []func()
	for _, d := range merged {
		if nodes, found := running.of(d); found {
			adoptions = append(adoptions, func() { r.adopt(r.completed(d, hasPoolWithoutGPUs), nodes) })
		} else if r.checkComplete(d) {
			r.addDeclared(r.completed(d, hasPoolWithoutGPUs))
		}
	}
	for _, adopt := range adoptions {
		adopt()
	}
}

// checkComplete requires of the merged declarations what a single one may leave to the others.
func (r *reader) checkComplete(d declaration) bool {
	isSized := d.key(manifest.PoolMachineType).isSet() || slices.Contains(d.unknown, manifest.PoolMachineType)
	allocatable := d.key(manifest.PoolAllocatable)
	switch {
	case !d.key(manifest.PoolCount).isSet():
		r.refuse(d.entry, "lacks count", "add count")
	case isSized || d.statesSize():
		return true
	case !allocatable.isSet():
		r.refuse(d.entry, "lacks allocatable", "add allocatable, or machineType")
	case !allocatable.key("cpu").isSet():
		r.refuse(allocatable, "lacks cpu", "add cpu")
	default:
		r.refuse(allocatable, "lacks memory", "add memory")
	}
	return false
}

func (r *reader) addDeclared(d declaration) {
	r.readPool(d)
	r.sayWhatIsOpen(d)
}

// under lays a later declaration over d. What that states is no longer assumed or unknown.
func (d declaration) under(later declaration) declaration {
	changesMachine := later.key(manifest.PoolMachineType).isSet()
	if changesMachine && d.key(manifest.PoolMachineType).isSet() {
		d.entry = d.with("otherTypes", nil)
		if d.code == nil && d.key(manifest.PoolMachineType).text() != later.key(manifest.PoolMachineType).text() {
			d.entry = d.with(manifest.PoolAllocatable, nil)
		}
	}

	staysOpen := func(key string) bool {
		outer, inner, hasInner := strings.Cut(key, ".")
		if hasInner {
			return !later.key(outer, inner).isSet()
		}
		return !later.key(key).isSet() && (key != manifest.PoolMachineType || !later.statesSize())
	}
	return declaration{
		entry:   overlay(d.entry, later.entry),
		input:   later.input,
		assumed: lists.Union(lists.Filter(d.assumed, staysOpen), later.assumed),
		unknown: lists.Union(lists.Filter(d.unknown, staysOpen), later.unknown),
		code:    cmp.Or(later.code, d.code),
	}
}

// overlay merges mappings key by key, and replaces all else. Each field keeps the line that sets it.
func overlay(earlier, later entry) entry {
	merged := later
	merged.node = overlaid(earlier.node, later.node)
	merged.places = func(field source.Field) source.Location {
		keys := field[len(later.field):]
		deciding := keys[:min(len(keys), 1)]
		if source.TypeOf(later.key(deciding...).node) == source.Mapping {
			deciding = keys[:min(len(keys), 2)]
		}
		if !later.key(deciding...).isSet() && earlier.key(deciding...).isSet() {
			return earlier.key(keys...).location()
		}
		return later.key(keys...).location()
	}
	return merged
}

func overlaid(earlier, later *yaml.Node) *yaml.Node {
	if source.TypeOf(earlier) != source.Mapping || source.TypeOf(later) != source.Mapping {
		return later
	}
	merged := entry{node: earlier}
	for key, value := range source.Pairs(later) {
		if source.Has(value) {
			merged = merged.with(key.Value, overlaid(source.Get(earlier, key.Value), value))
		}
	}
	return merged.node
}

// with gives a key of a mapping another value, or removes it for nil. It leaves e's own node alone.
func (e entry) with(name string, value *yaml.Node) entry {
	changed := &yaml.Node{Kind: yaml.MappingNode}
	for key, old := range source.Pairs(e.node) {
		if key.Value != name {
			changed.Content = append(changed.Content, key, old)
		}
	}
	if value != nil {
		changed.Content = append(changed.Content, textNode(name), value)
	}
	e.node = changed
	return e
}

func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
}

// listNode is nil for no texts.
func listNode(texts []string) *yaml.Node {
	if len(texts) == 0 {
		return nil
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, text := range texts {
		list.Content = append(list.Content, textNode(text))
	}
	return list
}

// nodeOf parses what this package has written.
func nodeOf(fields flowMapping) *yaml.Node {
	tree, _ := source.ParseOne("", []byte(fields.String()))
	return tree.Root
}

// describe gives a pool what its declaration says beyond its nodes.
func (d declaration) describe(pool *manifest.Pool) {
	pool.Locate = func(key ...string) source.Location { return d.key(key...).location() }
	pool.Assumed = d.assumed
	pool.Unknown = d.unknown
	pool.MachineTypes = d.machineTypes()
	namesMachine := len(pool.MachineTypes) > 0 || pool.Lacks(manifest.PoolMachineType)
	pool.IsOfMachines = !pool.Listed && (d.code != nil || namesMachine)
	if pool.Written != nil {
		pool.Written = d.with("assumed", listNode(d.assumed)).with("unknown", listNode(d.unknown)).node
	}
	if d.code != nil {
		pool.IsOfCode = true
		pool.DeletedFirstFor = d.code.DeletedFirstFor
	}
}
