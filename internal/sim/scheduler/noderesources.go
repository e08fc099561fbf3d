package scheduler

import (
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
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

// load is what the resource scores need of a node, in one cache line.
type load struct {
	cpu, memory             int64
	usedCPU, usedMemory     int64
	scoredCPU, scoredMemory int64
	index                   int
	// places is how many more pods it takes.
	places int32
	// open is set for a Ready node with a pod slot left.
	open bool
}

func (n *Node) load() load {
	return load{
		n.Allocatable.CPU,
		n.Allocatable.Memory,
		n.Used.CPU,
		n.Used.Memory,
		n.scoredCPU,
		n.scoredMemory,
		n.Index,
		int32(
			min(n.Allocatable.Pods-n.Used.Pods, math.MaxInt32),
		),
		n.State() == Ready && n.Used.Pods < n.Allocatable.Pods,
	}
}

// leastAllocated favours the node with the largest share left.
func leastAllocated(pod *cluster.Pod, l *load) int {
	sum := shareLeft(l.scoredCPU+pod.ScoredCPU, l.cpu) + shareLeft(l.scoredMemory+pod.ScoredMemory, l.memory)
	if l.cpu > 0 && l.memory > 0 {
		return sum / 2
	}
	return sum
}

func shareLeft(requested, allocatable int64) int {
	if requested >= allocatable {
		return 0
	}
	return int((allocatable - requested) * topScore / allocatable)
}

// balanced favours the node whose CPU and memory would be equally full.
func balanced(pod *cluster.Pod, l *load, version kube.Version) int {
	if pod.Requests.CPU == 0 && pod.Requests.Memory == 0 {
		return 0
	}
	after := l.balance(l.usedCPU+pod.Requests.CPU, l.usedMemory+pod.Requests.Memory)
	if version < relativeBalanceSince {
		return after
	}
	const half = topScore / 2
	return half + (half+after-l.balance(l.usedCPU, l.usedMemory))/2
}

func (l *load) balance(cpu, memory int64) int {
	if l.cpu == 0 || l.memory == 0 {
		return topScore
	}
	gap := float64(min(cpu, l.cpu))/float64(l.cpu) - float64(min(memory, l.memory))/float64(l.memory)
	return int((1 - math.Abs(gap/2)) * topScore)
}

func scoreFit(c *cycle, feasible []candidate, plugin int) {
	for i := range feasible {
		if feasible[i].cached == noFit {
			feasible[i].scores[plugin] = c.fitScore(c.pod.Pod, feasible[i].node.slot)
		}
	}
}

func scoreBalanced(c *cycle, feasible []candidate, plugin int) {
	for i := range feasible {
		if feasible[i].cached == noFit {
			feasible[i].scores[plugin] = balanced(c.pod.Pod, &c.loads[feasible[i].node.slot], c.cluster.Version)
		}
	}
}
