package validate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

// spreadKeysMergedSince is the version from which a constraint's
// matchLabelKeys go into its selector when a Pod is created.
const spreadKeysMergedSince kube.Version = 34

func (c *checker) spread(field source.Field, constraints []corev1.TopologySpreadConstraint, podLabels labels.Set) {
	type identity struct {
		topologyKey string
		action      corev1.UnsatisfiableConstraintAction
	}
	seen := map[identity]bool{}
	for i, constraint := range constraints {
		at := field.Index(i)
		atLeast(c, at.Key("maxSkew"), &constraint.MaxSkew, 1)
		if constraint.TopologyKey == "" {
			c.missing(at.Key("topologyKey"), topologyKeyRemedy)
		}
		id := identity{topologyKey: constraint.TopologyKey, action: constraint.WhenUnsatisfiable}
		if oneOf(c, at.Key("whenUnsatisfiable"), id.action, "DoNotSchedule", "ScheduleAnyway") && seen[id] {
			const format = "is %s with %s, as in an earlier constraint"
			problem := fmt.Sprintf(format, source.Quote(id.topologyKey), id.action)
			c.refuse(at.Key("topologyKey"), problem, "join the two constraints into one")
		}
		seen[id] = true

		c.minDomains(at.Key("minDomains"), constraint)
		nilOr(c, at.Key("nodeAffinityPolicy"), constraint.NodeAffinityPolicy, "Honor", "Ignore")
		nilOr(c, at.Key("nodeTaintsPolicy"), constraint.NodeTaintsPolicy, "Honor", "Ignore")
		c.labelSelector(at.Key("labelSelector"), constraint.LabelSelector)
		c.spreadKeys(at.Key("matchLabelKeys"), constraint.MatchLabelKeys, constraint.LabelSelector, podLabels)
	}
}

func (c *checker) minDomains(field source.Field, constraint corev1.TopologySpreadConstraint) {
	atLeast(c, field, constraint.MinDomains, 1)
	if constraint.MinDomains != nil && constraint.WhenUnsatisfiable == corev1.ScheduleAnyway {
		const problem = "is set, which needs whenUnsatisfiable: DoNotSchedule"
		c.refuse(field, problem, "remove minDomains, or use DoNotSchedule")
	}
}

func (c *checker) spreadKeys(field source.Field, keys []string, selector *metav1.LabelSelector, podLabels labels.Set) {
	if len(keys) == 0 || !c.labelKeys(field, keys, selector) {
		return
	}
	if c.release.Version >= spreadKeysMergedSince {
		c.mergedKeys(field, keys, selector, podLabels)
		return
	}
	for i, key := range keys {
		if selectorUses(selector, key) > 0 && !c.isDumped() {
			c.refuseKeyInSelector(field.Index(i), key)
		}
	}
}
