package analysis

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// mostNamed is how many of a full cluster's workloads are named.
const mostNamed = 3

// tooLarge reports whether the pod fits no node that holds only DaemonSets. It
// notes the node that comes closest.
func (e *examination) tooLarge() bool {
	closest := -1.0
	fits := func(node *cluster.Node, daemons cluster.Resources) bool {
		room := node.Allocatable.Clone()
		room.Add(&daemons, -1)
		count, lacking := room.Holds(&e.pod.Requests)
		if share := float64(
			max(room.Get(lacking), 0),
		) / float64(
			e.pod.Requests.Get(lacking),
		); count == 0 &&
			share > closest {
			closest, e.Node, e.Resource, e.Free, e.Daemons = share, node, lacking, max(
				room.Get(lacking),
				0,
			), daemons.Get(
				lacking,
			)
		}
		// Running out of pod slots is no matter of size.
		return count > 0 || lacking == corev1.ResourcePods
	}
	for _, o := range e.usable {
		if fits(o.Node.Node, e.daemonsOn(o.Node)) {
			return false
		}
	}
	for _, shape := range e.shapes {
		if fits(shape, e.daemonsFor(shape)) {
			return false
		}
	}
	return e.Node != nil
}

// daemonsOn sums the DaemonSet pods that the pod cannot push aside. One
// DaemonSet that meets another is starved, not too large.
func (e *examination) daemonsOn(node *scheduler.Node) cluster.Resources {
	var daemons cluster.Resources
	for _, other := range node.Pods {
		if e.pod.Pin == nil && other.Pin != nil && !e.pod.Outranks(other.Pod) {
			daemons.Add(&other.Requests, 1)
		}
	}
	return daemons
}

func (e *examination) daemonsFor(shape *cluster.Node) cluster.Resources {
	var daemons cluster.Resources
	for _, daemon := range shape.Daemons {
		daemons.Add(&daemon.Pod.Requests, 1)
	}
	for _, run := range e.sim.States {
		if run.Controller == cluster.DaemonSet && run.Simulated() && !run.Live &&
			e.sim.Scheduler.View(run.PodInfo()).AllowsTemplate(shape) {
			daemons.Add(&run.Pod.Requests, 1)
		}
	}
	return daemons
}

// roomCause notes the resource that most of the nodes lack, and who has it.
func (e *examination) roomCause(nodes []scheduler.Obstacles) Reason {
	var shortages cluster.Shortages
	for _, o := range nodes {
		for _, name := range o.Node.Lacking(e.pod.Pod.Pod) {
			shortages.Note(name)
		}
	}
	e.Node = nil
	e.Resource = shortages.Scarcest
	e.Free = 0
	if e.Resource == "" && len(nodes) > 0 {
		return Mixed
	}
	for _, o := range nodes {
		free := max(o.Node.Allocatable.Get(e.Resource)-o.Node.Used.Get(e.Resource), 0)
		if free < e.pod.Requests.Get(e.Resource) && (e.Node == nil || free > e.Free) {
			e.Node, e.Free = o.Node.Node, free
		}
	}
	e.Others = e.sim.LargestHolders(nodes, e.Resource, e.pod.Owner, mostNamed)
	return NoRoom
}
