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
	s.Journal.Record(func() { s.detach(pod) })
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
	s.Journal.Record(func() { s.attach(pod, node, place) })
	s.releaseClaims(pod)
	s.wakeWatchers(pod.PodInfo)
	s.noteRoom(node, pod)
}

// Terminate deletes a pod whose kubelet never confirms it.
func (s *Scheduler) Terminate(pod *Pod) {
	s.setTerminating(pod, true)
	s.Journal.Record(func() { s.setTerminating(pod, false) })
	s.wakeWatchers(pod.PodInfo)
}

// Purge deletes a Terminating pod for good.
func (s *Scheduler) Purge(pod *Pod) {
	s.setTerminating(pod, false)
	s.Journal.Record(func() { s.setTerminating(pod, true) })
	s.Delete(pod)
}

func (s *Scheduler) setTerminating(pod *Pod, terminating bool) {
	pod.tally(-1)
	pod.Terminating = terminating
	pod.tally(1)
}

func (s *Scheduler) attach(pod *Pod, node *Node, place int) {
	pod.Node = node
	node.Pods = slices.Insert(node.Pods, place, pod)
	node.account(pod, 1)
	pod.tally(1)
}

// detach returns the place that the pod had among the node's.
func (s *Scheduler) detach(pod *Pod) int {
	node := pod.Node
	pod.tally(-1)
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

// tally keeps the counts of the pod's PodInfo, groups and terms up to date.
func (p *Pod) tally(sign int32) {
	delta := presence{node: p.Node.Index, all: sign}
	if !p.Terminating {
		delta.live = sign
	}
	p.placed.add(delta)
	for _, g := range p.groups {
		g.members.add(delta)
	}
	for _, term := range p.carried {
		term.carriers.add(delta)
	}
}
