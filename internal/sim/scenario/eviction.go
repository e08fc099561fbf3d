package scenario

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

// EvictionRefusal is why the eviction API refuses a pod.
type EvictionRefusal struct {
	// Budgets has more than one entry when their overlap is the cause.
	Budgets []*cluster.Budget
	// Counts are those of the first budget, when the drain gave up.
	Counts cluster.BudgetCounts
	// Node is where the drain stopped.
	Node     *cluster.Node
	Workload *cluster.Workload
	// Pod is the name of the pod, if that is known.
	Pod     string
	Unready bool
}

// String says in a clause why the eviction is refused.
func (r *EvictionRefusal) String() string {
	budget := r.Budgets[0]
	_, bound := budget.Setting()
	switch {
	case len(r.Budgets) > 1:
		return fmt.Sprintf("both %s and %s select the pod", budget.Title(), r.Budgets[1].Title())
	case budget.NeedsScale() && r.Counts.Unscalable:
		return fmt.Sprintf("%s has %s, but selects pods whose owner has no replica count", budget.Title(), bound)
	}
	expected := max(r.Counts.Pods, r.Counts.Scale)
	healthy := r.Counts.Healthy
	health := fmt.Sprintf(
		"%d of its %s %s healthy",
		healthy,
		text.Count(expected, "pod"),
		text.Plural(healthy, "is", "are"),
	)
	return fmt.Sprintf("%s has %s, and %s", budget.Title(), bound, health)
}

// Evict asks the eviction API for a pod, and reports whether it is gone.
func (s *Simulation) Evict(pod *Pod) bool {
	if !pod.deleted && s.evictionRefusal(pod) != nil {
		return false
	}
	s.lose(pod)
	s.settle()
	return true
}

// evictionRefusal returns nil if a running pod may be evicted.
func (s *Simulation) evictionRefusal(pod *Pod) *EvictionRefusal {
	// The API asks no budget about a pod in the phase Pending.
	isStarting := pod.listing != nil && pod.listing.Starting
	if len(pod.Budgets) == 0 || isStarting {
		return nil
	}
	budget := pod.Budgets[0]
	// The API refuses any pod that several budgets select.
	isOnlyBudget := len(pod.Budgets) == 1
	if isOnlyBudget && s.allowances.Of(budget.Index) > 0 {
		return nil
	}
	counts := s.BudgetCounts(budget)
	if isOnlyBudget && !pod.isHealthy() && letsUnreadyPodGo(budget, counts) {
		return nil
	}
	return &EvictionRefusal{Budgets: pod.Budgets, Counts: counts}
}

// letsUnreadyPodGo applies unhealthyPodEvictionPolicy, whose default is IfHealthyBudget.
func letsUnreadyPodGo(budget *cluster.Budget, counts cluster.BudgetCounts) bool {
	desired := budget.Desired(counts)
	isHealthy := desired > 0 && counts.Healthy >= desired
	return isHealthy || budget.AlwaysAllowsUnready()
}

// BudgetCounts counts the pods under a budget.
func (s *Simulation) BudgetCounts(budget *cluster.Budget) cluster.BudgetCounts {
	var counts cluster.BudgetCounts
	for _, w := range budget.Workloads {
		if state := s.states[w]; state != nil {
			selected := state.underBudget[slices.Index(w.Budgets, budget)]
			counts.Count(w.Controller, state.replicas, selected.pods, selected.healthy)
		}
	}
	return counts
}

func (s *Simulation) disruptionsAllowed(budgetIndex int) int {
	budget := s.Cluster.Budgets[budgetIndex]
	return budget.Allowed(s.BudgetCounts(budget))
}
