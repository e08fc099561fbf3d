package analysis

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// NearestMiss is a node, and all that keeps a Pending pod off it.
type NearestMiss struct {
	scheduler.Obstacles
	// Lacks is by how much each resource falls short.
	Lacks []resources.Amount
	// distance is lower the less would have to change.
	distance float64
}

// Each lacking resource adds at most 1 to a node's distance. So a node that is merely full is nearer than
// one where another pod or a cordon is in the way, and that is nearer than one that the pod is not meant for.
const (
	obstacleDistance  = 2
	wrongNodeDistance = 6
)

// nearestMisses lists the nodes whose pods run, the nearest first.
func nearestMisses(sim *scenario.Simulation, pod *scenario.Pod) (misses []NearestMiss) {
	for _, obstacles := range sim.Scheduler.Diagnose(&pod.Pod).Nodes {
		if obstacles.Node.Live() {
			misses = append(misses, newMiss(pod, obstacles))
		}
	}
	slices.SortStableFunc(misses, func(a, b NearestMiss) int { return cmp.Compare(a.distance, b.distance) })
	return misses
}

func newMiss(pod *scenario.Pod, obstacles scheduler.Obstacles) NearestMiss {
	miss := NearestMiss{Obstacles: obstacles}
	node := miss.Node
	// A cordon also taints the node, which is no second obstacle.
	isCordoned := miss.Reasons&scheduler.Unschedulable != 0
	if isCordoned && pod.Untolerated(node.Fresh(node.Name).Spec.Taints) == nil {
		miss.Reasons &^= scheduler.Tainted
	}

	const wrongNode = scheduler.Static &^ scheduler.Unschedulable
	wrongNodeReasons := countReasons(miss.Reasons & wrongNode)
	otherReasons := countReasons(miss.Reasons &^ (wrongNode | scheduler.NoRoom))
	miss.distance = float64(wrongNodeDistance*wrongNodeReasons + obstacleDistance*otherReasons)
	for _, name := range node.Lacking(pod.Pod.Pod) {
		requested := pod.Requests.Get(name)
		free := node.Allocatable.Get(name) - node.Used.Get(name)
		lack := requested - free
		miss.Lacks = append(miss.Lacks, resources.Amount{Name: name, Value: lack})
		miss.distance += min(float64(lack)/float64(requested), 1)
	}
	return miss
}

func countReasons(reasons scheduler.Reason) int { return bits.OnesCount(uint(reasons)) }
