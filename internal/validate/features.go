package validate

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// gated checks a field that is set and belongs to a feature, and reports whether the feature is on.
// A version that knows the field drops it while the feature is off, and an older one refuses it.
func (c *checker) gated(field source.Field, feature kube.Feature) bool {
	if c.release.Has(feature) {
		return true
	}
	version := c.release.Version
	isDropped := version >= feature.Known
	message := fmt.Sprintf("%s is not a field in Kubernetes %s", field, version)
	if isDropped {
		message = fmt.Sprintf("%s is dropped by Kubernetes %s, unless its feature gate is on", field, version)
	}
	if c.isEnabledLater(feature) {
		message += fmt.Sprintf("; it is enabled from %s", feature.Enabled)
	}
	c.add(manifest.FieldError{
		Kind:      manifest.TooNew,
		Field:     field,
		Tolerated: isDropped,
		Message:   message,
		Remedy:    "remove it" + c.orDeclare(feature),
	})
	return false
}

// gatedValue refuses a value of a field unless its feature is on.
func (c *checker) gatedValue(field source.Field, value string, feature kube.Feature, remedy string) {
	if c.release.Has(feature) {
		return
	}
	message := fmt.Sprintf("%s is %s, which Kubernetes %s refuses", field, source.Clip(value), c.release.Version)
	switch {
	case feature.Enabled == kube.Never:
		message += "; no version up to " + kube.Newest.String() + " allows it by default"
	case c.isEnabledLater(feature):
		message += "; Kubernetes " + feature.Enabled.String() + " and later may allow it"
	default:
		message += " with its feature gate off"
	}
	remedy += c.orDeclare(feature)
	c.add(manifest.FieldError{Kind: manifest.TooNew, Field: field, Message: message, Remedy: remedy})
}

// isEnabledLater reports whether only a newer supported version has a feature on by default.
func (c *checker) isEnabledLater(feature kube.Feature) bool {
	return feature.Enabled != kube.Never && feature.Enabled > c.release.Version
}

// orDeclare ends a remedy with what to tell schedlint if the cluster does have the feature.
func (c *checker) orDeclare(feature kube.Feature) string {
	var settings []string
	if c.isEnabledLater(feature) {
		settings = append(settings, "--kube-version if the cluster is newer")
	}
	if feature.Gate != "" && feature.Known <= c.release.Version {
		settings = append(settings, "featureGates: {"+feature.Gate+": true} if that gate is on")
	}
	if len(settings) == 0 {
		return ""
	}
	return ", or set " + strings.Join(settings, ", or ")
}

// KeptOf is WithoutDropped for a template.
func KeptOf(template *corev1.PodTemplateSpec, release kube.Release) *corev1.PodTemplateSpec {
	return &corev1.PodTemplateSpec{ObjectMeta: template.ObjectMeta, Spec: *WithoutDropped(&template.Spec, release)}
}

// WithoutDropped returns spec without the fields that the API server drops because their feature
// is off. It never changes spec, and returns spec itself when nothing is dropped.
func WithoutDropped(spec *corev1.PodSpec, release kube.Release) *corev1.PodSpec {
	result := spec
	editable := func() *corev1.PodSpec {
		if result == spec {
			result = spec.DeepCopy()
		}
		return result
	}
	if spec.SchedulingGroup != nil {
		editable().SchedulingGroup = nil
	}
	if spec.Resources != nil && !release.Has(kube.PodLevelResources) {
		editable().Resources = nil
	}
	if len(spec.ResourceClaims) > 0 && !release.Has(kube.ResourceClaims) {
		editable().ResourceClaims = nil
	}
	for i := range spec.InitContainers {
		if spec.InitContainers[i].RestartPolicy != nil && !release.Has(kube.Sidecars) {
			editable().InitContainers[i].RestartPolicy = nil
		}
	}
	if !release.Has(kube.AffinityLabelKeys) && slices.ContainsFunc(podTerms(spec), hasLabelKeys) {
		for _, term := range podTerms(editable()) {
			term.MatchLabelKeys = nil
			term.MismatchLabelKeys = nil
		}
	}
	return result
}

func hasLabelKeys(term *corev1.PodAffinityTerm) bool {
	return len(term.MatchLabelKeys) > 0 || len(term.MismatchLabelKeys) > 0
}

// podTerms points to each term of a pod's affinity and anti-affinity to other pods.
func podTerms(spec *corev1.PodSpec) []*corev1.PodAffinityTerm {
	if spec.Affinity == nil {
		return nil
	}
	var terms []*corev1.PodAffinityTerm
	antiAffinity := (*corev1.PodAffinity)(spec.Affinity.PodAntiAffinity)
	for _, affinity := range []*corev1.PodAffinity{spec.Affinity.PodAffinity, antiAffinity} {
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
