package admission

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// Charges lists what a pod takes from the quotas of its namespace.
func (c *Config) Charges(pod *Admitted) []quotas.Charge {
	className := pod.Spec.PriorityClassName
	if pod.PriorityClass != nil {
		className = pod.PriorityClass.Name
	}
	return c.Quotas.Charges(&quotas.Pod{
		Namespace:            pod.Namespace,
		Spec:                 pod.Spec,
		Requests:             &pod.Requests,
		PriorityClassName:    className,
		IgnoresRequiredTerms: pod.Skips("InterPodAffinity"),
	})
}

// applyQuotas refuses a pod that leaves out what a CPU or memory quota counts.
// Whether the quota has room for it is left to the simulation.
func (r *review) applyQuotas() {
	r.Pod.Charges = r.certainCharges(r.config.Charges(&r.Pod))
	if hasPodLevelResources(r.Pod.Spec) {
		return
	}
	for _, charge := range r.Pod.Charges {
		if name := charge.Limit.Resource; !resources.IsCPUOrMemory(name) || r.Unchecked.MayHideAmount(name) {
			continue
		}
		for container := range podspec.Containers(r.Pod.Spec) {
			r.requireCounted(container, charge.Limit)
		}
	}
}

func hasPodLevelResources(spec *corev1.PodSpec) bool {
	return spec.Resources != nil && len(spec.Resources.Requests)+len(spec.Resources.Limits) > 0
}

func (r *review) requireCounted(container podspec.Container, limit *quotas.Limit) {
	key := "requests"
	quantities := container.Resources.Requests
	if limit.CountsLimits {
		key = "limits"
		quantities = container.Resources.Limits
	}
	if _, isSet := quantities[limit.Resource]; isSet {
		return
	}
	const remedy = "set resources.%s.%s on every container, init containers included, " +
		"or give the namespace a LimitRange with defaults"
	r.refuse(Refusal{
		Cause:    Policy,
		Field:    r.resourcesField(container).Key(key),
		By:       limit.Object,
		ByField:  limit.Field(),
		Doubtful: r.config.Incomplete,
		Reason:   fmt.Sprintf("%s requires %s, which %s does not set", limit.Object.Ref, limit.Name, container.Title()),
		Remedy:   fmt.Sprintf(remedy, key, limit.Resource),
	})
}
