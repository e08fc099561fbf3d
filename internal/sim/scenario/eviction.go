package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// EvictionRefusal is why the eviction API refuses a pod.
type EvictionRefusal struct {
	// Budgets has more than one entry when their overlap is the cause.
	Budgets []*cluster.Budget
	// Counts is that of the only budget, when the drain gave up.
	Counts cluster.BudgetCounts
	// Node is where the drain stopped. Pod is the name of the pod, if that is known.
	Node     *cluster.Node
	Workload *cluster.Workload
	Pod      string
	Unready  bool
}

// Counts counts the pods under a budget.
func (s *Simulation) BudgetCounts(budget *cluster.Budget) cluster.BudgetCounts {
	var census cluster.BudgetCounts
	for _, w := range budget.Workloads {
		if run := s.runOf[w]; run != nil {
			covered := run.covered[slices.Index(w.Budgets, budget)]
			census.Count(w.Controller, run.replicas, covered.pods, covered.healthy)
		}
	}
	return census
}

func (s *Simulation) countAllowed(index int) int {
	budget := s.Cluster.Budgets[index]
	return budget.Allowed(s.BudgetCounts(budget))
}

// refusesEviction returns nil if a running pod may be evicted.
func (s *Simulation) refusesEviction(pod *Pod) *EvictionRefusal {
	if len(pod.Budgets) == 0 || len(pod.Budgets) == 1 && s.allowances.Of(pod.Budgets[0].Index) > 0 {
		return nil
	}
	budget := pod.Budgets[0]
	census := s.BudgetCounts(pod.Budgets[0])
	// One that is not Ready takes nothing from a budget that is met.
	if desired := budget.Desired(
		census,
	); !pod.ready && len(pod.Budgets) == 1 &&
		(budget.LetsUnreadyGo() || census.Healthy >= desired && desired > 0) {
		return nil
	}
	return &EvictionRefusal{Budgets: pod.Budgets, Counts: census}
}
