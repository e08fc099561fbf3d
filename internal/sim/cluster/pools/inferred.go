package pools

import (
	"cmp"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// addInferred groups the remaining nodes: by the pool that lists them, else by a provider's
// pool label, and else with the nodes that are like them.
func (r *reader) addInferred() {
	listedIn := r.listingPools()
	notListed := &manifest.Pool{}
	groups := map[string]*Group{}
	for i := range r.Machines {
		if r.isGrouped[i] {
			continue
		}
		machine := &r.Machines[i]
		declared := cmp.Or(listedIn[machine.Name], notListed)
		machine.applyPool(declared)
		r.doubtSize(machine, declared)
		name := cmp.Or(declared.Name, kube.PoolOf(machine.Labels))
		key := name
		if name == "" {
			key = machine.similarityKey()
		}
		group := groups[key]
		if group == nil {
			group = r.addGroup(cmp.Or(name, "like "+machine.Name), r.withDoubts(declared))
			group.Named = name != ""
			groups[key] = group
		}
		r.addMember(group, i)
		group.coverZoneOf(machine)
	}

}

// listingPools gives the pool of each node that the inventory lists in one, by the node's name.
func (r *reader) listingPools() map[string]*manifest.Pool {
	listedIn := map[string]*manifest.Pool{}
	for i := range r.in.Declared {
		declared := &r.in.Declared[i]
		if !declared.Listed {
			continue
		}
		for _, name := range declared.Nodes {
			listedIn[name] = declared
		}
	}
	return listedIn
}

// similarityKey is equal for nodes that differ only in their name, zone, address and state.
func (m *Machine) similarityKey() string {
	blanked := labels.Set{corev1.LabelHostname: "", corev1.LabelTopologyZone: "", corev1.LabelFailureDomainBetaZone: ""}
	shared := labels.Merge(m.Labels, blanked)
	maps.DeleteFunc(shared, func(_, value string) bool { return kube.IsAddress(value) })
	size := m.Allocatable
	size.Others = lists.Filter(size.Others, func(amount resources.Amount) bool { return amount.Value != 0 })
	return fmt.Sprint(shared, m.LastingTaints(), size)
}

// coverZoneOf makes a template from a member, unless the group has one in that zone.
func (g *Group) coverZoneOf(member *Machine) {
	zone := member.Zone()
	for i := range g.Templates {
		if g.Templates[i].Zone() == zone {
			return
		}
	}
	g.Templates = append(g.Templates, Template{Machine: member.Fresh(templateName), CopyOf: member.Name})
}

// doubtSize is for a dumped node to which infrastructure code gives another machine type.
func (r *reader) doubtSize(machine *Machine, declared *manifest.Pool) {
	if len(declared.Assumed) == 0 {
		return
	}
	pool := r.withDoubts(declared)
	for name, most := range r.upperBounds(pool) {
		if pool.lacks(manifest.PoolResource(name)) {
			machine.Allocatable = machine.Allocatable.Clone()
			machine.Allocatable.Accumulate(name, resources.ValueOf(name, most)-machine.Allocatable.Get(name))
		}
	}
}
