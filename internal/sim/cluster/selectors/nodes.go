package selectors

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/text"
)

// Satisfies reports whether a node with these labels meets the requirements.
func Satisfies(requirements []corev1.NodeSelectorRequirement, nodeLabels map[string]string) bool {
	term := corev1.NodeSelectorTerm{MatchExpressions: requirements}
	selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}
	node := &corev1.Node{}
	node.Labels = nodeLabels
	matches, err := nodeaffinity.NewLazyErrorNodeSelector(selector).Match(node)
	return matches && err == nil
}

// SatisfyingValues lists values of one label that meet all the requirements on
// it. It tries the usual ones, and then those that the requirements suggest.
func SatisfyingValues(requirements []corev1.NodeSelectorRequirement, usual []string) []string {
	if len(requirements) == 0 {
		return usual
	}
	var suggested []string
	for _, requirement := range requirements {
		suggested = append(suggested, suggestedValues(requirement)...)
	}
	key := requirements[0].Key
	return lists.Filter(lists.Union(usual, suggested), func(value string) bool {
		return Satisfies(requirements, map[string]string{key: value})
	})
}

// suggestedValues are those that a requirement lists, or else the numbers next to its bounds.
func suggestedValues(requirement corev1.NodeSelectorRequirement) []string {
	if requirement.Operator == corev1.NodeSelectorOpIn {
		return requirement.Values
	}
	var values []string
	for _, value := range requirement.Values {
		bound, err := strconv.ParseInt(value, 10, 64)
		if err != nil {
			continue
		}
		if requirement.Operator == corev1.NodeSelectorOpLt {
			values = append(values, strconv.FormatInt(bound-1, 10))
			continue
		}
		// A leading zero makes a second spelling, in case a NotIn bars the first.
		above := strconv.FormatInt(bound+1, 10)
		values = append(values, above, "0"+above)
	}
	return values
}

// In returns the requirement that a node label has one of the values.
func In(key string, values ...string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
}

// IsZoneKey reports whether a node label holds a zone. Storage drivers have such labels of their own.
func IsZoneKey(key string) bool { return strings.HasSuffix(key, "/zone") }

// The deprecated node labels that the API has no constants for.
const (
	BetaOSKey   = "beta.kubernetes.io/os"
	BetaArchKey = "beta.kubernetes.io/arch"
)

// DeprecatedKeys gives the current node label for each old one.
var DeprecatedKeys = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	BetaOSKey:                           corev1.LabelOSStable,
	BetaArchKey:                         corev1.LabelArchStable,
	corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
}

var wellKnownTopologyKeys = []string{corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelTopologyRegion}

// MeantKey returns the well-known key of which another is an old or a misspelt form, or "".
func MeantKey(key string) string {
	if current, isDeprecated := DeprecatedKeys[key]; isDeprecated {
		return current
	}
	if slices.Contains(wellKnownTopologyKeys, key) {
		return ""
	}
	prefix, name, _ := strings.Cut(key, "/")
	for _, known := range wellKnownTopologyKeys {
		if strings.HasSuffix(prefix, "kubernetes.io") && strings.HasSuffix(known, "/"+name) {
			return known
		}
	}
	// A key with another prefix, or none, may well be a team's own, so only a near miss counts.
	const mostTypos = 2
	closest, isNear := text.Closest(key, wellKnownTopologyKeys)
	if isNear && levenshtein.ComputeDistance(strings.ToLower(key), closest) <= mostTypos {
		return closest
	}
	return ""
}
