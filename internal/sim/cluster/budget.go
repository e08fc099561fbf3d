package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Budget is a PodDisruptionBudget.
type Budget struct {
	*manifest.Object
	Provenance Provenance
	// Made is set when an operator makes the budget; the object is then its resource.
	Made *manifest.OperatorBudget
	Spec *policyv1.PodDisruptionBudgetSpec
	// Index is the budget's place in Cluster.Budgets.
	Index int
	// Workloads are those with selected pods, residents included.
	Workloads []*Workload
}

func (c *Cluster) readBudgets(visible []visibleObject, state *manifest.Inventory) {
	c.budgetOf = map[*manifest.Object]*Budget{}
	add := func(budget *Budget) {
		budget.Index, c.Budgets, c.budgetOf[budget.Object] = len(c.Budgets), append(c.Budgets, budget), budget
		c.budgets.add(budget.Ref.Namespace, budget.Spec.Selector, budget)
		c.namesOrdinals = c.namesOrdinals || areOrdinal(SelectorKeys(budget.Spec.Selector))
	}
	made := map[string]bool{}
	owners := map[finding.Object]bool{}
	// A resource that lends to others has the say on the budget that they share.
	for _, lends := range []bool{true, false} {
		for _, object := range c.Objects {
			custom, ok := object.Value.(*manifest.CustomWorkload)
			for i := 0; ok && (custom.Lends != nil) == lends && i < len(custom.Budgets); i++ {
				budget := &custom.Budgets[i]
				if key := object.Ref.Namespace + "/" + budget.Spec.Selector.String(); !made[key] &&
					!object.Undecided(budget.Field) {
					made[key] = true
					add(&Budget{Object: object, Made: budget, Spec: &budget.Spec})
				}
			}
			if ok {
				owners[finding.Object{Kind: object.Ref.Kind, Namespace: object.Ref.Namespace, Name: object.Ref.Name}] = true
			}
		}
	}
	for _, object := range visible {
		declared, ok := object.Value.(*policyv1.PodDisruptionBudget)
		if ok && !slices.ContainsFunc(declared.OwnerReferences, func(o metav1.OwnerReference) bool {
			return owners[finding.Object{Kind: o.Kind, Namespace: object.Ref.Namespace, Name: o.Name}]
		}) && !switchesOver(declared, state) && c.usable(object.Object) {
			add(&Budget{Object: object.Object, Provenance: object.provenance, Spec: &declared.Spec})
		}
	}
}

// switchesOver reports whether a budget is that of a CloudNativePG primary which has a
// replica. The operator moves the role away from a cordoned node, so it blocks nothing.
func switchesOver(budget *policyv1.PodDisruptionBudget, state *manifest.Inventory) bool {
	const name, role = "cnpg.io/cluster", "cnpg.io/instanceRole"
	selected := cmp.Or(budget.Spec.Selector, &metav1.LabelSelector{}).MatchLabels
	return selected[name] != "" && cmp.Or(selected[role], selected["role"]) == "primary" &&
		slices.ContainsFunc(state.Objects, func(o *manifest.Object) bool {
			pod, ok := o.Value.(*corev1.Pod)
			return ok && o.Ref.Namespace == budget.Namespace && pod.Labels[name] == selected[name] &&
				cmp.Or(pod.Labels[role], pod.Labels["role"]) == "replica"
		})
}

// Title names the budget in a message.
func (b *Budget) Title() string {
	if b.Made != nil {
		return "the operator's budget for " + b.Ref.String()
	}
	return b.Ref.String()
}

func (c *Cluster) linkBudgets() {
	for _, w := range slices.Concat(c.Workloads, c.removed(), c.ExistingWorkloads) {
		pods := c.PodsOf(w)
		if w.Before != nil {
			pods = append(pods, c.PodsOf(w.Before)...)
			defer func() { w.Before.Budgets = w.Budgets }()
		}
		for _, pod := range pods {
			for _, budget := range c.BudgetsOf(pod) {
				if !slices.Contains(w.Budgets, budget) {
					w.Budgets = append(w.Budgets, budget)
					budget.Workloads = append(budget.Workloads, w)
				}
			}
		}
	}
}

// BudgetsOf lists the budgets that select a pod.
func (c *Cluster) BudgetsOf(pod *Pod) (budgets []*Budget) {
	if pod.neighbours == nil {
		return c.budgets.matching(pod.Namespace, pod.Labels)
	}
	for _, object := range pod.neighbours.budgets {
		budgets = append(budgets, c.budgetOf[object])
	}
	return budgets
}

// Covered counts how many of a workload's replicas a budget selects.
func (c *Cluster) Covered(b *Budget, w *Workload, replicas int) int {
	selects := func(pod *Pod) bool { return slices.Contains(c.BudgetsOf(pod), b) }
	covered := 0
	switch {
	case w.KnownByPods():
		for _, resident := range w.ExistingPods {
			if selects(resident.Pod) {
				covered++
			}
		}
	case c.Numbered(w) && replicas <= mostOrdinalsTold:
		for i := range replicas {
			if selects(c.OrdinalPod(w, w.Pod, i)) {
				covered++
			}
		}
	default:
		covered = replicas
	}
	return covered
}

// SelectsAll reports whether the selector is empty.
func (b *Budget) SelectsAll() bool {
	return b.Spec.Selector != nil && len(b.Spec.Selector.MatchLabels)+len(b.Spec.Selector.MatchExpressions) == 0
}

// Spares reports whether preemption heeds the budget for a pod that it covers.
func (b *Budget) Spares(pod *Pod) bool {
	return pod.version >= emptySelectorsSince || len(pod.Labels) > 0 && !b.SelectsAll()
}

// LetsUnreadyGo reports whether a pod that is not Ready can always be evicted.
func (b *Budget) LetsUnreadyGo() bool {
	return b.Spec.UnhealthyPodEvictionPolicy != nil && *b.Spec.UnhealthyPodEvictionPolicy == policyv1.AlwaysAllow
}

// NeedsScale reports whether the budget is worked out from its owners' replicas.
func (b *Budget) NeedsScale() bool {
	return b.Spec.MaxUnavailable != nil || b.Spec.MinAvailable != nil && b.Spec.MinAvailable.Type == intstr.String
}

// Bound returns the budget's field and its setting as it is written.
func (b *Budget) Bound() (field source.Field, setting string) {
	field = source.Field{"spec"}
	setting = "neither minAvailable nor maxUnavailable"
	if b.Spec.MaxUnavailable != nil {
		field, setting = field.Key("maxUnavailable"), "maxUnavailable: "+b.Spec.MaxUnavailable.String()
	} else if b.Spec.MinAvailable != nil {
		field, setting = field.Key("minAvailable"), "minAvailable: "+b.Spec.MinAvailable.String()
	}
	if b.Made != nil {
		field = b.Made.Field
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

// Desired is how many healthy pods the budget asks for.
func (b *Budget) Desired(census BudgetCounts) int {
	switch {
	case b.Spec.MaxUnavailable != nil:
		return max(census.Scale-scaled(b.Spec.MaxUnavailable, census.Scale, true), 0)
	case b.Spec.MinAvailable != nil:
		return scaled(b.Spec.MinAvailable, census.Scale, true)
	}
	return 0
}

// Allowed is the budget's disruptionsAllowed.
func (b *Budget) Allowed(census BudgetCounts) int {
	expected := 0
	switch {
	case b.NeedsScale() && !census.Unscalable:
		expected = census.Scale
	case !b.NeedsScale() && b.Spec.MinAvailable != nil:
		expected = census.Pods
	}
	if expected == 0 {
		return 0
	}
	return max(census.Healthy-b.Desired(census), 0)
}

// Count adds pods of one owner, which wants the given replicas.
func (c *BudgetCounts) Count(controller Controller, replicas, pods, healthy int) {
	c.Pods += pods
	c.Healthy += healthy
	switch {
	case pods == 0 || controller == BarePod:
	case controller.Scales():
		c.Scale += replicas
	default:
		c.Unscalable = true
	}
}
