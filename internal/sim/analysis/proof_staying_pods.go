package analysis

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// A workload's staying pods run already, and need not pass the scheduler or a quota again. They may be on a node
// that is cordoned or full by now, so every bound must allow for them.

// stayingCount is how many of the pods that a workload wants run already.
func (a *Analysis) stayingCount(w *cluster.Workload) int {
	if len(w.Inherited) == 0 {
		return 0
	}
	return min(len(w.StayingPods()), a.desiredPods(w))
}

// withStayingPods gives each candidate at least the room for the pods that stay on it. It returns the
// other nodes with such pods as closed, with room for just those.
func (a *Analysis) withStayingPods(w *cluster.Workload, candidates []candidateNode) (open, closed []candidateNode) {
	staying := map[string][]*cluster.Pod{}
	for _, inherited := range w.StayingPods() {
		staying[inherited.Node] = append(staying[inherited.Node], inherited.Pod)
	}
	roomFor := func(pods int) *resources.List {
		room := &resources.List{}
		room.Add(&w.Pod.Requests, int64(pods))
		return room
	}
	for _, node := range candidates {
		if pods := staying[node.Name]; len(pods) > 0 && !node.Added {
			delete(staying, node.Name)
			count, _ := node.holds(w.Pod)
			// A pod that is smaller than the template may fit beside as many others as the node holds.
			smaller := lists.Filter(pods, func(pod *cluster.Pod) bool { return isSmaller(pod, w.Pod) })
			if most := max(count+len(smaller), len(pods)); most > count {
				node.room = roomFor(most)
			}
			node.staying = len(pods)
		}
		open = append(open, node)
	}
	for _, name := range slices.Sorted(maps.Keys(staying)) {
		pods := len(staying[name])
		node := a.sim.Scheduler.Node(name).Node
		closed = append(closed, candidateNode{Node: node, room: roomFor(pods), copies: 1, staying: pods})
	}
	return open, closed
}

func isSmaller(pod, other *cluster.Pod) bool {
	count, _ := pod.Requests.Holds(&other.Requests)
	return count == 0
}

// staysBeyondItsRoom reports whether a staying pod takes less from the workload's eligible nodes than a new one would.
func (a *Analysis) staysBeyondItsRoom(w *cluster.Workload) bool {
	return slices.ContainsFunc(w.StayingPods(), func(inherited cluster.InheritedPod) bool {
		node := a.sim.Scheduler.Node(inherited.Node)
		return !a.viewOf(w).Allows(node) || isSmaller(inherited.Pod, w.Pod) || isOvercommitted(node)
	})
}

func isOvercommitted(node *scheduler.Node) bool {
	return slices.ContainsFunc(roomLeftOn(node).Amounts(), func(left resources.Amount) bool { return left.Value < 0 })
}

func roomLeftOn(node *scheduler.Node) *resources.List {
	room := node.Allocatable.Clone()
	for _, pod := range node.Pods {
		room.Add(&pod.Requests, -1)
	}
	return &room
}
