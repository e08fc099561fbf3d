package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

// Pod is one pod, waiting or bound.
type Pod struct {
	*PodInfo
	// ID orders the pods by age, the oldest first.
	ID int
	// Node is nil while the pod is Pending.
	Node *Node
	// PinnedNode is the only node that a DaemonSet's pod may take.
	PinnedNode *Node
	Mounts     []storage.Mount
	// Recorded are the claims that the inventory has as allocated for it.
	Recorded []*devices.Recorded
	// AwaitsClaim is set while a quota refuses a claim that is to be made for it.
	AwaitsClaim bool
	// Started orders the pods by when they began to run.
	Started int64
	// Terminating pods keep their room, but spread constraints do not count them.
	Terminating bool

	queueEntry *queueEntry
	// held are its ResourceClaims, while it is bound.
	held []*allocatedClaim
}

// Bind puts a pod on a node.
func (s *Scheduler) Bind(pod *Pod, node *Node) {
	s.dequeue(pod)
	s.attach(pod, node, len(node.Pods))
	s.record(move{kind: bound, pod: pod})
	s.plugins.reserve(pod, node)
	s.wakeForPod(pod.PodInfo)
}

// Delete takes a pod off its node, or out of the queue.
func (s *Scheduler) Delete(pod *Pod) {
	node := pod.Node
	if node == nil {
		s.dequeue(pod)
		return
	}
	if pod.Terminating {
		s.toggleTerminating(pod)
	}
	place := s.detach(pod)
	s.record(move{kind: deleted, pod: pod, from: node, place: place})
	s.plugins.unreserve(pod)
	s.wakeForPod(pod.PodInfo)
	s.noteVacancy(node, pod)
}

// Terminate starts the deletion of a pod whose kubelet does not answer. It stays until Delete.
func (s *Scheduler) Terminate(pod *Pod) {
	s.toggleTerminating(pod)
	s.wakeForPod(pod.PodInfo)
}

func (s *Scheduler) toggleTerminating(pod *Pod) {
	pod.toggleTerminating()
	s.record(move{kind: toggled, pod: pod})
}

func (p *Pod) toggleTerminating() {
	p.Terminating = !p.Terminating
	delta := nodeCount{node: p.Node.Index, live: 1}
	if p.Terminating {
		delta.live = -1
	}
	p.addToTallies(delta)
}

// move is a change to a pod that a what-if must take back.
type move struct {
	kind moveKind
	pod  *Pod
	// from and place say where a deleted pod was.
	from  *Node
	place int
}

type moveKind int

const (
	bound moveKind = iota
	deleted
	toggled
)

// record keeps the moves in a list of their own, which spares each a closure.
func (s *Scheduler) record(m move) {
	if s.Journal.Recording() {
		s.moves = append(s.moves, m)
		s.Journal.Record(s.undoLastMove)
	}
}

func (s *Scheduler) undoMove() {
	last := len(s.moves) - 1
	switch m := s.moves[last]; m.kind {
	case bound:
		s.detach(m.pod)
	case deleted:
		s.attach(m.pod, m.from, m.place)
	case toggled:
		m.pod.toggleTerminating()
	}
	s.moves = s.moves[:last]
}

func (s *Scheduler) attach(pod *Pod, node *Node, place int) {
	pod.Node = node
	node.Pods = slices.Insert(node.Pods, place, pod)
	s.updateIndexes(pod, 1)
}

// detach returns the place that the pod had among the node's.
func (s *Scheduler) detach(pod *Pod) int {
	node := pod.Node
	s.updateIndexes(pod, -1)
	place := slices.Index(node.Pods, pod)
	node.Pods = slices.Delete(node.Pods, place, place+1)
	pod.Node = nil
	return place
}

// updateIndexes counts a pod onto its node (1), or off it (-1).
func (s *Scheduler) updateIndexes(pod *Pod, sign int) {
	node := pod.Node
	node.count(pod, sign)
	s.rank(node, pod, sign)
	s.nodeChanged(node)
	delta := nodeCount{node: node.Index, all: int32(sign)}
	if !pod.Terminating {
		delta.live = delta.all
	}
	pod.addToTallies(delta)
}
