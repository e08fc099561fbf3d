package scheduler

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	schedulerv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

var nodeResourcesFit = plugin{
	name:      "NodeResourcesFit",
	reasons:   []reasonInfo{{reason: TooSmall, unresolvable: true}, {reason: Full}},
	weight:    1,
	dependsOn: onResources,
	newHooks: func(*Scheduler) hooks {
		return hooks{
			filter:         func(c *cycle, node *Node) Reason { return filterResources(&c.pod.Requests, node) },
			describe:       describeLackingResources,
			score:          scoreFit,
			ignoresVictims: func(c *cycle) bool { return len(c.pod.Requests.Others) == 0 },
		}
	},
}

func filterResources(requests *resources.List, node *Node) Reason {
	var reasons Reason
	if node.Used.Pods >= node.Allocatable.Pods {
		reasons = Full
	}
	reasons |= shortage(requests.CPU, node.Allocatable.CPU, node.Used.CPU)
	reasons |= shortage(requests.Memory, node.Allocatable.Memory, node.Used.Memory)
	for _, other := range requests.Others {
		reasons |= shortage(other.Value, node.Allocatable.Get(other.Name), node.Used.Get(other.Name))
	}
	return reasons.first()
}

func shortage(requested, allocatable, used int64) Reason {
	switch {
	case requested > allocatable:
		return TooSmall
	case requested > 0 && requested > allocatable-used:
		return Full
	}
	return 0
}

func describeLackingResources(c *cycle, node *Node, texts []string) []string {
	requests := &c.pod.Requests
	if node.Used.Pods >= node.Allocatable.Pods {
		texts = append(texts, "Too many pods")
	}
	if shortage(requests.CPU, node.Allocatable.CPU, node.Used.CPU) != 0 {
		texts = append(texts, "Insufficient cpu")
	}
	if shortage(requests.Memory, node.Allocatable.Memory, node.Used.Memory) != 0 {
		texts = append(texts, "Insufficient memory")
	}
	for _, other := range requests.Others {
		if shortage(other.Value, node.Allocatable.Get(other.Name), node.Used.Get(other.Name)) != 0 {
			texts = append(texts, "Insufficient "+string(other.Name))
		}
	}
	return texts
}

// Lacking lists the resources of which the node has too little left for a pod.
func (n *Node) Lacking(pod *cluster.Pod) (lacking []corev1.ResourceName) {
	for _, amount := range pod.Requests.Amounts() {
		if amount.Value > n.Allocatable.Get(amount.Name)-n.Used.Get(amount.Name) {
			lacking = append(lacking, amount.Name)
		}
	}
	return lacking
}

// scoreFit leaves out the candidates whose total starts with the cached score.
func scoreFit(c *cycle, candidates []candidate, scores []int) {
	for i, other := range candidates {
		if other.cachedFit == noFit {
			scores[i] = c.fitScore(c.pod.Pod, other.node.slot)
		}
	}
}

func (s *Scheduler) fitScore(pod *cluster.Pod, slot int) int {
	if pod.Profile == nil || pod.Profile.Scoring == nil {
		return leastAllocated(pod, &s.loads[slot])
	}
	return scoreByStrategy(pod.Profile.Scoring, pod, s.bySlot[slot])
}

// leastAllocated is the default strategy. It favours the node with the largest share left.
func leastAllocated(pod *cluster.Pod, l *load) int {
	sum := shareLeft(l.scoredCPU+pod.ScoredCPU, l.cpu) + shareLeft(l.scoredMemory+pod.ScoredMemory, l.memory)
	if l.cpu > 0 && l.memory > 0 {
		return int(sum / 2)
	}
	return int(sum)
}

func shareLeft(requested, allocatable int64) int64 {
	if requested >= allocatable {
		return 0
	}
	return (allocatable - requested) * maxScore / allocatable
}

// scoreByStrategy is the weighted mean over the resources that a profile lists.
func scoreByStrategy(strategy *schedulerv1.ScoringStrategy, pod *cluster.Pod, node *Node) int {
	var sum, weights int64
	for _, spec := range strategy.Resources {
		if score, counts := scoreResource(strategy, corev1.ResourceName(spec.Name), pod, node); counts {
			sum += score * spec.Weight
			weights += spec.Weight
		}
	}
	weights = max(weights, 1)
	if strategy.Type == schedulerv1.RequestedToCapacityRatio {
		return int(math.Round(float64(sum) / float64(weights)))
	}
	return int(sum / weights)
}

func scoreResource(
	strategy *schedulerv1.ScoringStrategy, name corev1.ResourceName, pod *cluster.Pod, node *Node,
) (score int64, counts bool) {
	requested := node.Used.Get(name) + pod.Requests.Get(name)
	switch {
	case name == corev1.ResourceCPU:
		requested = node.scoredCPU + pod.ScoredCPU
	case name == corev1.ResourceMemory:
		requested = node.scoredMemory + pod.ScoredMemory
	case name != corev1.ResourceEphemeralStorage && pod.Requests.Get(name) == 0:
		return 0, false
	}
	allocatable := node.Allocatable.Get(name)
	if allocatable == 0 {
		return 0, false
	}
	utilization := min(requested, allocatable) * maxScore / allocatable
	switch strategy.Type {
	case schedulerv1.LeastAllocated:
		return shareLeft(requested, allocatable), true
	case schedulerv1.RequestedToCapacityRatio:
		score = interpolate(strategy.RequestedToCapacityRatio.Shape, utilization)
		return score, score != 0
	default:
		return utilization, true
	}
}

// interpolate reads a score off the line through the points, whose own scores go up to 10.
func interpolate(points []schedulerv1.UtilizationShapePoint, utilization int64) int64 {
	const scale = maxScore / 10
	before := points[0]
	for _, point := range points {
		from, to := int64(before.Utilization), int64(point.Utilization)
		if utilization <= to && from < to {
			rise := scale * int64(point.Score-before.Score)
			return scale*int64(before.Score) + rise*max(utilization-from, 0)/(to-from)
		}
		before = point
	}
	return scale * int64(before.Score)
}
