package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// State is what a scenario has done to a node. States are bits, so that a set
// of them fits in one.
type State uint8

// The states of a node. Ready means "as the inventory has it".
const (
	Ready State = 1 << iota
	Cordoned
	Unreachable
	Absent
)

// Node is a node and the pods that are bound to it.
type Node struct {
	*cluster.Node
	// Index orders the nodes: by name, and then as they were made.
	Index int
	// precedence breaks ties. An added node gets it as it joins, since its Index depends on earlier what-ifs.
	precedence int
	// shape is what a spare was made from.
	shape *cluster.Node
	state State
	// listed is set while a shortlist holds the node by itself.
	listed bool
	slot   int
	// Pods are in the order in which they were bound.
	Pods []*Pod
	Used cluster.Resources

	scheduler               *Scheduler
	scoredCPU, scoredMemory int64
	portHolders, mounts     int
	// likeness is equal for nodes that no topology key but hostname tells apart.
	likeness int
}

// State returns the node's state.
func (n *Node) State() State { return n.state }

// Live reports whether the node's pods run.
func (n *Node) Live() bool { return n.State()&(Ready|Cordoned) != 0 }

// Taints lists the node's taints, those of its state included.
func (n *Node) Taints() []corev1.Taint { return taintsIn(n.Node, n.State()) }

var onlyCordoned = []corev1.Taint{cluster.CordonTaint}

func taintsIn(node *cluster.Node, state State) []corev1.Taint {
	switch {
	case state == Cordoned && !node.Spec.Unschedulable && len(node.Spec.Taints) == 0:
		return onlyCordoned
	case state == Cordoned && !node.Spec.Unschedulable:
		return append(slices.Clip(node.Spec.Taints), cluster.CordonTaint)
	case state == Unreachable && len(node.Spec.Taints) == 0:
		return cluster.UnreachableTaints
	case state == Unreachable:
		return append(
			slices.DeleteFunc(
				slices.Clone(node.Spec.Taints),
				func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnreachable },
			),
			cluster.UnreachableTaints...)
	}
	return node.Spec.Taints
}

// Nodes lists every node, the absent ones too.
func (s *Scheduler) Nodes() []*Node { return s.nodes }

// Node returns the node of that name, or nil.
func (s *Scheduler) Node(name string) *Node { return s.byName[name] }

// Spare adds a node that is Absent until SetState says otherwise. Those of one shape must join in the order in which they were made.
func (s *Scheduler) Spare(node, shape *cluster.Node) *Node {
	spare := s.addNode(node, Absent)
	spare.shape = shape
	return spare
}

// usualPods is room enough for most nodes' lists.
const usualPods = 48

func (s *Scheduler) addNode(declared *cluster.Node, state State) *Node {
	node := &Node{
		Node:       declared,
		Index:      len(s.nodes),
		precedence: len(s.nodes),
		slot:       len(s.nodes),
		scheduler:  s,
		state:      state,
		Pods:       make([]*Pod, 0, usualPods),
	}
	node.likeness = s.topologies.add(node)
	s.nodes = append(s.nodes, node)
	s.states = append(s.states, state)
	s.bySlot = append(s.bySlot, node)
	s.loads = append(s.loads, load{})
	s.free = append(s.free, room{})
	s.rankings = append(s.rankings, nil)
	for _, r := range s.reclaimable {
		r.bySlot = append(r.bySlot, room{})
	}
	s.measure(node)
	s.byName[node.Name] = node
	return node
}

// SetState cordons, fails, removes or adds a node. Its pods stay bound.
func (s *Scheduler) SetState(node *Node, state State) {
	old := node.State()
	if old == Absent && state != Absent {
		journal.Set(&s.Journal, &node.precedence, len(s.cluster.Nodes)+s.joined)
		journal.Add(&s.Journal, &s.joined, 1)
	}
	s.setState(node, state)
	s.Journal.Record(func() { s.setState(node, old) })
	s.wakeForNode(old == Absent || state == Absent)
}

func (s *Scheduler) setState(node *Node, state State) {
	wasAbsent := node.state == Absent
	s.states[node.Index] = state
	node.state = state
	if wasAbsent && len(s.rankings[node.slot]) != len(node.Pods) {
		s.rankAnew(node)
	}
	s.epoch++
	s.changed(node)
}

func (s *Scheduler) changed(node *Node) {
	wasOpen := s.loads[node.slot].open
	s.measure(node)
	if wasOpen || s.loads[node.slot].open {
		s.fits.log = append(s.fits.log, int32(node.slot))
	}
}

func (s *Scheduler) measure(node *Node) {
	s.loads[node.slot], s.free[node.slot] = node.load(), roomOf(&node.Allocatable).minus(roomOf(&node.Used))
}
