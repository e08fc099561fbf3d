package pools

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// FargateSize is that of the largest node that Fargate makes for a pod.
var FargateSize = resources.List{
	CPU:    16_000,
	Memory: 120 * resources.Gi,
	Pods:   1,
	Others: []resources.Amount{boundlessDisk},
}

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
		name := cmp.Or(declared.Name, kube.PoolOf(machine.Labels))
		key := name
		if name == "" {
			key = machine.similarityKey()
		}
		group := groups[key]
		if group == nil {
			group = r.addGroup(cmp.Or(name, "like "+machine.Name), declared)
			group.Named = name != ""
			groups[key] = group
		}
		r.addMember(group, i)
		group.coverZoneOf(machine)
	}
	if group := groups[kube.Fargate]; group != nil && r.hasFargateNodes() {
		group.growAsFargate()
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
	return fmt.Sprint(shared, m.lastingTaints(), size)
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

func (r *reader) hasFargateNodes() bool {
	return slices.ContainsFunc(r.Machines, func(m Machine) bool { return m.Fargate() })
}

// growAsFargate lets the group make a node for each pod.
func (g *Group) growAsFargate() {
	g.MaxNewNodes = kube.MostNodes
	g.Elastic = true
	for i := range g.Templates {
		g.Templates[i].Allocatable = FargateSize.Clone()
	}
}
