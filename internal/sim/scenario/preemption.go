package scenario

import (
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// PreemptedPod is one preempted pod.
type PreemptedPod struct {
	Pod  *Pod
	By   *WorkloadState
	Node *scheduler.Node
	// ViolatedBudgets lists the budgets that the loss took below their minimum.
	ViolatedBudgets []*cluster.Budget
}

// preemptFor deletes the pods that are in a pod's way, and returns their node, or nil.
func (s *Simulation) preemptFor(pod *Pod) *scheduler.Node {
	preemption := s.Scheduler.Preempt(&pod.Pod, s.allowances)
	if preemption == nil {
		return nil
	}
	for _, chosen := range preemption.Victims {
		victim := s.PodOf(chosen)
		loss := PreemptedPod{
			Pod:             victim,
			By:              pod.Owner,
			Node:            preemption.Node,
			ViolatedBudgets: s.budgetsThatNeed(victim),
		}
		journal.Append(s.journal, &victim.Owner.Preempted, loss)
		journal.Append(s.journal, &pod.Owner.Victims, loss)
		s.noteDisrupted(victim)
		s.lose(victim)
		if victim.Owner.Controller == cluster.StatefulSet {
			// It must wait for the victim to exit, and more may be chosen meanwhile.
			s.postponeSync(victim.Owner)
		}
	}
	return preemption.Node
}

// budgetsThatNeed lists the budgets that are below their minimum without a pod.
func (s *Simulation) budgetsThatNeed(pod *Pod) (budgets []*cluster.Budget) {
	if !pod.isHealthy() {
		return nil
	}
	for _, budget := range pod.Budgets {
		counts := s.BudgetCounts(budget)
		if counts.Healthy <= budget.Desired(counts) {
			budgets = append(budgets, budget)
		}
	}
	return budgets
}

// Disrupted lists the existing pods that were preempted or could not be evicted.
func (s *Simulation) Disrupted() []*Pod { return s.disrupted }

func (s *Simulation) noteDisrupted(pod *Pod) {
	if pod.Existing != nil {
		journal.Append(s.journal, &s.disrupted, pod)
	}
}
