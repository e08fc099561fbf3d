package validate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// feature is a field that not every supported release has.
type feature struct {
	// known is the first release whose API has the field. An earlier one
	// refuses it as unknown.
	known kube.Version
	// enabled is the first release that keeps the field by default. Between
	// the two it is dropped.
	enabled kube.Version
}

// never is later than every supported release.
const never = kube.Newest + 1

var (
	sidecars                  = feature{28, 29}
	podReplacementPolicy      = feature{28, 29}
	backoffLimitPerIndex      = feature{28, 29}
	affinityLabelKeys         = feature{29, 31}
	inPlaceResize             = feature{27, 33}
	podLevelResources         = feature{32, 34}
	resourceClaims            = feature{26, 34}
	autoscalerTolerance       = feature{33, 35}
	containerRestartRules     = feature{34, 35}
	statefulSetMaxUnavailable = feature{24, 37}
	// unreleased fields came after 1.34, and are still off.
	unreleased = feature{35, never}
)

// has reports whether the release keeps a field that is set, and records the
// fault if it does not.
func (c *checker) has(field source.Field, f feature) bool {
	if c.version >= f.enabled {
		return true
	}
	fault := manifest.Fault{Kind: manifest.TooNew, Field: field, Tolerated: c.version >= f.known, Remedy: "remove it"}
	if fault.Tolerated {
		fault.Message = fmt.Sprintf("%s is dropped by Kubernetes %s, unless its feature gate is on", field, c.version)
	} else {
		fault.Message = fmt.Sprintf("%s is not a field in Kubernetes %s", field, c.version)
	}
	if f.enabled != never {
		fault.Message += fmt.Sprintf("; it works from %s on", f.enabled)
		fault.Remedy += ", or set --kube-version if the cluster is newer"
	}
	c.add(fault)
	return false
}

// valueTooNew refuses a value that only a later release, or a feature gate,
// allows.
func (c *checker) valueTooNew(field source.Field, value string, since kube.Version, remedy string) {
	message := fmt.Sprintf("%s is %s, which Kubernetes %s refuses", field, source.Clip(value), c.version)
	if since == never {
		message += "; no release up to " + kube.Newest.String() + " allows it by default"
	} else {
		message += "; releases from " + since.String() + " on may allow it"
	}
	c.add(manifest.Fault{Kind: manifest.TooNew, Field: field, Message: message, Remedy: remedy})
}

func (c *checker) newPodFields(field source.Field, spec *corev1.PodSpec) {
	if spec.SchedulingGroup != nil {
		c.has(field.Key("schedulingGroup"), unreleased)
	}
	if len(spec.EvictionResponders) > 0 {
		c.has(field.Key("evictionResponders"), unreleased)
	}
}

// WithoutDropped returns spec without the fields that the release drops. It
// never changes spec, and returns spec itself when nothing is dropped.
func WithoutDropped(spec *corev1.PodSpec, version kube.Version) *corev1.PodSpec {
	result := spec
	own := func() *corev1.PodSpec {
		if result == spec {
			result = spec.DeepCopy()
		}
		return result
	}
	if spec.SchedulingGroup != nil {
		own().SchedulingGroup = nil
	}
	if spec.Resources != nil && version < podLevelResources.enabled {
		own().Resources = nil
	}
	if len(spec.ResourceClaims) > 0 && version < resourceClaims.enabled {
		own().ResourceClaims = nil
	}
	for i := range spec.InitContainers {
		if spec.InitContainers[i].RestartPolicy != nil && version < sidecars.enabled {
			own().InitContainers[i].RestartPolicy = nil
		}
	}
	hasKeys := func(term *corev1.PodAffinityTerm) bool {
		return len(term.MatchLabelKeys)+len(term.MismatchLabelKeys) > 0
	}
	if version < affinityLabelKeys.enabled && slices.ContainsFunc(podTerms(spec), hasKeys) {
		for _, term := range podTerms(own()) {
			term.MatchLabelKeys, term.MismatchLabelKeys = nil, nil
		}
	}
	return result
}

func podTerms(spec *corev1.PodSpec) []*corev1.PodAffinityTerm {
	if spec.Affinity == nil {
		return nil
	}
	var terms []*corev1.PodAffinityTerm
	for _, affinity := range []*corev1.PodAffinity{spec.Affinity.PodAffinity, (*corev1.PodAffinity)(spec.Affinity.PodAntiAffinity)} {
		if affinity == nil {
			continue
		}
		for i := range affinity.RequiredDuringSchedulingIgnoredDuringExecution {
			terms = append(terms, &affinity.RequiredDuringSchedulingIgnoredDuringExecution[i])
		}
		for i := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
			terms = append(terms, &affinity.PreferredDuringSchedulingIgnoredDuringExecution[i].PodAffinityTerm)
		}
	}
	return terms
}
