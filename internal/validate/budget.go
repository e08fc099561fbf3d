package validate

import (
	policyv1 "k8s.io/api/policy/v1"

	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) budget(field source.Field, spec *policyv1.PodDisruptionBudgetSpec) {
	c.intOrPercentTo100(field.Key("minAvailable"), spec.MinAvailable)
	c.intOrPercentTo100(field.Key("maxUnavailable"), spec.MaxUnavailable)
	if spec.MinAvailable != nil && spec.MaxUnavailable != nil {
		const problem = "is set beside minAvailable, but a budget takes only one of them"
		c.refuse(field.Key("maxUnavailable"), problem, "remove one; maxUnavailable keeps working as replicas change")
	}
	c.labelSelector(field.Key("selector"), spec.Selector)
	nilOr(c, field.Key("unhealthyPodEvictionPolicy"), spec.UnhealthyPodEvictionPolicy, "IfHealthyBudget", "AlwaysAllow")
}
