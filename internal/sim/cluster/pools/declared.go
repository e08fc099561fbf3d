package pools

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// addDeclared adds the pools that describe their nodes by a template.
func (r *reader) addDeclared() {
	positions := make(map[string]int, len(r.Machines))
	for i := range r.Machines {
		positions[r.Machines[i].Name] = i
	}
	for i := range r.in.Declared {
		if declared := &r.in.Declared[i]; !declared.Listed {
			r.addDeclaredPool(declared, positions)
		}
	}
}

func (r *reader) addDeclaredPool(declared *manifest.Pool, positions map[string]int) {
	group := r.addGroup(declared.Name, declared)
	group.Daemons = declared.Daemons
	template := Machine{Node: withBetaLabels(declared.Template), Allocatable: r.allocatableOf(declared)}
	template.applyPool(declared)
	group.Templates = templatesIn(declared.Zones, template.Named(templateName))
	for _, name := range declared.Nodes {
		i, exists := positions[name]
		if !exists {
			continue
		}
		machine := &r.Machines[i]
		machine.Node = withBetaLabels(machine.Node)
		machine.Allocatable = template.Allocatable
		machine.applyPool(declared)
		r.addMember(group, i)
	}
}

// allocatableOf gives enough ephemeral storage to a pool that says nothing of it.
// Every real node has some, so a request for it must not be an error.
func (r *reader) allocatableOf(declared *manifest.Pool) resources.List {
	stated := declared.Template.Status.Allocatable
	allocatable := resources.ListOf(stated)
	if _, hasDisk := stated[corev1.ResourceEphemeralStorage]; hasDisk {
		return allocatable
	}
	allocatable.Accumulate(boundlessDisk.Name, boundlessDisk.Value)
	if r.in.RequestsDisk {
		r.skip("pool " + declared.Name + " gives no ephemeral-storage, so requests for it are not checked")
	}
	return allocatable
}

// templatesIn returns a template for each zone, or one without a zone if there are none.
func templatesIn(zones []string, machine Machine) []Template {
	if len(zones) == 0 {
		return []Template{{Machine: machine}}
	}
	var templates []Template
	for _, zone := range zones {
		inZone := machine.addedWith(labels.Set{corev1.LabelTopologyZone: zone})
		templates = append(templates, Template{Machine: inZone})
	}
	return slices.CompactFunc(templates, func(a, b Template) bool { return a.Zone() == b.Zone() })
}

// withBetaLabels adds the old os and arch labels, which every kubelet still
// sets and nobody would think of declaring.
func withBetaLabels(node *corev1.Node) *corev1.Node {
	beta := labels.Set{
		selectors.BetaOSKey:   node.Labels[corev1.LabelOSStable],
		selectors.BetaArchKey: node.Labels[corev1.LabelArchStable],
	}
	labelled := *node
	labelled.Labels = labels.Merge(beta, node.Labels)
	return &labelled
}
