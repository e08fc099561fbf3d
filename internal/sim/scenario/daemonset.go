package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// daemonSet keeps one pod on each node that it selects, whether or not it fits.
type daemonSet struct {
	nodes  []*daemonNode
	byNode map[*scheduler.Node]*daemonNode
	// toFill are the nodes that may need a pod in the next sync.
	toFill []*daemonNode
	// unreachable are the failed nodes that a rollout has given up. Their pods count as unavailable.
	unreachable []*daemonNode
}

// daemonNode is a node and a DaemonSet's pods for it, which are two while a rollout surges.
type daemonNode struct {
	node         *scheduler.Node
	old, current *Pod
}

func (n *daemonNode) isEmpty() bool { return n.old == nil && n.current == nil }

func (n *daemonNode) isAvailable() bool { return isReady(n.old) || isReady(n.current) }

func isReady(pod *Pod) bool { return pod != nil && pod.ready }

// wantsDaemonOn reports whether a DaemonSet would create a pod for the node.
func (s *Simulation) wantsDaemonOn(state *WorkloadState, node *scheduler.Node) bool {
	name := state.Pod.Spec.NodeName
	namesOtherNode := name != "" && name != node.Name
	return !state.absent && !namesOtherNode && s.Scheduler.View(state.current.info).Allows(node)
}

// DaemonNodes lists the nodes that a DaemonSet wants a pod on.
func (s *Simulation) DaemonNodes(state *WorkloadState) []*scheduler.Node {
	info := state.current.info
	if info == nil {
		info = s.Scheduler.PodInfo(state.Workload, state.Pod)
	}
	nodes := s.Scheduler.View(info).Eligibility().Nodes
	if name := info.Spec.NodeName; name != "" {
		return lists.Filter(nodes, func(node *scheduler.Node) bool { return node.Name == name })
	}
	return nodes
}

func (d *daemonSet) desired(s *Simulation, state *WorkloadState) int {
	return len(s.DaemonNodes(state))
}

// addNode tells the DaemonSet of a node that is new to it.
func (d *daemonSet) addNode(s *Simulation, state *WorkloadState, node *scheduler.Node) {
	if !s.wantsDaemonOn(state, node) {
		return
	}
	if d.byNode == nil {
		d.byNode = map[*scheduler.Node]*daemonNode{}
	}
	n := &daemonNode{node: node}
	journal.Put(s.journal, d.byNode, node, n)
	journal.Append(s.journal, &d.nodes, n)
	journal.Append(s.journal, &d.toFill, n)
	s.requestSync(state)
}

// nodeLost deletes the Pending pods for a node, if the DaemonSet does not want it as it is.
func (d *daemonSet) nodeLost(s *Simulation, state *WorkloadState, node *scheduler.Node) {
	n := d.byNode[node]
	if n == nil || s.wantsDaemonOn(state, node) {
		return
	}
	for _, pod := range []*Pod{n.old, n.current} {
		if pod != nil && pod.Node == nil {
			s.lose(pod)
		}
	}
}

func (d *daemonSet) sync(s *Simulation, state *WorkloadState) {
	for len(d.toFill) > 0 {
		n := d.toFill[0]
		needsPod := n.isEmpty() && s.wantsDaemonOn(state, n.node)
		if needsPod && !d.create(s, state, n) {
			return
		}
		journal.Set(s.journal, &d.toFill, d.toFill[1:])
	}
}

// create reports whether the pod was admitted.
func (d *daemonSet) create(s *Simulation, state *WorkloadState, n *daemonNode) bool {
	if !s.admit(state, state.current.pod) {
		return false
	}
	pod := s.createPod(state, state.current, state.current.info, 0)
	pod.PinnedNode = n.node
	journal.Set(s.journal, &n.current, pod)
	s.enqueue(pod)
	return true
}

func (d *daemonSet) lost(s *Simulation, pod *Pod) {
	n := d.byNode[pod.PinnedNode]
	if n.old == pod {
		journal.Set(s.journal, &n.old, nil)
	} else {
		journal.Set(s.journal, &n.current, nil)
	}
	if !pod.Terminating {
		journal.Append(s.journal, &d.toFill, n)
	}
}

// startRollout makes the pods that exist the old ones, and finds the nodes of the new template.
func (d *daemonSet) startRollout(s *Simulation, state *WorkloadState) {
	kept := make([]*daemonNode, 0, len(d.nodes))
	for _, n := range d.nodes {
		if s.wantsDaemonOn(state, n.node) {
			kept = append(kept, n)
		} else {
			d.giveUp(s, state, n)
		}
	}
	holdsUnreachablePod := func(n *daemonNode) bool {
		return n.node.State() == scheduler.Unreachable && !n.isEmpty() && !slices.Contains(kept, n)
	}
	journal.Set(s.journal, &d.unreachable, lists.Filter(slices.Concat(d.unreachable, d.nodes), holdsUnreachablePod))
	// The real controller takes the nodes in no particular order.
	s.Scheduler.Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
	journal.Set(s.journal, &d.nodes, kept)
	for _, n := range d.nodes {
		if n.old == nil {
			journal.Set(s.journal, &n.old, n.current)
		} else if n.current != nil {
			// This is the surge pod of a rollout that did not finish.
			s.deletePod(n.current)
		}
		journal.Set(s.journal, &n.current, nil)
	}
	for _, node := range s.Scheduler.Nodes() {
		if d.byNode[node] == nil {
			d.addNode(s, state, node)
		}
	}
}

// giveUp deletes the pods of a node that the new template does not want, unless
// only a NoSchedule taint is in the way.
func (d *daemonSet) giveUp(s *Simulation, state *WorkloadState, n *daemonNode) {
	isSelected := s.Scheduler.View(state.current.info).Selects(n.node) && n.node.State() != scheduler.Absent
	if isSelected && (!n.node.Live() || state.Pod.IsNeverEvictedBy(n.node.Taints())) {
		return
	}
	for _, pod := range []*Pod{n.old, n.current} {
		if pod != nil {
			s.lose(pod)
		}
	}
}

func (d *daemonSet) step(s *Simulation, state *WorkloadState) bool {
	maxSurge, maxUnavailable := state.RollingLimits(len(d.nodes))
	if maxSurge > 0 {
		return d.stepWithSurge(s, state, maxSurge)
	}
	return d.stepWithoutSurge(s, maxUnavailable)
}

// stepWithoutSurge deletes old pods: the unready at once, and the ready within maxUnavailable.
func (d *daemonSet) stepWithoutSurge(s *Simulation, maxUnavailable int) (moved bool) {
	allowed := maxUnavailable
	for _, n := range d.unreachable {
		if n.node.State() == scheduler.Unreachable {
			allowed--
		}
	}
	for _, n := range d.nodes {
		if !n.isAvailable() {
			allowed--
		}
	}
	for _, n := range d.nodes {
		if !n.mayReplaceOld(allowed) {
			continue
		}
		if n.old.ready {
			allowed--
		}
		s.lose(n.old)
		moved = true
	}
	return moved
}

// stepWithSurge starts new pods beside the old, which go once those are ready.
func (d *daemonSet) stepWithSurge(s *Simulation, state *WorkloadState, maxSurge int) (moved bool) {
	allowed := maxSurge
	for _, n := range d.nodes {
		if n.old == nil || n.current == nil {
			continue
		}
		if n.current.ready || !n.old.ready {
			s.lose(n.old)
			moved = true
		} else {
			allowed--
		}
	}
	for _, n := range d.nodes {
		if n.current != nil || !n.mayReplaceOld(allowed) {
			continue
		}
		if d.create(s, state, n) {
			if n.old.ready {
				allowed--
			}
			moved = true
		}
	}
	return moved
}

// mayReplaceOld is given how many more ready pods the rollout may replace now. Unready ones are free.
func (n *daemonNode) mayReplaceOld(allowed int) bool {
	return n.old != nil && (!n.old.ready || allowed > 0)
}
