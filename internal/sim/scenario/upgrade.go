package scenario

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// nodeUpgrades is the state of the upgrades of pools.
type nodeUpgrades struct {
	started bool
	// replacements holds the node that takes another's place. They outlive a
	// what-if, since the scheduler cannot forget a node.
	replacements map[*scheduler.Node]*scheduler.Node
	// added are the replacements that have joined.
	added []*scheduler.Node
}

// UpgradeReplacements lists the nodes that upgrades have added.
func (s *Simulation) UpgradeReplacements() []*scheduler.Node { return s.upgrades.added }

// HasUpgraded reports whether an upgrade has been played.
func (s *Simulation) HasUpgraded() bool { return s.upgrades.started }

// upgrade replaces nodes, which come pool by pool, until a drain cannot finish.
func (s *Simulation) upgrade(nodes []*scheduler.Node) {
	journal.Set(s.journal, &s.upgrades.started, true)
	for len(nodes) > 0 {
		inPool := 1
		for inPool < len(nodes) && nodes[inPool].Pool == nodes[0].Pool {
			inPool++
		}
		if !s.upgradePool(nodes[:inPool]) {
			return
		}
		nodes = nodes[inPool:]
	}
}

// upgradePool replaces as many nodes at once as their pool says, and reports whether it finished.
func (s *Simulation) upgradePool(nodes []*scheduler.Node) bool {
	limits := nodes[0].Pool.Upgrade
	slices.SortFunc(nodes, func(a, b *scheduler.Node) int { return strings.Compare(a.Name, b.Name) })
	for batch := range slices.Chunk(nodes, max(limits.MaxSurge+limits.MaxUnavailable, 1)) {
		if !s.replaceNodes(batch, min(limits.MaxSurge, len(batch))) {
			return false
		}
	}
	return true
}

// replaceNodes adds the surge nodes before the drains, and the other replacements after.
func (s *Simulation) replaceNodes(batch []*scheduler.Node, surge int) bool {
	replacements := make([]*scheduler.Node, len(batch))
	for i, old := range batch {
		replacements[i] = s.replacementFor(old)
	}
	add := func(node *scheduler.Node) {
		journal.Append(s.journal, &s.upgrades.added, node)
		s.join(node)
	}
	for _, node := range replacements[:surge] {
		add(node)
	}
	s.settle()
	emptied := s.drain(batch)
	s.loseNodes(emptied, scheduler.Absent)
	for i := surge; i < len(batch); i++ {
		if batch[i].State() == scheduler.Absent {
			add(replacements[i])
		}
	}
	s.settle()
	return len(emptied) == len(batch)
}

// replacementFor gives a like node that is yet to join.
func (s *Simulation) replacementFor(old *scheduler.Node) *scheduler.Node {
	known := s.upgrades.replacements[old]
	if known != nil && !slices.Contains(s.upgrades.added, known) {
		return known
	}
	name := old.Name + "-new"
	for s.Scheduler.Node(name) != nil {
		name += "-new"
	}
	fresh := old.Fresh(name)
	fresh.Daemons = slices.Clone(fresh.Daemons)
	for _, pod := range s.podsOn(old) {
		if pod.Existing != nil && pod.Owner.Controller == cluster.DaemonSet {
			fresh.Daemons = append(fresh.Daemons, pod.Existing)
		}
	}
	replacement := s.Scheduler.Spare(fresh, old.Node)
	s.upgrades.replacements[old] = replacement
	return replacement
}
