package pools

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// Demand is a pod that Karpenter may have to make a node for.
type Demand struct {
	Spec     *corev1.PodSpec
	Requests resources.List
	// TopologyKeys are those of its spread constraints and affinity terms.
	TopologyKeys []string
}

// usualKarpenterSize is assumed for Karpenter's nodes, whose instance types cannot be
// listed offline. A pod that needs more gets a larger one.
var usualKarpenterSize = resources.List{
	CPU:    16_000,
	Memory: 64 * resources.Gi,
	Pods:   110,
	Others: []resources.Amount{boundlessDisk},
}

// addKarpenter adds a NodePool, or takes over the group that its existing nodes are in.
func (r *reader) addKarpenter(name string, pool *manifest.NodePool) {
	group := r.groupNamed(name)
	group.Karpenter = pool
	group.Elastic = true
	group.applyKarpenterLimits(pool)
	// New nodes have the DaemonSet pods and the attach limits of the pool's other nodes.
	var base Template
	if len(group.Templates) > 0 {
		base.CopyOf = group.Templates[0].CopyOf
		base.AttachLimits = group.Templates[0].AttachLimits
	}
	base.Node = &corev1.Node{Spec: corev1.NodeSpec{Taints: pool.Taints}}
	group.Templates = r.karpenterTemplates(base, r.labelChoicesOf(name, pool))
	r.skip("the instance types of Karpenter pool " + name +
		" are not known, so it is assumed to offer any size and device that its requirements allow")
}

// groupNamed adds the group if there is none.
func (r *reader) groupNamed(name string) *Group {
	for _, group := range r.Groups {
		if group.Name == name {
			return group
		}
	}
	return r.addGroup(name, &manifest.Pool{})
}

func (g *Group) applyKarpenterLimits(pool *manifest.NodePool) {
	g.MaxNewNodes = kube.MostNodes
	capNodesAt := func(most int64) { g.MaxNewNodes = max(int(min(most, kube.MostNodes))-len(g.Members), 0) }
	for _, name := range resources.SortedNames(pool.Limits) {
		most := resources.ValueOf(name, pool.Limits[name])
		if name == "nodes" {
			capNodesAt(most)
		} else {
			g.Limits = append(g.Limits, resources.Amount{Name: name, Value: most})
		}
	}
	if pool.Replicas != nil {
		capNodesAt(int64(*pool.Replicas))
	}
}

// karpenterTemplates lists the different nodes that a pool would make: first for a pod that asks
// for nothing special, and then for each pod of the demand.
func (r *reader) karpenterTemplates(base Template, choices *labelChoices) []Template {
	var templates []Template
	seen := map[string]bool{}
	plainPod := Demand{Spec: &corev1.PodSpec{}}
	for _, pod := range append([]Demand{plainPod}, r.in.Demand...) {
		for _, nodeLabels := range choices.labelSetsFor(pod) {
			size := cappedByLabels(sizeFor(pod.Requests), nodeLabels)
			key := fmt.Sprint(nodeLabels, size)
			if seen[key] {
				continue
			}
			seen[key] = true
			machine := base.addedWith(nodeLabels)
			machine.Allocatable = size
			machine.Spot = kube.IsSpot(nodeLabels)
			machine.InGuessedZone = choices.guessedZones[nodeLabels[corev1.LabelTopologyZone]]
			templates = append(templates, Template{Machine: machine.Named(templateName), CopyOf: base.CopyOf})
		}
	}
	return templates
}

// sizeFor doubles the usual size until a pod leaves a quarter of the node for DaemonSets.
// The node also has the devices that the pod requests.
func sizeFor(requests resources.List) resources.List {
	size := usualKarpenterSize.Clone()
	for requests.CPU > size.CPU/4*3 || requests.Memory > size.Memory/4*3 {
		size.CPU = min(size.CPU*2, 2*resources.Boundless)
		size.Memory = min(size.Memory*2, 2*resources.Boundless)
	}
	for _, other := range requests.Others {
		if other.Name != corev1.ResourceEphemeralStorage {
			size.Accumulate(other.Name, other.Value)
		}
	}
	return size
}

// cappedByLabels keeps a size just below that of the instance which the labels describe,
// since a kubelet reserves some of it.
func cappedByLabels(size resources.List, nodeLabels labels.Set) resources.List {
	for key, value := range nodeLabels {
		amount, err := strconv.ParseInt(value, 10, 32)
		if err != nil {
			continue
		}
		switch resourceOfLabel(key) {
		case corev1.ResourceCPU:
			size.CPU = min(size.CPU, max(amount*1000-1, 0))
		case corev1.ResourceMemory:
			size.Memory = min(size.Memory, max(amount-1, 0)*resources.Mi)
		}
	}
	return size
}
