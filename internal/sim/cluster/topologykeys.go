package cluster

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/text"
)

var wellKnownKeys = []string{corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelTopologyRegion}

// DeprecatedKeys gives the current label for each old one.
var DeprecatedKeys = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	"beta.kubernetes.io/os":             corev1.LabelOSStable,
	"beta.kubernetes.io/arch":           corev1.LabelArchStable,
	corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
}

// MeantKey returns the well-known key that another stands for, or "".
func MeantKey(key string) string {
	if current, deprecated := DeprecatedKeys[key]; deprecated || slices.Contains(wellKnownKeys, key) {
		return current
	}
	prefix, name, _ := strings.Cut(key, "/")
	for _, known := range wellKnownKeys {
		if strings.HasSuffix(prefix, "kubernetes.io") && strings.HasSuffix(known, "/"+name) {
			return known
		}
	}
	// Keys with a provider's own prefix, or none, are a team's business.
	if meant, near := text.Closest(
		key,
		wellKnownKeys,
	); near &&
		levenshtein.ComputeDistance(strings.ToLower(key), meant) <= 2 {
		return meant
	}
	return ""
}
