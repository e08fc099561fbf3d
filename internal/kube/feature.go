package kube

// Release is a version, with the feature gates that are stated for it.
type Release struct {
	Version Version
	Gates   map[string]bool
}

// Feature is something that not every supported release has.
type Feature struct {
	Gate string
	// Known is the first release whose API has it, and Enabled the first in which
	// its gate is on by default.
	Known, Enabled Version
}

// Never is later than every supported release.
const Never = Newest + 1

// The features that bear on what schedlint checks.
var (
	Sidecars                  = Feature{"SidecarContainers", 28, 29}
	PodReplacementPolicy      = Feature{"JobPodReplacementPolicy", 28, 29}
	BackoffLimitPerIndex      = Feature{"JobBackoffLimitPerIndex", 28, 29}
	AffinityLabelKeys         = Feature{"MatchLabelKeysInPodAffinity", 29, 31}
	InPlaceResize             = Feature{"InPlacePodVerticalScaling", 27, 33}
	PodLevelResources         = Feature{"PodLevelResources", 32, 34}
	ResourceClaims            = Feature{"DynamicResourceAllocation", 26, 34}
	AutoscalerTolerance       = Feature{"HPAConfigurableTolerance", 33, 35}
	ScaleToZero               = Feature{"HPAScaleToZero", 16, 37}
	ContainerRestartRules     = Feature{"ContainerRestartRules", 34, 35}
	StatefulSetMaxUnavailable = Feature{"MaxUnavailableStatefulSet", 24, 37}
	StatefulSetRecreate       = Feature{"StatefulSetRecreateStrategy", 37, 38}
	ComparingTolerations      = Feature{"TaintTolerationComparisonOperators", 35, Never}
	// Unreleased fields came after 1.34, and are still off.
	Unreleased = Feature{"", 35, Never}
)

// Has reports whether the feature is on.
func (r Release) Has(f Feature) bool {
	if on, stated := r.Gates[f.Gate]; stated {
		return on && r.Version >= f.Known
	}
	return r.Version >= f.Enabled
}
