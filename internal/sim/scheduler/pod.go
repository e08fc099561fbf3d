package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// Pod is one pod, waiting or bound.
type Pod struct {
	*PodInfo
	// ID orders the pods by age, the oldest first.
	ID int
	// Node is nil while the pod is Pending.
	Node *Node
	// Pin is the only node that a DaemonSet's pod may take.
	Pin    *Node
	Mounts []cluster.Mount
	// Started orders the pods by when they began to run.
	Started int64
	// Terminating pods keep their room, but leave spread counts.
	Terminating bool

	line *line
}

// Bind puts a pod on a node.
func (s *Scheduler) Bind(pod *Pod, node *Node) {
	s.leaveLine(pod)
	s.attach(pod, node, len(node.Pods))
	s.record(move{pod: pod})
	s.bindClaims(pod, node)
	s.wakeWatchers(pod.PodInfo)
}

// Delete takes a pod off its node, or out of the queue.
func (s *Scheduler) Delete(pod *Pod) {
	node := pod.Node
	if node == nil {
		s.leaveLine(pod)
		return
	}
	place := s.detach(pod)
	s.record(move{pod, node, place})
	s.releaseClaims(pod)
	s.wakeWatchers(pod.PodInfo)
	s.noteRoom(node, pod)
}

// Terminate deletes a pod whose kubelet never confirms it.
func (s *Scheduler) Terminate(pod *Pod) {
	pod.toggleTerminating()
	s.record(move{pod, pod.Node, -1})
	s.wakeWatchers(pod.PodInfo)
}

// Purge deletes a Terminating pod for good.
func (s *Scheduler) Purge(pod *Pod) {
	pod.toggleTerminating()
	s.record(move{pod, pod.Node, -1})
	s.Delete(pod)
}

func (p *Pod) toggleTerminating() {
	delta := presence{node: p.Node.Index, live: 1}
	p.Terminating = !p.Terminating
	if p.Terminating {
		delta.live = -1
	}
	p.tally(delta)
}

// move is where a pod was before a change: on no node, or in a place among a
// node's pods. With the place -1, all that changed is whether it is Terminating.
type move struct {
	pod   *Pod
	from  *Node
	place int
}

// record keeps a list of its own, which spares each move a closure.
func (s *Scheduler) record(m move) {
	if s.Journal.Recording() {
		s.moves = append(s.moves, m)
		s.Journal.Record(s.undoLastMove)
	}
}

func (s *Scheduler) undoMove() {
	last := len(s.moves) - 1
	switch m := s.moves[last]; {
	case m.from == nil:
		s.detach(m.pod)
	case m.place < 0:
		m.pod.toggleTerminating()
	default:
		s.attach(m.pod, m.from, m.place)
	}
	s.moves = s.moves[:last]
}

func (s *Scheduler) attach(pod *Pod, node *Node, place int) {
	pod.Node = node
	node.Pods = slices.Insert(node.Pods, place, pod)
	node.account(pod, 1)
	pod.tally(pod.presence(1))
}

// detach returns the place that the pod had among the node's.
func (s *Scheduler) detach(pod *Pod) int {
	node := pod.Node
	pod.tally(pod.presence(-1))
	node.account(pod, -1)
	place := slices.Index(node.Pods, pod)
	node.Pods = slices.Delete(node.Pods, place, place+1)
	pod.Node = nil
	return place
}

func (n *Node) account(pod *Pod, sign int64) {
	n.Used.Add(&pod.Requests, sign)
	n.mounts += int(sign) * len(pod.Mounts)
	n.scoredCPU += sign * pod.ScoredCPU
	n.scoredMemory += sign * pod.ScoredMemory
	if len(pod.Ports) > 0 {
		n.portHolders += int(sign)
	}
	n.scheduler.rank(n, pod, sign)
	n.scheduler.changed(n)
}

func (p *Pod) presence(sign int32) presence {
	if p.Terminating {
		return presence{node: p.Node.Index, all: sign}
	}
	return presence{p.Node.Index, sign, sign}
}

// tally keeps the counts of the pod's PodInfo, groups and terms up to date.
func (p *Pod) tally(delta presence) {
	p.placed.add(delta)
	for _, pooled := range p.pools {
		pooled.add(delta)
	}
}
