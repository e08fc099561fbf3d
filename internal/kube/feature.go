package kube

// Release is a Kubernetes version, with the feature gates that are declared for the cluster.
type Release struct {
	Version Version
	Gates   map[string]bool
}

// Feature is something that not every supported version has.
type Feature struct {
	Gate string
	// Known is the first version whose API has the feature's fields.
	Known Version
	// Enabled is the first version in which its gate is on by default.
	Enabled Version
}

// Never is later than every supported version.
const Never = Newest + 1

// The features that bear on what schedlint checks.
var (
	Sidecars                  = Feature{Gate: "SidecarContainers", Known: 28, Enabled: 29}
	PodReplacementPolicy      = Feature{Gate: "JobPodReplacementPolicy", Known: 28, Enabled: 29}
	BackoffLimitPerIndex      = Feature{Gate: "JobBackoffLimitPerIndex", Known: 28, Enabled: 29}
	AffinityLabelKeys         = Feature{Gate: "MatchLabelKeysInPodAffinity", Known: 29, Enabled: 31}
	InPlaceResize             = Feature{Gate: "InPlacePodVerticalScaling", Known: 27, Enabled: 33}
	PodLevelResources         = Feature{Gate: "PodLevelResources", Known: 32, Enabled: 34}
	ResourceClaims            = Feature{Gate: "DynamicResourceAllocation", Known: 26, Enabled: 34}
	AutoscalerTolerance       = Feature{Gate: "HPAConfigurableTolerance", Known: 33, Enabled: 35}
	ScaleToZero               = Feature{Gate: "HPAScaleToZero", Known: 16, Enabled: 37}
	ContainerRestartRules     = Feature{Gate: "ContainerRestartRules", Known: 34, Enabled: 35}
	StatefulSetMaxUnavailable = Feature{Gate: "MaxUnavailableStatefulSet", Known: 24, Enabled: 37}
	StatefulSetRecreate       = Feature{Gate: "StatefulSetRecreateStrategy", Known: 37, Enabled: 38}
	ComparingTolerations      = Feature{Gate: "TaintTolerationComparisonOperators", Known: 35, Enabled: Never}
	JobSuccessPolicy          = Feature{Gate: "JobSuccessPolicy", Known: 30, Enabled: 31}
	JobManagedBy              = Feature{Gate: "JobManagedBy", Known: 30, Enabled: 32}
	RecoverExpansion          = Feature{Gate: "RecoverVolumeExpansionFailure", Known: 23, Enabled: 32}
	VolumeAttributesClass     = Feature{Gate: "VolumeAttributesClass", Known: 29, Enabled: 34}
	MutableJobResources       = Feature{Gate: "MutablePodResourcesForSuspendedJobs", Known: 35, Enabled: 36}
	MutableVolumeAffinity     = Feature{Gate: "MutablePVNodeAffinity", Known: 35, Enabled: Never}
	DeviceAlternatives        = Feature{Gate: "DRAPrioritizedList", Known: 33, Enabled: 34}
	DeviceAdminAccess         = Feature{Gate: "DRAAdminAccess", Known: 32, Enabled: 34}
	DeviceTaints              = Feature{Gate: "DRADeviceTaints", Known: 33, Enabled: 36}
	DevicePartitions          = Feature{Gate: "DRAPartitionableDevices", Known: 33, Enabled: 36}
	DeviceSharing             = Feature{Gate: "DRAConsumableCapacity", Known: 34, Enabled: 36}
	DeviceBindingConditions   = Feature{Gate: "DRADeviceBindingConditions", Known: 34, Enabled: 36}
	DevicesAsResources        = Feature{Gate: "DRAExtendedResource", Known: 34, Enabled: 36}
	DeviceFractions           = Feature{Gate: "DRAFractionalCapacityRange", Known: 37, Enabled: 37}
	// DeviceScoring prefers the nodes that have an earlier choice of firstAvailable.
	DeviceScoring = Feature{Known: 35, Enabled: 35}
	// MutableRevisionHistory lets a StatefulSet's revisionHistoryLimit change.
	MutableRevisionHistory = Feature{Known: 33, Enabled: 33}
	// Unreleased covers the fields that came after 1.34, and that no supported version has on by default.
	Unreleased = Feature{Known: 35, Enabled: Never}
)

// Has reports whether the feature is on.
func (r Release) Has(f Feature) bool {
	if isOn, isDeclared := r.Gates[f.Gate]; isDeclared {
		return isOn && r.Version >= f.Known
	}
	return r.Version >= f.Enabled
}
