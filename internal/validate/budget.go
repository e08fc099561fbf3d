package validate

import (
	policyv1 "k8s.io/api/policy/v1"

	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) budget(field source.Field, spec *policyv1.PodDisruptionBudgetSpec) {
	c.share(field.Key("minAvailable"), spec.MinAvailable)
	c.share(field.Key("maxUnavailable"), spec.MaxUnavailable)
	if spec.MinAvailable != nil && spec.MaxUnavailable != nil {
		c.refuse(
			field.Key("maxUnavailable"),
			"is set beside minAvailable, but a budget takes only one of them",
			"remove one; maxUnavailable keeps working as replicas change",
		)
	}
	c.labelSelector(field.Key("selector"), spec.Selector)
	nilOr(
		c,
		field.Key("unhealthyPodEvictionPolicy"),
		spec.UnhealthyPodEvictionPolicy,
		policyv1.IfHealthyBudget,
		policyv1.AlwaysAllow,
	)
}
