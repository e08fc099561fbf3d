package scheduler

import (
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/cluster"
	"github.com/schedlint/schedlint/internal/kube"
)

// relativeBalanceSince is the release that scores the change in a node's
// balance instead of the balance itself.
const relativeBalanceSince kube.Version = 36

// occupancy is what a set of pods takes up on a node.
type occupancy struct {
	used *cluster.Resources
	// portHolders includes every pod with a host port, and may hold others.
	portHolders []*Pod
}

func occupancyOf(node *Node) occupancy {
	if node.portHolders == 0 {
		return occupancy{used: &node.Used}
	}
	return occupancy{&node.Used, node.Pods}
}

func fitReason(request *cluster.Resources, node *Node, used *cluster.Resources) Reason {
	var reason Reason
	if used.Pods >= node.Allocatable.Pods {
		reason = Full
	}
	check := func(want, have, taken int64) {
		if want > have {
			reason |= TooSmall
		} else if want > 0 && want > have-taken {
			reason |= Full
		}
	}
	check(request.CPU, node.Allocatable.CPU, used.CPU)
	check(request.Memory, node.Allocatable.Memory, used.Memory)
	for _, other := range request.Others {
		check(other.Value, node.Allocatable.Get(other.Name), used.Get(other.Name))
	}
	return reason.first()
}

// Lacking lists the resources of which the node has too little left for a pod.
func (n *Node) Lacking(pod *cluster.Pod) []corev1.ResourceName {
	var lacking []corev1.ResourceName
	for _, amount := range pod.Requests.Amounts() {
		if amount.Value > n.Allocatable.Get(amount.Name)-n.Used.Get(amount.Name) {
			lacking = append(lacking, amount.Name)
		}
	}
	return lacking
}

func fitWording(pod *cluster.Pod, node *Node) []string {
	var texts []string
	for _, name := range node.Lacking(pod) {
		if name == corev1.ResourcePods {
			texts = append(texts, "Too many pods")
		} else {
			texts = append(texts, "Insufficient "+string(name))
		}
	}
	return texts
}

// leastAllocated favours the node with the largest share left.
func leastAllocated(pod *cluster.Pod, node *Node) int {
	var sum, resources int64
	share := func(requested, allocatable int64) {
		if allocatable > 0 {
			sum += max(allocatable-requested, 0) * topScore / allocatable
			resources++
		}
	}
	share(node.scoredCPU+pod.ScoredCPU, node.Allocatable.CPU)
	share(node.scoredMemory+pod.ScoredMemory, node.Allocatable.Memory)
	if resources == 2 {
		sum /= 2
	}
	return int(sum)
}

// balanced favours the node whose CPU and memory would be equally full.
func balanced(pod *cluster.Pod, node *Node, version kube.Version) int {
	if pod.Requests.CPU == 0 && pod.Requests.Memory == 0 {
		return 0
	}
	after := balance(node, node.Used.CPU+pod.Requests.CPU, node.Used.Memory+pod.Requests.Memory)
	if version < relativeBalanceSince {
		return after
	}
	const half = topScore / 2
	return half + (half+after-balance(node, node.Used.CPU, node.Used.Memory))/2
}

func balance(node *Node, cpu, memory int64) int {
	if node.Allocatable.CPU == 0 || node.Allocatable.Memory == 0 {
		return topScore
	}
	cpuShare := float64(min(cpu, node.Allocatable.CPU)) / float64(node.Allocatable.CPU)
	memoryShare := float64(min(memory, node.Allocatable.Memory)) / float64(node.Allocatable.Memory)
	return int((1 - math.Abs((cpuShare-memoryShare)/2)) * topScore)
}

func scoreLeastAllocated(c *cycle, feasible []candidate, plugin int) {
	for i := range feasible {
		feasible[i].scores[plugin] = leastAllocated(c.pod.Pod, feasible[i].node)
	}
}

func scoreBalanced(c *cycle, feasible []candidate, plugin int) {
	for i := range feasible {
		feasible[i].scores[plugin] = balanced(c.pod.Pod, feasible[i].node, c.cluster.Version)
	}
}
