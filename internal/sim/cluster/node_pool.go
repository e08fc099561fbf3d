package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/pools"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// Pool is a group of like nodes, declared or inferred from their labels.
type Pool struct {
	pools.Settings
	Nodes []*Node
	// TemplateNodes are the nodes that can be added: at least one for each zone.
	TemplateNodes []*Node
}

// readPools puts each node in a pool, and gives each template node its DaemonSet pods.
func (b *builder) readPools() {
	result := pools.Read(b.poolInput())
	b.Skipped = append(b.Skipped, result.Skipped...)
	b.PoolAssumptions = result.Assumptions
	daemonsByNode := b.existingDaemonsByNode()
	for _, group := range result.Groups {
		pool := &Pool{Settings: group.Settings}
		b.Pools = append(b.Pools, pool)
		for _, i := range group.Members {
			node := b.Nodes[i]
			node.Machine = result.Machines[i]
			node.Pool = pool
			pool.Nodes = append(pool.Nodes, node)
		}
		declaredDaemons := b.declaredDaemons(group.Daemons)
		for _, template := range group.Templates {
			node := &Node{Machine: template.Machine, Pool: pool, Daemons: declaredDaemons}
			if template.CopyOf != "" {
				node.Daemons = daemonsByNode[template.CopyOf]
			}
			pool.TemplateNodes = append(pool.TemplateNodes, node)
		}
	}
}

func (b *builder) poolInput() pools.Input {
	requestsDisk := func(w *Workload) bool { return w.Pod.Requests.Get(corev1.ResourceEphemeralStorage) > 0 }
	in := pools.Input{
		Machines:          make([]pools.Machine, len(b.Nodes)),
		Declared:          b.inventory.Pools,
		Provider:          b.Provider,
		Devices:           b.requestedDevices(),
		HasAutoscalerPods: slices.ContainsFunc(b.ExistingWorkloads, isClusterAutoscaler),
		HasFargate:        b.admission.Fargate != nil,
		IsAutopilot:       b.admission.IsAutopilot,
		RequestsDisk:      slices.ContainsFunc(b.Workloads, requestsDisk),
		NodePools:         usableOfType[*manifest.NodePool](b),
		Doubts:            b.options.Doubts,
	}
	for i, node := range b.Nodes {
		in.Machines[i] = node.Machine
	}
	if len(in.NodePools) > 0 || in.IsAutopilot {
		in.Demand, in.DaemonRequests = b.demand()
		in.VolumeZones = b.Storage.index.Zones()
	}
	return in
}

func isClusterAutoscaler(w *Workload) bool { return strings.Contains(w.Ref.Name, "cluster-autoscaler") }

func (b *builder) requestedDevices() (names []corev1.ResourceName) {
	for _, w := range slices.Concat(b.Workloads, b.ExistingWorkloads) {
		for _, amount := range w.Pod.Requests.Others {
			if amount.Name != corev1.ResourceEphemeralStorage && !slices.Contains(names, amount.Name) {
				names = append(names, amount.Name)
			}
		}
	}
	return names
}

// demand lists the pods that nodes would be made for, and sums one pod of each DaemonSet.
func (b *builder) demand() (pods []pools.Demand, ofDaemonSets resources.List) {
	for _, w := range slices.Concat(b.Workloads, b.ExistingWorkloads) {
		switch {
		case !w.Simulated():
		case w.Controller == DaemonSet:
			ofDaemonSets.Accumulate(corev1.ResourceCPU, w.Pod.Requests.CPU)
			ofDaemonSets.Accumulate(corev1.ResourceMemory, w.Pod.Requests.Memory)
		default:
			pod := pools.Demand{Spec: w.Pod.Spec, Requests: w.Pod.Requests, Replicas: w.Replicas}
			pod.TopologyKeys = w.Pod.topologyKeys()
			pods = append(pods, pod)
		}
	}
	return pods, ofDaemonSets
}
func (p *Pod) topologyKeys() (keys []string) {
	for _, spread := range p.Spreads {
		keys = append(keys, spread.Key())
	}
	for _, term := range p.Terms {
		keys = append(keys, term.Key())
	}
	return keys
}
func (b *builder) existingDaemonsByNode() map[string][]*ExistingPod {
	daemons := map[string][]*ExistingPod{}
	for _, owner := range b.ExistingWorkloads {
		if owner.Controller != DaemonSet {
			continue
		}
		for _, existing := range owner.ExistingPods {
			daemons[existing.Node] = append(daemons[existing.Node], existing)
		}
	}
	return daemons
}

// declaredDaemons makes the pods that a declared pool runs on a new node, but for those that the unit replaces.
func (b *builder) declaredDaemons(declared []*corev1.Pod) []*ExistingPod {
	var daemons []*ExistingPod
	for _, pod := range declared {
		ref := guessOwner(pod)
		if _, isReplaced := b.successors.of(ref, pod); isReplaced {
			continue
		}
		daemon := b.newExistingPod(newExistingWorkload(ref, pod), pod)
		daemon.Pod = b.resolveExisting(daemon.Pod)
		daemon.Owner.Pod = daemon.Pod
		b.noteOrdinals(daemon.Pod)
		daemons = append(daemons, &daemon)
	}
	return daemons
}
