// Package analysis plays the events, proves the bounds, and returns each fault
// of a unit once, with its causes and its certainty. Rules only word them.
package analysis

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Analysis is what goes wrong with one unit. Nothing that a rule can see of it changes.
type Analysis struct {
	Faults []Fault
	// Counted is how many notes CountsNotes has left out of Faults.
	Counted int
	// Played counts the scenarios; it is 0 without an inventory.
	Played int
	// Added holds the most nodes that autoscalers add in each kind of scenario,
	// beyond those that applying takes.
	Added map[scenario.Kind][]*cluster.Node
	// Halts are where upgrades stop for a reason that is no fault of its own.
	Halts []*scenario.Blockage

	// Change is the model of the unit over its base, or nil.
	Change *cluster.Cluster

	cluster *cluster.Cluster
	// sim is in its applied state. It is nil without an inventory.
	sim   *scenario.Simulation
	harms []*harm
	// abridged is set if events may have been cut short, and completed holds the kinds that have been played again.
	abridged    bool
	completed   map[scenario.Kind]bool
	countsNotes bool
	quotas      *quotas
	ground      *ground
}

// Of analyses a unit. Without an inventory it finds what fails on any cluster.
func Of(c *cluster.Cluster, options scenario.Options) *Analysis { return of(c, options, true) }

// ErrorsOf is Of without the events of nodes and zones, which take most of the
// time and prove nothing.
func ErrorsOf(c *cluster.Cluster) *Analysis { return of(c, scenario.Options{}, false) }

func of(c *cluster.Cluster, options scenario.Options, everyEvent bool) *Analysis {
	a := &Analysis{cluster: c, countsNotes: options.CountsNotes}
	if c.HasInventory && len(c.Workloads) > 0 {
		a.sim = scenario.Apply(c, options)
		a.playEvents(options, everyEvent)
	}
	if c.Live {
		a.Faults = a.liveFaults()
		return a
	}
	a.quotas = a.newQuotas()
	a.ground = a.newGround()
	refused := a.quotaFaults()
	pending := a.pendingFaults()
	budgets := a.budgetFaults()
	a.Faults = slices.Concat(refused, pending, budgets, a.rolloutFaults(refused, pending), a.drainFaults(budgets),
		a.outageFaults(budgets), a.preemptionFaults(), a.spreadingFaults(pending))
	return a
}

// ShareDomain reports whether pods of two workloads were placed in one domain of a key.
func (a *Analysis) ShareDomain(one, other *cluster.Workload, key string) bool {
	occupied := map[string]bool{}
	for node := range a.sim.RunOf(one).Placement() {
		occupied[node.Labels[key]] = true
	}
	for node := range a.sim.RunOf(other).Placement() {
		if occupied[node.Labels[key]] {
			return true
		}
	}
	return false
}

// CouldUse reports whether one of the inventory's nodes that suit could take a
// pod of the workload, were it not for the pods that can move.
func (a *Analysis) CouldUse(w *cluster.Workload, suits func(*cluster.Node) bool) bool {
	return slices.ContainsFunc(a.sites(a.sim.RunOf(w)), func(s site) bool {
		count, _ := s.holds(w.Pod)
		return !s.Added && count > 0 && suits(s.Node)
	})
}

// Hosts lists the nodes that a workload's pods were placed on, by name. It has none without an inventory.
func (a *Analysis) Hosts(w *cluster.Workload) (nodes []*cluster.Node) {
	if a.sim != nil {
		for node := range a.sim.RunOf(w).Placement() {
			nodes = append(nodes, node.Node)
		}
	}
	slices.SortFunc(nodes, func(a, b *cluster.Node) int { return strings.Compare(a.Name, b.Name) })
	return nodes
}

// Eligible lists the nodes that a workload may use, and those that could be added for it.
func (a *Analysis) Eligible(w *cluster.Workload) (nodes []*cluster.Node) {
	if a.sim == nil || a.sim.RunOf(w).PodInfo() == nil {
		return nil
	}
	eligible := a.sim.Scheduler.Eligibility(a.sim.RunOf(w).PodInfo())
	for _, node := range eligible.Nodes {
		if !node.Added {
			nodes = append(nodes, node.Node)
		}
	}
	return append(nodes, eligible.Shapes...)
}
