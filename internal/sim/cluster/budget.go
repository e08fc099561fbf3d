package cluster

import (
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/source"
)

// Budget is a PodDisruptionBudget.
type Budget struct {
	*manifest.Object
	Provenance provenance.Place
	// OfOperator is set when an operator makes the budget. The object is then its custom resource.
	OfOperator *manifest.OperatorBudget
	Spec       *policyv1.PodDisruptionBudgetSpec
	// Index is the budget's place in Cluster.Budgets.
	Index int
	// Workloads are those with selected pods, the existing ones included.
	Workloads []*Workload
}

// Title names the budget in a message.
func (b *Budget) Title() string {
	if b.OfOperator != nil {
		return "the operator's budget for " + b.Ref.String()
	}
	return b.Ref.String()
}

// SelectsAll reports whether the selector is empty.
func (b *Budget) SelectsAll() bool {
	return b.Spec.Selector != nil && selectors.IsEmpty(b.Spec.Selector)
}

// HeededByPreemption reports whether preemption heeds the budget for a pod that it selects.
func (b *Budget) HeededByPreemption(pod *Pod) bool {
	if pod.version >= podspec.EmptySelectorsSince {
		return true
	}
	return len(pod.Labels) > 0 && !b.SelectsAll()
}

// AlwaysAllowsUnready reports whether a pod that is not Ready can always be evicted.
func (b *Budget) AlwaysAllowsUnready() bool {
	return isSetTo(b.Spec.UnhealthyPodEvictionPolicy, policyv1.AlwaysAllow)
}

// NeedsScale reports whether the budget is worked out from the replicas of its pods' owners.
func (b *Budget) NeedsScale() bool {
	minIsPercentage := b.Spec.MinAvailable != nil && b.Spec.MinAvailable.Type == intstr.String
	return b.Spec.MaxUnavailable != nil || minIsPercentage
}

// Setting returns the budget's field and its setting as it is written.
func (b *Budget) Setting() (field source.Field, setting string) {
	switch {
	case b.Spec.MaxUnavailable != nil:
		field = source.Field{"spec", "maxUnavailable"}
		setting = "maxUnavailable: " + b.Spec.MaxUnavailable.String()
	case b.Spec.MinAvailable != nil:
		field = source.Field{"spec", "minAvailable"}
		setting = "minAvailable: " + b.Spec.MinAvailable.String()
	default:
		field = source.Field{"spec"}
		setting = "neither minAvailable nor maxUnavailable"
	}
	if b.OfOperator != nil {
		field = b.OfOperator.Field
	}
	return field, setting
}

// BudgetCounts counts the pods under a budget.
type BudgetCounts struct {
	Pods, Healthy int
	// Scale sums the replicas of the pods' owners.
	Scale int
	// Unscalable is set when one of the owners has no replica count.
	Unscalable bool
}

// Count adds pods of one owner, which wants the given replicas.
func (c *BudgetCounts) Count(controller Controller, replicas, pods, healthy int) {
	c.Pods += pods
	c.Healthy += healthy
	if pods == 0 || controller == BarePod {
		return
	}
	if controller.Scales() {
		c.Scale += replicas
	} else {
		c.Unscalable = true
	}
}

// Desired is how many healthy pods the budget asks for.
func (b *Budget) Desired(counts BudgetCounts) int {
	switch {
	case b.Spec.MaxUnavailable != nil:
		return max(counts.Scale-scaled(b.Spec.MaxUnavailable, counts.Scale, roundUp), 0)
	case b.Spec.MinAvailable != nil:
		return scaled(b.Spec.MinAvailable, counts.Scale, roundUp)
	}
	return 0
}

// Allowed is the budget's disruptionsAllowed.
func (b *Budget) Allowed(counts BudgetCounts) int {
	if b.expectedPods(counts) == 0 {
		return 0
	}
	return max(counts.Healthy-b.Desired(counts), 0)
}

// NeverAllows reports whether the budget allows no eviction, however many replicas there are.
func (b *Budget) NeverAllows() bool {
	const many = 1_000_000
	return b.Allowed(BudgetCounts{Pods: many, Healthy: many, Scale: many}) == 0
}

// expectedPods is the field of the budget's status. It is 0 where the controller cannot work it out.
func (b *Budget) expectedPods(counts BudgetCounts) int {
	switch {
	case b.NeedsScale() && counts.Unscalable:
		return 0
	case b.NeedsScale():
		return counts.Scale
	case b.Spec.MinAvailable != nil:
		return counts.Pods
	}
	return 0
}

// BudgetsOf lists the budgets that select a pod.
func (c *Cluster) BudgetsOf(pod *Pod) []*Budget {
	if pod.selectedBy == nil {
		return c.index.budgets.Matching(pod.Namespace, pod.Labels)
	}
	var budgets []*Budget
	for _, object := range pod.selectedBy.budgets {
		budgets = append(budgets, c.index.budgetsByObject[object])
	}
	return budgets
}

// Covered counts how many of a workload's replicas a budget selects, given that it selects some.
func (c *Cluster) Covered(budget *Budget, w *Workload, replicas int) int {
	covered := 0
	count := func(pod *Pod) {
		if slices.Contains(c.BudgetsOf(pod), budget) {
			covered++
		}
	}
	switch {
	case w.KnownByPods():
		for _, existing := range w.ExistingPods {
			count(existing.Pod)
		}
	case c.HasSelectedOrdinals(w) && replicas <= mostNumberedPods:
		for i := range replicas {
			count(c.OrdinalPod(w, w.Pod, i))
		}
	default:
		return replicas
	}
	return covered
}
