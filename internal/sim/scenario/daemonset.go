package scenario

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// daemonSet keeps one pod on each node that it selects, whether or not it fits.
type daemonSet struct {
	posts  []*post
	byNode map[*scheduler.Node]*post
	// vacancies are the posts to look at in the next sync.
	vacancies []*post
	// dead are the posts on unreachable nodes that it has given up. Their pods count as unavailable.
	dead []*post
}

// post is a node and the DaemonSet's pods for it: two while it surges.
type post struct {
	node       *scheduler.Node
	old, fresh *Pod
}

func (p *post) empty() bool { return p.old == nil && p.fresh == nil }

// wants reports whether the controller would create a pod for the node.
func (r *WorkloadState) wants(s *Simulation, node *scheduler.Node) bool {
	name := r.Pod.Spec.NodeName
	return !r.absent && (name == "" || name == node.Name) && s.Scheduler.View(r.current.info).Allows(node)
}

// consider takes on a node that is new to the DaemonSet.
func (d *daemonSet) consider(s *Simulation, run *WorkloadState, node *scheduler.Node) {
	if !run.wants(s, node) {
		return
	}
	if d.byNode == nil {
		d.byNode = map[*scheduler.Node]*post{}
	}
	p := &post{node: node}
	journal.Put(s.journal, d.byNode, node, p)
	journal.Append(s.journal, &d.posts, p)
	journal.Append(s.journal, &d.vacancies, p)
	s.markUnsynced(run)
}

// abandon drops the Pending pods of a node that the DaemonSet no longer wants.
func (d *daemonSet) abandon(s *Simulation, run *WorkloadState, node *scheduler.Node) {
	if p := d.byNode[node]; p != nil && !run.wants(s, node) {
		for _, pod := range []*Pod{p.old, p.fresh} {
			if pod != nil && pod.Node == nil {
				s.lose(pod)
			}
		}
	}
}

func (d *daemonSet) sync(s *Simulation, run *WorkloadState) {
	for len(d.vacancies) > 0 {
		if p := d.vacancies[0]; p.empty() && run.wants(s, p.node) && !d.create(s, run, p) {
			return
		}
		journal.Set(s.journal, &d.vacancies, d.vacancies[1:])
	}
}

func (d *daemonSet) create(s *Simulation, run *WorkloadState, p *post) bool {
	if !s.admits(run, run.current.pod) {
		return false
	}
	pod := s.create(run, run.current, run.current.info, 0)
	pod.Pin = p.node
	journal.Set(s.journal, &p.fresh, pod)
	s.Scheduler.Enqueue(&pod.Pod)
	return true
}

func (d *daemonSet) lost(s *Simulation, pod *Pod) {
	p := d.byNode[pod.Pin]
	if p.old == pod {
		journal.Set(s.journal, &p.old, nil)
	} else {
		journal.Set(s.journal, &p.fresh, nil)
	}
	if !pod.Terminating {
		journal.Append(s.journal, &d.vacancies, p)
	}
}

// age makes the pods that exist the old ones, as a rollout begins. The order
// in which it then takes the nodes is a tie-break.
func (d *daemonSet) age(s *Simulation, run *WorkloadState) {
	posts := slices.DeleteFunc(slices.Clone(d.posts), func(p *post) bool { return d.leaves(s, run, p) })
	journal.Set(s.journal, &d.dead, slices.DeleteFunc(slices.Concat(d.dead, d.posts), func(p *post) bool {
		return p.node.State() != scheduler.Unreachable || p.empty() || slices.Contains(posts, p)
	}))
	s.Scheduler.Shuffle(len(posts), func(i, j int) { posts[i], posts[j] = posts[j], posts[i] })
	journal.Set(s.journal, &d.posts, posts)
	for _, p := range d.posts {
		if p.old != nil && p.fresh != nil {
			s.remove(p.fresh)
		}
		journal.Set(s.journal, &p.old, cmp.Or(p.old, p.fresh))
		journal.Set(s.journal, &p.fresh, nil)
	}
	for _, node := range s.Scheduler.Nodes() {
		if d.byNode[node] == nil {
			d.consider(s, run, node)
		}
	}
}

// leaves gives up a node that the new template does not want. Its pod goes too,
// unless only a NoSchedule taint is in the way.
func (d *daemonSet) leaves(s *Simulation, run *WorkloadState, p *post) bool {
	if run.wants(s, p.node) {
		return false
	}
	stays := s.Scheduler.View(run.current.info).Selects(p.node) && p.node.State() != scheduler.Absent &&
		(!p.node.Live() || run.Pod.Outlasts(p.node.Taints()))
	for _, pod := range []*Pod{p.old, p.fresh} {
		if pod != nil && !stays {
			s.lose(pod)
		}
	}
	return true
}

func (d *daemonSet) step(s *Simulation, run *WorkloadState) bool {
	surge, unavailable := run.RollingLimits(len(d.posts))
	if surge > 0 {
		return d.surge(s, run, surge)
	}
	for _, p := range d.dead {
		if p.node.State() == scheduler.Unreachable {
			unavailable--
		}
	}
	return d.replace(s, unavailable)
}

// replace deletes old pods: the unready at once, the ready within the limit.
func (d *daemonSet) replace(s *Simulation, allowed int) (moved bool) {
	for _, p := range d.posts {
		if (p.old == nil || !p.old.ready) && (p.fresh == nil || !p.fresh.ready) {
			allowed--
		}
	}
	for _, p := range d.posts {
		if p.old != nil && (!p.old.ready || allowed > 0) {
			if p.old.ready {
				allowed--
			}
			s.lose(p.old)
			moved = true
		}
	}
	return moved
}

// surge starts new pods beside the old, which go once those are ready.
func (d *daemonSet) surge(s *Simulation, run *WorkloadState, allowed int) (moved bool) {
	for _, p := range d.posts {
		switch {
		case p.old == nil || p.fresh == nil:
		case p.fresh.ready || !p.old.ready:
			s.lose(p.old)
			moved = true
		default:
			allowed--
		}
	}
	for _, p := range d.posts {
		if p.old != nil && p.fresh == nil && (!p.old.ready || allowed > 0) && d.create(s, run, p) {
			if p.old.ready {
				allowed--
			}
			moved = true
		}
	}
	return moved
}

func (d *daemonSet) desired(s *Simulation, run *WorkloadState) int { return len(s.DaemonNodes(run)) }

// DaemonNodes lists the nodes that a DaemonSet wants a pod on.
func (s *Simulation) DaemonNodes(run *WorkloadState) []*scheduler.Node {
	info := run.current.info
	if info == nil {
		info = s.Scheduler.PodInfo(run.Workload, run.Pod)
	}
	nodes := s.Scheduler.View(info).Eligibility().Nodes
	if info.Spec.NodeName != "" {
		return slices.DeleteFunc(
			slices.Clone(nodes),
			func(node *scheduler.Node) bool { return node.Name != info.Spec.NodeName },
		)
	}
	return nodes
}
