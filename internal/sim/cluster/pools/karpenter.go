package pools

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// Demand is a pod that a node may have to be made for.
type Demand struct {
	Spec     *corev1.PodSpec
	Requests resources.List
	Replicas int
	// TopologyKeys are those of its spread constraints and affinity terms.
	TopologyKeys []string
}

// addKarpenter adds a NodePool, or takes over the group that its existing nodes are in.
func (r *reader) addKarpenter(name string, pool *manifest.NodePool) {
	group := r.elasticGroup(name)
	group.Karpenter = pool
	group.applyKarpenterLimits(pool)

	// New nodes have the DaemonSet pods and the attach limits of the pool's other nodes.
	var base Template
	if len(group.Templates) > 0 {
		base.CopyOf = group.Templates[0].CopyOf
		base.AttachLimits = group.Templates[0].AttachLimits
	}
	base.Node = &corev1.Node{Spec: corev1.NodeSpec{Taints: pool.Taints}}

	cloud := cloudOf(pool, r.in.Provider)
	types := r.instanceTypesOf(group, cloud)
	group.Templates = r.karpenterTemplates(base, r.labelChoicesOf(name, pool, cloud), types)
}

func (g *Group) applyKarpenterLimits(pool *manifest.NodePool) {
	for _, name := range resources.SortedNames(pool.Limits) {
		most := resources.ValueOf(name, pool.Limits[name])
		if name == "nodes" {
			g.capNodesAt(most)
		} else {
			g.Limits = append(g.Limits, resources.Amount{Name: name, Value: most})
		}
	}
	if pool.Replicas != nil {
		g.capNodesAt(int64(*pool.Replicas))
	}
}

func (g *Group) capNodesAt(most int64) {
	g.MaxNewNodes = min(g.MaxNewNodes, max(int(min(most, kube.MostNodes))-len(g.Members), 0))
}

// karpenterTemplates lists the different nodes that a pool would make: first for a pod that asks
// for nothing special, and then for each pod of the demand.
func (r *reader) karpenterTemplates(base Template, choices *labelChoices, types *instanceTypes) []Template {
	var templates []Template
	seen := map[string]bool{}
	plainPod := Demand{Spec: &corev1.PodSpec{}}
	for _, pod := range append([]Demand{plainPod}, r.in.Demand...) {
		for _, term := range podspec.NodeTerms(pod.Spec) {
			for _, chosen := range choices.labelSetsFor(term, pod.TopologyKeys) {
				nodeLabels, size := types.launch(chosen, term, pod.Requests)
				choices.addSynonyms(nodeLabels)
				key := fmt.Sprint(nodeLabels, size)
				if seen[key] {
					continue
				}
				seen[key] = true

				machine := base.addedWith(nodeLabels)
				machine.Allocatable = size
				machine.Spot = kube.IsSpot(nodeLabels)
				machine.InGuessedZone = slices.Contains(choices.guessedZones, machine.Zone())
				templates = append(templates, Template{Machine: machine.Named(templateName), CopyOf: base.CopyOf})
			}
		}
	}
	return templates
}
