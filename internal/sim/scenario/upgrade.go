package scenario

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// upgrade replaces nodes, as many at once as their pool says, until a drain cannot finish.
func (s *Simulation) upgrade(nodes []*scheduler.Node) {
	journal.Set(s.journal, &s.upgrades, true)
	for len(nodes) > 0 {
		pool, count := nodes[0].Pool, 1
		for count < len(nodes) && nodes[count].Pool == pool {
			count++
		}
		slices.SortFunc(nodes[:count], func(a, b *scheduler.Node) int { return strings.Compare(a.Name, b.Name) })
		for batch := range slices.Chunk(nodes[:count], max(pool.Upgrade.MaxSurge+pool.Upgrade.MaxUnavailable, 1)) {
			if !s.replaceNodes(batch, min(pool.Upgrade.MaxSurge, len(batch))) {
				return
			}
		}
		nodes = nodes[count:]
	}
}

// replaceNodes adds the successors of the first few before the drains, and the others after.
func (s *Simulation) replaceNodes(batch []*scheduler.Node, surge int) bool {
	successors := make([]*scheduler.Node, len(batch))
	for i, old := range batch {
		successors[i] = s.successorOf(old)
	}
	come := func(node *scheduler.Node) {
		journal.Append(s.journal, &s.upgraded, node)
		s.join(node)
	}
	for _, node := range successors[:surge] {
		come(node)
	}
	s.settle()
	emptied := s.drain(batch)
	s.loseNodes(emptied, scheduler.Absent)
	for i := surge; i < len(batch); i++ {
		if batch[i].State() == scheduler.Absent {
			come(successors[i])
		}
	}
	s.settle()
	return len(emptied) == len(batch)
}

// successorOf gives a like node that is yet to come. It outlives a what-if, as spares do.
func (s *Simulation) successorOf(old *scheduler.Node) *scheduler.Node {
	if known := s.successors[old]; known != nil && !slices.Contains(s.upgraded, known) {
		return known
	}
	name := old.Name + "-new"
	for s.Scheduler.Node(name) != nil {
		name += "-new"
	}
	fresh := old.Fresh(name)
	fresh.Daemons = slices.Clone(fresh.Daemons)
	for _, pod := range s.PodsOn(old) {
		if pod.Existing != nil && pod.Owner.Controller == cluster.DaemonSet {
			fresh.Daemons = append(fresh.Daemons, pod.Existing)
		}
	}
	s.successors[old] = s.Scheduler.Spare(fresh, old.Node)
	return s.successors[old]
}

// Upgraded lists the nodes that upgrades have added.
func (s *Simulation) Upgraded() []*scheduler.Node { return s.upgraded }

// Upgrades reports whether an upgrade has been played.
func (s *Simulation) Upgrades() bool { return s.upgrades }

// Retire drains a node and deletes it, with no preemption. It returns a workload
// that this leaves with fewer pods or whose eviction is refused, or nil.
func (s *Simulation) Retire(node *scheduler.Node) *WorkloadState {
	journal.Set(s.journal, &s.noPreemption, true)
	defer journal.Set(s.journal, &s.noPreemption, false)
	pods := slices.DeleteFunc(s.PodsOn(node), (*Pod).OfNode)
	running := map[*WorkloadState]int{}
	for _, pod := range pods {
		running[pod.Owner] = pod.Owner.Running()
	}
	s.loseNodes(s.drain([]*scheduler.Node{node}), scheduler.Absent)
	for _, pod := range pods {
		if pod.Owner.Running() < running[pod.Owner] || !pod.deleted {
			return pod.Owner
		}
	}
	return nil
}
