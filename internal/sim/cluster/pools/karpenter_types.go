package pools

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// instanceTypes chooses among the machines that a Karpenter pool allows.
type instanceTypes struct {
	*reader
	group *Group
	cloud karpenterCloud
	// allowed has the smallest first. It is empty if the table does not know the pool's types.
	allowed []instanceType
	// byTerm remembers those of them that a pod's node term allows.
	byTerm map[string][]instanceType
	// wanted is the size of a node that takes a fair share of all the pods.
	wanted resources.List
}

func (r *reader) instanceTypesOf(group *Group, cloud karpenterCloud) *instanceTypes {
	t := &instanceTypes{
		reader: r,
		group:  group,
		cloud:  cloud,
		byTerm: map[string][]instanceType{},
		wanted: r.fairShare(),
	}
	const anySize = "so it is assumed to offer any size and device that its requirements allow"
	required := t.ofPool()
	if unknown := cloud.unknownType(required); unknown != "" {
		const reason = "Karpenter pool %s allows %s, which is not in schedlint's table, " + anySize
		r.skip(fmt.Sprintf(reason, group.Name, unknown))
		return t
	}
	t.allowed = cloud.typesMeeting(required, cloud.types())
	if len(t.allowed) == 0 {
		r.skip("the instance types of Karpenter pool " + group.Name + " are not known, " + anySize)
		return t
	}
	for _, limit := range group.Limits {
		if limit.Name == corev1.ResourceCPU {
			group.capNodesAt(limit.Value / int64(t.allowed[0].CPUs*1000))
		}
	}
	return t
}

func (t *instanceTypes) ofPool() requirements {
	required := slices.Clone(t.group.Karpenter.Requirements)
	for key, value := range t.group.Karpenter.NodeLabels {
		required = append(required, selectors.In(key, value))
	}
	return required
}

// fairShare is a zone's share of all pods, within the sizes that are usual. Karpenter packs the pods that wait
// together, and then takes the cheapest machine that holds them.
func (r *reader) fairShare() resources.List {
	var all resources.List
	for _, pod := range r.in.Demand {
		all.Accumulate(corev1.ResourceCPU, resources.Times(pod.Requests.CPU, pod.Replicas))
		all.Accumulate(corev1.ResourceMemory, resources.Times(pod.Requests.Memory, pod.Replicas))
	}
	return resources.List{
		CPU:    min(max(all.CPU/usualZoneCount, 1000), usualSize.CPU*3/4),
		Memory: min(max(all.Memory/usualZoneCount, 4*resources.Gi), usualSize.Memory*3/4),
	}
}

// launch gives the labels and the size of the node that the pool makes for a pod, once its other labels are chosen.
func (t *instanceTypes) launch(
	chosen labels.Set,
	term requirements,
	requests resources.List,
) (labels.Set, resources.List) {
	anySize := cappedByLabels(sizeFor(requests), chosen)
	if len(t.allowed) == 0 || t.cloud.unknownType(term) != "" {
		return maps.Clone(chosen), anySize
	}
	candidates := t.allowedFor(term, chosen[corev1.LabelArchStable])
	machine := t.choose(candidates, requests)
	nodeLabels := maps.Clone(chosen)
	maps.DeleteFunc(nodeLabels, func(key, _ string) bool { return t.cloud.followsFromType(key) })
	maps.Copy(nodeLabels, machine.labels)

	size := machine.allocatable.Clone()
	if t.assume(Sizes, estimatedSizes) {
		size = t.mostOf(candidates, term, anySize)
	}
	// The table knows of no devices but GPUs.
	for _, device := range requests.Others {
		if size.Get(device.Name) == 0 && !machines.IsGPU(device.Name) {
			size.Accumulate(device.Name, device.Value)
		}
	}
	return nodeLabels, size
}

// allowedFor prefers an architecture. If the term allows no type it gives the pool's, which a finding can name.
func (t *instanceTypes) allowedFor(term requirements, architecture string) []instanceType {
	key := fmt.Sprint(term, architecture)
	if t.byTerm[key] == nil {
		candidates := t.allowed
		for _, required := range []requirements{term, {selectors.In(corev1.LabelArchStable, architecture)}} {
			if meeting := t.cloud.typesMeeting(required, candidates); len(meeting) > 0 {
				candidates = meeting
			}
		}
		t.byTerm[key] = candidates
	}
	return t.byTerm[key]
}

// choose takes the smallest type that is large enough, and a GPU only for a pod that needs one.
func (t *instanceTypes) choose(candidates []instanceType, requests resources.List) instanceType {
	needed := resources.List{CPU: requests.CPU, Memory: requests.Memory}
	for _, device := range requests.Others {
		if machines.IsGPU(device.Name) {
			needed.Accumulate(device.Name, device.Value)
		}
	}
	hasSpareGPUs := func(machine instanceType) bool { return machine.GPUs > 0 && len(needed.Others) == 0 }
	needed.CPU += t.in.DaemonRequests.CPU
	needed.Memory += t.in.DaemonRequests.Memory
	wanted := needed
	wanted.CPU = max(needed.CPU, t.wanted.CPU)
	wanted.Memory = max(needed.Memory, t.wanted.Memory)

	// With few nodes to go round, a small one would waste a place.
	const plentyOfNodes = 100
	isCapped := t.group.Karpenter.Replicas != nil || t.group.MaxNewNodes < plentyOfNodes && len(t.group.Limits) == 0
	for _, machine := range candidates {
		if !isCapped && !hasSpareGPUs(machine) && machine.holds(wanted) > 0 {
			return machine
		}
	}
	best := candidates[0]
	for _, machine := range candidates {
		if machine.holds(needed) >= best.holds(needed) {
			best = machine
		}
	}
	return best
}

// mostOf is the most that any of the types can offer. Unless they are named, there may be larger ones than the table has.
func (t *instanceTypes) mostOf(candidates []instanceType, term requirements, anySize resources.List) resources.List {
	most := resources.List{Pods: machines.MostPods, Others: []resources.Amount{boundlessDisk}}
	for _, machine := range candidates {
		most.CPU = max(most.CPU, int64(machine.CPUs)*1000)
		most.Memory = max(most.Memory, int64(machine.MemoryMiB)*resources.Mi)
		// A GPU may be shared.
		if machine.GPUs > 0 && most.Get(machine.GPUResource()) == 0 {
			most.Accumulate(machine.GPUResource(), resources.Boundless)
		}
	}
	if !slices.ContainsFunc(slices.Concat(t.ofPool(), term), t.cloud.namesTypes) {
		most.CPU = max(most.CPU, anySize.CPU)
		most.Memory = max(most.Memory, anySize.Memory)
	}
	return most
}
