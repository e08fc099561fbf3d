package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// State is what a scenario has done to a node. States are bits, so a State can also be a set of them.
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
	// Pods are in the order in which they were bound.
	Pods []*Pod
	Used resources.List
	// Stock is its devices, as they are in use.
	Stock *devices.Stock

	state State
	// precedence breaks ties. An added node gets it as it joins, since its Index depends on earlier what-ifs.
	precedence int
	// template is the template node that a spare was made from.
	template *cluster.Node
	// slot is its place in Scheduler.bySlot.
	slot int
	// topologyClass is equal for nodes that no topology key but the hostname tells apart.
	topologyClass int
	// listed is set while a shortlist is being made that has the node as an exception.
	listed bool

	// These are sums over Pods.
	scoredCPU, scoredMemory int64
	podsWithPorts, mounts   int
}

// State returns the node's state.
func (n *Node) State() State { return n.state }

// Live reports whether the node's pods run.
func (n *Node) Live() bool { return n.state&(Ready|Cordoned) != 0 }

// Taints lists the node's taints, those of its state included.
func (n *Node) Taints() []corev1.Taint { return taintsIn(n.Node, n.state) }

func taintsIn(node *cluster.Node, state State) []corev1.Taint {
	switch {
	case state == Cordoned && !node.Spec.Unschedulable:
		return append(slices.Clip(node.Spec.Taints), cluster.CordonTaint)
	case state == Unreachable:
		isOther := func(t corev1.Taint) bool { return t.Key != corev1.TaintNodeUnreachable }
		others := lists.Filter(node.Spec.Taints, isOther)
		return append(others, cluster.UnreachableTaints...)
	}
	return node.Spec.Taints
}

// count adds a pod to the node's sums (1), or takes it out (-1).
func (n *Node) count(pod *Pod, sign int) {
	n.Used.Add(&pod.Requests, int64(sign))
	n.scoredCPU += int64(sign) * pod.ScoredCPU
	n.scoredMemory += int64(sign) * pod.ScoredMemory
	n.mounts += sign * len(pod.Mounts)
	if len(pod.Ports) > 0 {
		n.podsWithPorts += sign
	}
}

// Nodes lists every node, the absent ones too.
func (s *Scheduler) Nodes() []*Node { return s.nodes }

// Node returns the node of that name, or nil.
func (s *Scheduler) Node(name string) *Node { return s.byName[name] }

// Spare adds a node that is Absent until SetState says otherwise. The spares of one
// template must join in the order in which they were made.
func (s *Scheduler) Spare(node, template *cluster.Node) *Node {
	spare := s.addNode(node, Absent)
	spare.template = template
	return spare
}

func (s *Scheduler) addInventoryNodes() {
	for _, node := range s.cluster.Nodes {
		if node.Unreachable() {
			s.addNode(node, Unreachable)
		} else {
			s.addNode(node, Ready)
		}
	}
	slices.SortStableFunc(s.bySlot, func(a, b *Node) int { return a.topologyClass - b.topologyClass })
	for slot, node := range s.bySlot {
		node.slot = slot
		s.measure(node)
	}
}

// usualPods is capacity enough for the pods of most nodes.
const usualPods = 48

func (s *Scheduler) addNode(declared *cluster.Node, state State) *Node {
	index := len(s.nodes)
	node := &Node{
		Node:       declared,
		Index:      index,
		Pods:       make([]*Pod, 0, usualPods),
		Stock:      s.devices.allocator.Unused(declared.Devices),
		state:      state,
		precedence: index,
		slot:       index,
	}
	node.topologyClass = s.topologies.add(node)
	s.byName[node.Name] = node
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
	return node
}

// SetState cordons, fails, removes or adds a node. Its pods stay bound.
func (s *Scheduler) SetState(node *Node, state State) {
	old := node.state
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
	node.state = state
	s.states[node.Index] = state
	if wasAbsent && len(s.rankings[node.slot]) != len(node.Pods) {
		s.rankAnew(node)
	}
	s.epoch++
	s.nodeChanged(node)
}

// nodeChanged brings the node's load up to date, and tells the fit cache if that matters to it.
func (s *Scheduler) nodeChanged(node *Node) {
	tookPods := s.loads[node.slot].takesPods
	s.measure(node)
	if tookPods || s.loads[node.slot].takesPods {
		s.fits.changes = append(s.fits.changes, int32(node.slot))
	}
}

// load is what the resource scores need of a node, in one cache line.
type load struct {
	cpu, memory             int64
	usedCPU, usedMemory     int64
	scoredCPU, scoredMemory int64
	nodeIndex               int
	// takesPods is set for a Ready node that is below its limit on pods.
	takesPods bool
}

func (s *Scheduler) measure(node *Node) {
	s.free[node.slot] = roomOf(&node.Allocatable).minus(roomOf(&node.Used))
	s.loads[node.slot] = load{
		cpu:          node.Allocatable.CPU,
		memory:       node.Allocatable.Memory,
		usedCPU:      node.Used.CPU,
		usedMemory:   node.Used.Memory,
		scoredCPU:    node.scoredCPU,
		scoredMemory: node.scoredMemory,
		nodeIndex:    node.Index,
		takesPods:    node.state == Ready && node.Used.Pods < node.Allocatable.Pods,
	}
}
