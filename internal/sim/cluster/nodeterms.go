package cluster

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// RequiredNodeAffinity returns the spec's required node affinity, or nil.
func RequiredNodeAffinity(spec *corev1.PodSpec) *corev1.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// NodeTerms lists the alternatives by which a pod can select a node, each with
// the nodeSelector's demands in front. There is always at least one.
func NodeTerms(spec *corev1.PodSpec) [][]corev1.NodeSelectorRequirement {
	var selected []corev1.NodeSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		selected = append(
			selected,
			corev1.NodeSelectorRequirement{
				Key:      key,
				Operator: corev1.NodeSelectorOpIn,
				Values:   []string{spec.NodeSelector[key]},
			},
		)
	}
	required := RequiredNodeAffinity(spec)
	if required == nil || len(required.NodeSelectorTerms) == 0 {
		return [][]corev1.NodeSelectorRequirement{selected}
	}
	var terms [][]corev1.NodeSelectorRequirement
	for _, term := range required.NodeSelectorTerms {
		terms = append(terms, slices.Concat(selected, term.MatchExpressions))
	}
	return terms
}

// SatisfyingValues lists values of one label that meet all the requirements on
// it. It tries the usual ones, and then those that the requirements suggest.
func SatisfyingValues(requirements []corev1.NodeSelectorRequirement, usual []string) []string {
	if len(requirements) == 0 {
		return usual
	}
	candidates := slices.Clone(usual)
	for _, requirement := range requirements {
		for _, value := range requirement.Values {
			bound, err := strconv.ParseInt(value, 10, 64)
			switch {
			case requirement.Operator == corev1.NodeSelectorOpIn:
				candidates = append(candidates, value)
			case err == nil && requirement.Operator == corev1.NodeSelectorOpLt:
				candidates = append(candidates, strconv.FormatInt(bound-1, 10))
			case err == nil:
				// A leading zero makes a second spelling, in case NotIn bars the first.
				candidates = append(candidates, strconv.FormatInt(bound+1, 10), "0"+strconv.FormatInt(bound+1, 10))
			}
		}
	}
	var values []string
	for _, value := range candidates {
		if !slices.Contains(values, value) && Satisfies(requirements, map[string]string{requirements[0].Key: value}) {
			values = append(values, value)
		}
	}
	return values
}

// Satisfies reports whether a node with these labels meets the requirements.
func Satisfies(requirements []corev1.NodeSelectorRequirement, nodeLabels map[string]string) bool {
	selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: requirements}}}
	node := &corev1.Node{}
	node.Labels = nodeLabels
	matches, err := nodeaffinity.NewLazyErrorNodeSelector(selector).Match(node)
	return matches && err == nil
}
