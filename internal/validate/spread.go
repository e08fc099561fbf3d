package validate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

// spreadKeysMergedSince is the release from which a constraint's
// matchLabelKeys go into its selector when a Pod is created.
const spreadKeysMergedSince kube.Version = 34

func (c *checker) spread(
	field source.Field,
	constraints []corev1.TopologySpreadConstraint,
	podLabels map[string]string,
) {
	seen := map[[2]string]bool{}
	for i, constraint := range constraints {
		at := field.Index(i)
		key := at.Key("topologyKey")
		action := at.Key("whenUnsatisfiable")
		atLeast(c, at.Key("maxSkew"), &constraint.MaxSkew, 1)
		if constraint.TopologyKey == "" {
			c.missing(key, topologyKeyRemedy)
		}
		pair := [2]string{constraint.TopologyKey, string(constraint.WhenUnsatisfiable)}
		if oneOf(c, action, constraint.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway) && seen[pair] {
			c.refuse(
				key,
				fmt.Sprintf("is %s with %s, as in an earlier constraint", source.Quote(pair[0]), pair[1]),
				"join the two constraints into one",
			)
		}
		seen[pair] = true

		atLeast(c, at.Key("minDomains"), constraint.MinDomains, 1)
		if constraint.MinDomains != nil && constraint.WhenUnsatisfiable == corev1.ScheduleAnyway {
			c.refuse(
				at.Key("minDomains"),
				"is set, which needs whenUnsatisfiable: DoNotSchedule",
				"remove minDomains, or use DoNotSchedule",
			)
		}
		nilOr(
			c,
			at.Key("nodeAffinityPolicy"),
			constraint.NodeAffinityPolicy,
			corev1.NodeInclusionPolicyHonor,
			corev1.NodeInclusionPolicyIgnore,
		)
		nilOr(
			c,
			at.Key("nodeTaintsPolicy"),
			constraint.NodeTaintsPolicy,
			corev1.NodeInclusionPolicyHonor,
			corev1.NodeInclusionPolicyIgnore,
		)
		c.labelSelector(at.Key("labelSelector"), constraint.LabelSelector)
		c.spreadKeys(at.Key("matchLabelKeys"), constraint, podLabels)
	}
}

func (c *checker) spreadKeys(
	field source.Field,
	constraint corev1.TopologySpreadConstraint,
	podLabels map[string]string,
) {
	keys := constraint.MatchLabelKeys
	selector := constraint.LabelSelector
	if len(keys) == 0 || !c.labelKeys(field, keys, selector) {
		return
	}
	if c.release.Version >= spreadKeysMergedSince {
		c.mergedKeys(field, keys, selector, podLabels)
		return
	}
	for i, key := range keys {
		if selectorUses(selector, key) > 0 && !c.isDumped() {
			c.keyInSelector(field.Index(i), key)
		}
	}
}
