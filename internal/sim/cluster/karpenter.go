package cluster

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

// elasticSize is assumed for Karpenter's nodes, whose instance types cannot be
// listed offline. A pod that needs more gets a larger one.
var elasticSize = Resources{
	CPU:    16_000,
	Memory: 64 << 30,
	Pods:   110,
	Others: []Amount{{corev1.ResourceEphemeralStorage, Boundless}},
}

func (c *Cluster) addKarpenterPool(name string, declared *manifest.NodePool) {
	i := slices.IndexFunc(c.Pools, func(p *Pool) bool { return p.Name == name })
	if i < 0 {
		i = len(c.Pools)
		c.Pools = append(c.Pools, &Pool{Name: name, Named: true, Upgrade: usualUpgrade})
	}
	pool, like := c.Pools[i], &Node{}
	if len(pool.TemplateNodes) > 0 {
		like = pool.TemplateNodes[0]
	}
	pool.Karpenter = declared
	pool.Elastic = true
	pool.MaxNewNodes = kube.MostNodes
	pool.TemplateNodes = nil
	for _, resource := range sortedNames(declared.Limits) {
		if most := ValueOf(resource, declared.Limits[resource]); resource == "nodes" {
			pool.MaxNewNodes = int(min(most, kube.MostNodes)) - len(pool.Nodes)
		} else {
			pool.Limits = append(pool.Limits, Amount{resource, most})
		}
	}
	if declared.Replicas != nil {
		pool.MaxNewNodes = min(int(*declared.Replicas), kube.MostNodes) - len(pool.Nodes)
	}
	pool.MaxNewNodes = max(pool.MaxNewNodes, 0)
	options := c.labelOptions(name, declared)
	seen := map[string]bool{}
	for _, pod := range c.elasticDemand() {
		for _, nodeLabels := range options.labelSets(pod) {
			size := capped(sizeFor(pod), nodeLabels)
			if key := fmt.Sprint(nodeLabels, size); !seen[key] {
				seen[key] = true
				node := &Node{
					Node:         &corev1.Node{Spec: corev1.NodeSpec{Taints: declared.Taints}},
					Allocatable:  size,
					Pool:         pool,
					Daemons:      like.Daemons,
					AttachLimits: like.AttachLimits,
					Spot:         kube.IsSpot(nodeLabels),
					Guessed:      options.guessed[nodeLabels[corev1.LabelTopologyZone]],
				}
				pool.TemplateNodes = append(pool.TemplateNodes, node.relabelled(nodeLabels).Named(unnamed))
			}
		}
	}
	c.Skipped = append(c.Skipped, finding.Skipped{Reason: "the instance types of Karpenter pool " + name +
		" are not known, so it is assumed to offer any size and device that its requirements allow"})
}

// capped keeps a size below that of the instance which the labels describe, since a kubelet keeps some back.
func capped(size Resources, nodeLabels labels.Set) Resources {
	for key, value := range nodeLabels {
		switch amount, err := strconv.ParseInt(value, 10, 32); {
		case err != nil:
		case sizeLabel(key) == corev1.ResourceCPU:
			size.CPU = min(size.CPU, max(amount*1000-1, 0))
		case sizeLabel(key) == corev1.ResourceMemory:
			size.Memory = min(size.Memory, max(amount-1, 0)<<20)
		}
	}
	return size
}

// elasticDemand lists the pods that Karpenter would make nodes for, after one
// that asks for nothing special.
func (c *Cluster) elasticDemand() []*Pod {
	pods := []*Pod{{Spec: &corev1.PodSpec{}}}
	for _, w := range c.Workloads {
		if w.Controller != DaemonSet && w.Simulated() {
			pods = append(pods, w.Pod)
		}
	}
	for _, owner := range c.ExistingWorkloads {
		if owner.Controller != DaemonSet {
			pods = append(pods, owner.Pod)
		}
	}
	return pods
}

// sizeFor leaves a quarter of a large node for DaemonSets.
func sizeFor(pod *Pod) Resources {
	size := elasticSize.Clone()
	for pod.Requests.CPU > size.CPU/4*3 || pod.Requests.Memory > size.Memory/4*3 {
		size.CPU = min(size.CPU*2, 2*Boundless)
		size.Memory = min(size.Memory*2, 2*Boundless)
	}
	for _, other := range pod.Requests.Others {
		if other.Name != corev1.ResourceEphemeralStorage {
			size.add(other.Name, other.Value)
		}
	}
	return size
}
