package pools

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// Fargate and GKE Autopilot have no pools that a user declares. Each gets one that grows as pods need it.

// FargateSize is the most that a pod can request on Fargate, which adds 256 MB of its own.
var FargateSize = resources.List{
	CPU:    16_000,
	Memory: 120*resources.Gi - 256*resources.Mi,
	Pods:   1,
	Others: []resources.Amount{boundlessDisk},
}

const autopilotPool = "autopilot"

// addFargate lets its pool make a node for each pod.
func (r *reader) addFargate() {
	group := r.elasticGroup(kube.Fargate)
	if len(group.Templates) == 0 {
		node := plainNode(labels.Set{kube.ComputeType: kube.Fargate})
		node.Spec.Taints = []corev1.Taint{{Key: kube.ComputeType, Value: kube.Fargate, Effect: "NoSchedule"}}
		group.Templates = templatesIn(withGuessedZones(r.knownZones(), usualZoneCount), node)
	}
	for i := range group.Templates {
		group.Templates[i].Allocatable = FargateSize.Clone()
	}
}

// addAutopilot makes nodes with whatever labels, size and devices the pods ask for.
func (r *reader) addAutopilot() {
	group := r.elasticGroup(autopilotPool)
	zones, known := r.guessZones("Autopilot", "a dump shows more if it has nodes in them")
	node := plainNode(labels.Set{machines.GKENodePool: autopilotPool})
	node.open = &openLabels{all: true, keys: slices.Concat(machineLabels, []string{corev1.LabelTopologyRegion})}
	if known < len(zones) {
		node.open.keys = append(node.open.keys, corev1.LabelTopologyZone)
	}

	seen := map[string]bool{}
	for _, pod := range append([]Demand{{}}, r.in.Demand...) {
		node.Allocatable = sizeFor(pod.Requests)
		if size := fmt.Sprint(node.Allocatable); !seen[size] {
			seen[size] = true
			group.Templates = append(group.Templates, templatesIn(zones, node)...)
		}
	}
	for i := range group.Templates {
		template := &group.Templates[i]
		template.Labels = labels.Merge(template.Labels, locationLabels(kube.GKE, template.Zone()))
		template.InGuessedZone = !slices.Contains(zones[:known], template.Zone())
	}
	r.skip("Autopilot is taken to make a node for any pod that it admits")
}

// elasticGroup adds the group if there is none.
func (r *reader) elasticGroup(name string) *Group {
	i := slices.IndexFunc(r.Groups, func(group *Group) bool { return group.Name == name })
	if i < 0 {
		i = len(r.Groups)
		r.addGroup(name, declaredPool{Pool: &manifest.Pool{}})
	}
	group := r.Groups[i]
	group.Elastic = true
	group.MaxNewNodes = kube.MostNodes
	return group
}

func plainNode(own labels.Set) Machine {
	node := &corev1.Node{}
	node.Labels = labels.Merge(own, labels.Set{
		corev1.LabelOSStable:   "linux",
		corev1.LabelArchStable: "amd64",
		selectors.BetaOSKey:    "linux",
		selectors.BetaArchKey:  "amd64",
	})
	return (&Machine{Node: node}).Named(templateName)
}
