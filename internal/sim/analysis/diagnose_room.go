package analysis

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// mostNamed is how many of the workloads that fill the nodes are named.
const mostNamed = 3

// isTooLarge reports whether the pod would fit no node even if only DaemonSets ran there. It
// notes the node that comes closest.
func (d *diagnoser) isTooLarge() bool {
	// This is the largest share of the lacking request that a node has offered.
	bestShare := -1.0
	isLargeEnough := func(node *cluster.Node, daemons resources.List) bool {
		room := node.Allocatable.Clone()
		room.Add(&daemons, -1)
		count, lacking := room.Holds(&d.pod.Requests)
		if count > 0 {
			return true
		}
		free := max(room.Get(lacking), 0)
		if share := float64(free) / float64(d.pod.Requests.Get(lacking)); share > bestShare {
			bestShare = share
			d.Node = node
			d.Resource = lacking
			d.Free = free
			d.DaemonSetRequests = daemons.Get(lacking)
		}
		return lacking == corev1.ResourcePods // The limit on pods is no matter of size.
	}
	for _, o := range d.usable {
		if isLargeEnough(o.Node.Node, d.daemonRequestsOn(o.Node)) {
			return false
		}
	}
	for _, template := range d.templates {
		if isLargeEnough(template, d.daemonRequestsOnTemplate(template)) {
			return false
		}
	}
	return d.Node != nil
}

// daemonRequestsOn sums up the DaemonSets' pods on a node that the Pending pod cannot preempt.
func (d *diagnoser) daemonRequestsOn(node *scheduler.Node) (requests resources.List) {
	if d.pod.PinnedNode != nil {
		return requests // A DaemonSet's pod that does not fit beside the others lacks room, and is not too large.
	}
	for _, other := range node.Pods {
		if other.PinnedNode != nil && !d.pod.Outranks(other.Pod) {
			requests.Add(&other.Requests, 1)
		}
	}
	return requests
}

// daemonRequestsOnTemplate sums up the DaemonSets that a new node would run: those of its pool, and the unit's.
func (d *diagnoser) daemonRequestsOnTemplate(template *cluster.Node) (requests resources.List) {
	for _, daemon := range template.Daemons {
		requests.Add(&daemon.Pod.Requests, 1)
	}
	for _, state := range d.sim.States {
		// The DaemonSets of a dump are among the pool's.
		isUnitsDaemonSet := isDaemonSet(state.Workload) && state.Simulated() && !state.Live
		isCreated := state.PodInfo() != nil // One that a change adds is not, while the base runs.
		if isUnitsDaemonSet && isCreated && d.sim.Scheduler.View(state.PodInfo()).AllowsTemplate(template) {
			requests.Add(&state.Pod.Requests, 1)
		}
	}
	return requests
}

// roomReason notes the resource that most of the nodes lack, the node that comes closest, and who holds the most.
func (d *diagnoser) roomReason(nodes []scheduler.Obstacles) Reason {
	var shortages resources.Shortages
	for _, o := range nodes {
		for _, name := range o.Node.Lacking(d.pod.Pod.Pod) {
			shortages.Note(name)
		}
	}
	d.Resource = shortages.Scarcest
	d.Node = nil
	d.Free = 0
	if d.Resource == "" && len(nodes) > 0 {
		return SeveralReasons
	}
	for _, o := range nodes {
		free := max(o.Node.Allocatable.Get(d.Resource)-o.Node.Used.Get(d.Resource), 0)
		isClosest := d.Node == nil || free > d.Free
		if free < d.pod.Requests.Get(d.Resource) && isClosest {
			d.Node = o.Node.Node
			d.Free = free
		}
	}
	d.Others = d.sim.LargestHolders(nodes, d.Resource, d.pod.Owner, mostNamed)
	return NoRoom
}
