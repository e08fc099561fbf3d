// Package analysis finds the faults of a unit and returns each once, finished: with its causes, its
// severity and what it assumes. Rules only word them.
//
// A simulation shows what can happen, which is worth a warning or a note. A fault is certain, and an error,
// only if a proof shows that it happens in any order of arrival and with any of the scheduler's tie-breaks.
// There are three steps:
//
//  1. Play the events. play.go plays every rollout, drain and outage on the applied unit, play_observer.go
//     records what each does to each workload, and play_early_exit.go cuts short those that can do no more.
//     The files that start with diagnose find out why a pod is Pending.
//  2. Prove bounds. Each file that starts with faults_ turns the observations of one kind into faults, and
//     adds those that the manifests show by themselves. The files that start with proof_ tell them what is
//     certain. Read proof_fixed_pods.go first, then proof_bound.go and faults_pending.go.
//  3. Weigh the assumptions. assumptions.go lowers an error to a warning if it needs an assumption to hold.
//
// For a dump of a running cluster, the files that start with live take the place of the proofs, and try out
// remedies. Those that start with change compare a unit with its base. The results are defined in fault.go
// and cause.go, and queries.go answers the rules' questions about placement.
package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/assumption"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Analysis is what goes wrong with one unit. It does not change once Of has returned it.
type Analysis struct {
	Faults []Fault
	// ScenarioCount counts the scenarios. It is 0 without an inventory.
	ScenarioCount int
	// AddedNodes holds the most nodes that autoscalers add in each kind of scenario,
	// beyond those that they add when the unit is applied.
	AddedNodes map[scenario.Kind][]*cluster.Node
	// BlockedUpgrades are the refused evictions that stop an upgrade, of pods that are not the unit's or have a fault already.
	BlockedUpgrades []*scenario.EvictionRefusal
	// Change is what differs from the base, if there is one.
	Change outcome.UnitChange

	cluster *cluster.Cluster
	// overBase is the model of the change, or nil.
	overBase *cluster.Cluster
	// sim is the cluster just after the unit is applied. It is nil without an inventory.
	sim *scenario.Simulation
	// observations are in the order of the events, and then of the workloads' arrival.
	observations []*observation
	// quotas and fixed are what the proofs rest on. Both are nil for a running cluster.
	quotas *quotaUsage
	fixed  *fixedPods
}

// Options say how the events are played. None of them changes the result.
type Options struct {
	// Exhaustive takes no shortcut.
	Exhaustive bool
	// Progress, if set, is called after each scenario, from any goroutine.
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
	a := &Analysis{cluster: c, overBase: model.OverBase}
	if c.HasInventory && len(c.Workloads) > 0 {
		a.sim = a.newSimulation(options)
		a.playEvents(options)
	}
	if c.Live {
		a.Faults = a.liveFaults()
	} else {
		a.Faults = a.manifestFaults()
	}
	if model.OverBase != nil {
		a.addChangeFaults(model.OverBase)
		if !options.onlyErrors {
			a.markChanceFaults()
		}
		a.Change = a.summarizeChange(model.OverBase)
	}
	for i := range a.Faults {
		a.Faults[i].Proved = a.Faults[i].Severity == finding.Error
	}
	return a
}

// manifestFaults finds the faults of a unit that is applied to the cluster. Later kinds of fault
// are given the earlier ones, so that one mistake is not reported twice.
func (a *Analysis) manifestFaults() []Fault {
	a.quotas = a.newQuotaUsage()
	a.fixed = a.findFixedPods()
	a.addLastingUsage()

	refused := a.quotaFaults()
	pending := a.pendingFaults()
	budgets := a.budgetFaults()
	stalled := a.rolloutFaults(refused, pending)
	return slices.Concat(
		refused,
		pending,
		budgets,
		stalled,
		a.refusedSurges(slices.Concat(refused, stalled)),
		a.drainFaults(budgets),
		a.outageFaults(budgets),
		a.preemptionFaults(),
		a.spreadingFaults(pending),
	)
}
