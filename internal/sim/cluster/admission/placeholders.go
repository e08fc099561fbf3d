package admission

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// A pod with placeholders is admitted with the least that it can ask for. So whatever is too much for a
// node or a quota is too much with any values, and a proof need not look for placeholders.

// specWithLeastRequests keeps a limit from becoming the default of a request that a placeholder may stand for.
func (r *review) specWithLeastRequests() *corev1.PodSpec {
	if !r.Unchecked.Has("resources") {
		return r.Spec
	}

	spec := r.Spec.DeepCopy()
	for container := range podspec.Containers(spec) {
		r.zeroHiddenRequests(&container.Resources)
	}
	if spec.Resources != nil {
		r.zeroHiddenRequests(spec.Resources)
	}
	return spec
}

func (r *review) zeroHiddenRequests(amounts *corev1.ResourceRequirements) {
	zeros := corev1.ResourceList{}
	for name := range amounts.Limits {
		if r.Unchecked.MayHideAmount(name) {
			zeros[name] = resource.Quantity{}
		}
	}
	amounts.Requests = resources.WithDefaults(amounts.Requests, zeros)
}

// withoutHidden leaves out the resources whose request or limit a placeholder may stand for.
func (r *review) withoutHidden(amounts corev1.ResourceList) corev1.ResourceList {
	known := maps.Clone(amounts)
	maps.DeleteFunc(known, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return r.Unchecked.MayHideAmount(name)
	})
	return known
}

// certainCharges leaves out the quotas whose scopes a placeholder may take the pod out of.
func (r *review) certainCharges(charges []quotas.Charge) []quotas.Charge {
	var inDoubt []corev1.ResourceQuotaScope
	if r.Unchecked.Has("resources") {
		inDoubt = append(inDoubt, corev1.ResourceQuotaScopeBestEffort)
	}
	if r.Unchecked.Has("priorityClassName") {
		inDoubt = append(inDoubt, corev1.ResourceQuotaScopePriorityClass)
	}
	if len(inDoubt) == 0 {
		return charges
	}
	return lists.Filter(charges, func(c quotas.Charge) bool { return !slices.ContainsFunc(inDoubt, c.Limit.HasScope) })
}
