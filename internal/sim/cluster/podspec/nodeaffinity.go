package podspec

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// RequiredNodeAffinity returns the spec's required node affinity, or nil.
func RequiredNodeAffinity(spec *corev1.PodSpec) *corev1.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// NodeTerms lists the alternatives by which a pod can select a node, each with
// the requirements of its nodeSelector in front. There is always at least one.
func NodeTerms(spec *corev1.PodSpec) [][]corev1.NodeSelectorRequirement {
	var ofNodeSelector []corev1.NodeSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		ofNodeSelector = append(ofNodeSelector, selectors.In(key, spec.NodeSelector[key]))
	}
	required := RequiredNodeAffinity(spec)
	if required == nil || len(required.NodeSelectorTerms) == 0 {
		return [][]corev1.NodeSelectorRequirement{ofNodeSelector}
	}
	var terms [][]corev1.NodeSelectorRequirement
	for _, term := range required.NodeSelectorTerms {
		terms = append(terms, slices.Concat(ofNodeSelector, term.MatchExpressions))
	}
	return terms
}
