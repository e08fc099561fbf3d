package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// readBudgets adds the budgets that the unit's operators will make, and then those that are declared.
func (b *builder) readBudgets() {
	b.index.budgetsByObject = map[*manifest.Object]*Budget{}
	b.addOperatorBudgets()

	isCustomResource := map[finding.Object]bool{}
	for object := range b.customResources() {
		isCustomResource[withoutGroup(object.Ref)] = true
	}
	for object, declared := range visibleOfType[*policyv1.PodDisruptionBudget](b) {
		// A dump has the budget that the operator made earlier, which the one that it will make replaces.
		isReplaced := slices.ContainsFunc(declared.OwnerReferences, func(owner metav1.OwnerReference) bool {
			return isCustomResource[refTo(owner.Kind, object.Ref.Namespace, owner.Name)]
		})
		if isReplaced || b.switchesOver(declared) {
			continue
		}
		if b.checkUsable(object.Object) {
			b.addBudget(&Budget{Object: object.Object, Provenance: object.Provenance, Spec: &declared.Spec})
		}
	}
}

// addOperatorBudgets adds the first budget for each selector.
func (b *builder) addOperatorBudgets() {
	seen := map[string]bool{}
	for object, custom := range b.customResources() {
		for i := range custom.Budgets {
			made := &custom.Budgets[i]
			key := object.Ref.Namespace + "/" + made.Spec.Selector.String()
			if seen[key] || object.Undecided(made.Field) {
				continue
			}
			seen[key] = true
			b.addBudget(&Budget{Object: object, Provenance: provenance.InUnit, OfOperator: made, Spec: &made.Spec})
		}
	}
}

func (b *builder) addBudget(budget *Budget) {
	budget.Index = len(b.Budgets)
	b.Budgets = append(b.Budgets, budget)
	b.index.budgetsByObject[budget.Object] = budget
	b.index.budgets.Add(budget.Ref.Namespace, budget.Spec.Selector, budget)
	b.index.namesOrdinals = b.index.namesOrdinals || podspec.HasOrdinalKey(selectors.Keys(budget.Spec.Selector))
}

// switchesOver reports whether a budget is that of a CloudNativePG primary which has a
// replica. The operator moves the role away from a cordoned node, so the budget blocks nothing.
func (b *builder) switchesOver(budget *policyv1.PodDisruptionBudget) bool {
	if budget.Spec.Selector == nil {
		return false
	}
	primary := postgresInstanceOf(budget.Spec.Selector.MatchLabels)
	if primary.database == "" || primary.role != "primary" {
		return false
	}
	replica := postgresInstance{database: primary.database, role: "replica"}
	return slices.ContainsFunc(b.inventory.Objects, func(object *manifest.Object) bool {
		pod, ok := object.Value.(*corev1.Pod)
		return ok && object.Ref.Namespace == budget.Namespace && postgresInstanceOf(pod.Labels) == replica
	})
}

// postgresInstance is what CloudNativePG's labels say of a pod.
type postgresInstance struct{ database, role string }

func postgresInstanceOf(podLabels map[string]string) postgresInstance {
	return postgresInstance{
		database: podLabels["cnpg.io/cluster"],
		role:     cmp.Or(podLabels["cnpg.io/instanceRole"], podLabels["role"]),
	}
}

// linkBudgets ties each workload to the budgets that select its pods, or the pods that it has in the base.
func (b *builder) linkBudgets() {
	for _, w := range slices.Concat(b.Workloads, b.removedWorkloads(), b.ExistingWorkloads) {
		b.linkBudgetsOf(w, b.PodsOf(w))
		if w.Before != nil {
			b.linkBudgetsOf(w, b.PodsOf(w.Before))
			w.Before.Budgets = w.Budgets
		}
	}
}

func (b *builder) linkBudgetsOf(w *Workload, pods []*Pod) {
	for _, pod := range pods {
		for _, budget := range b.BudgetsOf(pod) {
			if !slices.Contains(w.Budgets, budget) {
				w.Budgets = append(w.Budgets, budget)
				budget.Workloads = append(budget.Workloads, w)
			}
		}
	}
}
