// Package analysis plays the events, proves the bounds, and returns each fault of a unit
// once, finished: with its causes, its severity and what it assumes. Rules only word them.
package analysis

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/assumption"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scheduler"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Analysis is what goes wrong with one unit. It does not change once Of has returned it.
type Analysis struct {
	Faults []Fault
	// Played counts the scenarios. It is 0 without an inventory.
	Played int
	// Added holds the most nodes that autoscalers add in each kind of scenario,
	// beyond those that applying takes.
	Added map[scenario.Kind][]*cluster.Node
	// Halts are where upgrades stop for a reason that is no fault of the unit.
	Halts []*scenario.EvictionRefusal
	// Change is what differs from the base, if there is one.
	Change outcome.UnitChange

	cluster *cluster.Cluster
	// sim is in its applied state. It is nil without an inventory.
	sim    *scenario.Simulation
	harms  []*harm
	quotas *quotas
	ground *ground
}

// Options say how the events are played. None of them changes the result.
type Options struct {
	// Exhaustive takes no shortcut.
	Exhaustive bool
	// Progress, if set, is told of each scenario that has been played, from any goroutine.
	Progress func(done, total int)

	// onlyErrors leaves out the events of nodes, zones and pools, which take most of the time and prove nothing.
	onlyErrors bool
}

// Of analyses a unit. Without an inventory it finds what fails on any cluster.
func Of(models *assumption.Models, options Options) *Analysis {
	a := analyse(models.Assumed, options)
	a.addAssumptions(models)
	return a
}

// ErrorsOf finds the faults that are certain in one model. Of the others, it may miss some.
func ErrorsOf(model assumption.Model) *Analysis { return analyse(model, Options{onlyErrors: true}) }

func analyse(model assumption.Model, options Options) *Analysis {
	c := model.Cluster
	a := &Analysis{cluster: c}
	if c.HasInventory && len(c.Workloads) > 0 {
		a.sim = scenario.Apply(c, scheduler.Options{Exhaustive: options.Exhaustive})
		a.playEvents(options)
	}
	if c.Live {
		a.Faults = a.liveFaults()
	} else {
		a.Faults = a.manifestFaults()
	}
	if model.OverBase != nil {
		a.addChange(model.OverBase)
		a.Change = a.summarise(model.OverBase)
	}
	for i := range a.Faults {
		a.Faults[i].Proved = a.Faults[i].Severity == finding.Error
	}
	return a
}

// manifestFaults are those of a unit that is applied to the cluster.
func (a *Analysis) manifestFaults() []Fault {
	a.quotas = a.newQuotas()
	a.ground = a.newGround()
	refused := a.quotaFaults()
	pending := a.pendingFaults()
	budgets := a.budgetFaults()
	return slices.Concat(
		refused,
		pending,
		budgets,
		a.rolloutFaults(refused, pending),
		a.drainFaults(budgets),
		a.outageFaults(budgets),
		a.preemptionFaults(),
		a.spreadingFaults(pending),
	)
}

// ShareDomain reports whether pods of two workloads were placed in one domain of a key.
func (a *Analysis) ShareDomain(one, other *cluster.Workload, key string) bool {
	occupied := map[string]bool{}
	for node := range a.sim.StateOf(one).Placement() {
		occupied[node.Labels[key]] = true
	}
	for node := range a.sim.StateOf(other).Placement() {
		if occupied[node.Labels[key]] {
			return true
		}
	}
	return false
}

// CouldUse reports whether one of the inventory's nodes that suit could take a
// pod of the workload, were it not for the pods that can move.
func (a *Analysis) CouldUse(w *cluster.Workload, suits func(*cluster.Node) bool) bool {
	return slices.ContainsFunc(a.sites(a.sim.StateOf(w)), func(s site) bool {
		count, _ := s.holds(w.Pod)
		return !s.Added && count > 0 && suits(s.Node)
	})
}

// Hosts lists the nodes that a workload's pods were placed on, by name. It has none without an inventory.
func (a *Analysis) Hosts(w *cluster.Workload) (nodes []*cluster.Node) {
	if a.sim != nil {
		for node := range a.sim.StateOf(w).Placement() {
			nodes = append(nodes, node.Node)
		}
	}
	slices.SortFunc(nodes, func(a, b *cluster.Node) int { return strings.Compare(a.Name, b.Name) })
	return nodes
}

// Eligible lists the nodes that a workload may use, and those that could be added for it.
func (a *Analysis) Eligible(w *cluster.Workload) (nodes []*cluster.Node) {
	if a.sim == nil || a.sim.StateOf(w).PodInfo() == nil {
		return nil
	}
	eligible := a.sim.Scheduler.View(a.sim.StateOf(w).PodInfo()).Eligibility()
	for _, node := range eligible.Nodes {
		if !node.Added {
			nodes = append(nodes, node.Node)
		}
	}
	return append(nodes, eligible.Templates...)
}
