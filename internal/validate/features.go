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

// has reports whether the release keeps a field that is set, and records the
// fault if it does not. One that does not know the field refuses it.
func (c *checker) has(field source.Field, f kube.Feature) bool {
	if c.release.Has(f) {
		return true
	}
	fault := manifest.Fault{
		Kind:      manifest.TooNew,
		Field:     field,
		Tolerated: c.release.Version >= f.Known,
		Remedy:    "remove it" + c.orState(f),
	}
	if fault.Tolerated {
		fault.Message = fmt.Sprintf(
			"%s is dropped by Kubernetes %s, unless its feature gate is on",
			field,
			c.release.Version,
		)
	} else {
		fault.Message = fmt.Sprintf("%s is not a field in Kubernetes %s", field, c.release.Version)
	}
	if f.Enabled != kube.Never && f.Enabled > c.release.Version {
		fault.Message += fmt.Sprintf("; it works from %s on", f.Enabled)
	}
	c.add(fault)
	return false
}

// orState ends a remedy with what to tell schedlint if the cluster has the feature.
func (c *checker) orState(f kube.Feature) string {
	var settings []string
	if f.Enabled != kube.Never && f.Enabled > c.release.Version {
		settings = append(settings, "--kube-version if the cluster is newer")
	}
	if f.Gate != "" && f.Known <= c.release.Version {
		settings = append(settings, "featureGates: {"+f.Gate+": true} if that gate is on")
	}
	if len(settings) == 0 {
		return ""
	}
	return ", or set " + strings.Join(settings, ", or ")
}

// needs refuses a value unless the release has a feature.
func (c *checker) needs(field source.Field, value string, f kube.Feature, remedy string) {
	if c.release.Has(f) {
		return
	}
	message := fmt.Sprintf("%s is %s, which Kubernetes %s refuses", field, source.Clip(value), c.release.Version)
	switch {
	case f.Enabled == kube.Never:
		message += "; no release up to " + kube.Newest.String() + " allows it by default"
	case f.Enabled > c.release.Version:
		message += "; releases from " + f.Enabled.String() + " on may allow it"
	default:
		message += " with its feature gate off"
	}
	c.add(manifest.Fault{Kind: manifest.TooNew, Field: field, Message: message, Remedy: remedy + c.orState(f)})
}

func (c *checker) newPodFields(field source.Field, spec *corev1.PodSpec) {
	if spec.SchedulingGroup != nil {
		c.has(field.Key("schedulingGroup"), kube.Unreleased)
	}
	if len(spec.EvictionResponders) > 0 {
		c.has(field.Key("evictionResponders"), kube.Unreleased)
	}
}

// WithoutDropped returns spec without the fields that the release drops. It
// never changes spec, and returns spec itself when nothing is dropped.
func WithoutDropped(spec *corev1.PodSpec, release kube.Release) *corev1.PodSpec {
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
	if spec.Resources != nil && !release.Has(kube.PodLevelResources) {
		own().Resources = nil
	}
	if len(spec.ResourceClaims) > 0 && !release.Has(kube.ResourceClaims) {
		own().ResourceClaims = nil
	}
	for i := range spec.InitContainers {
		if spec.InitContainers[i].RestartPolicy != nil && !release.Has(kube.Sidecars) {
			own().InitContainers[i].RestartPolicy = nil
		}
	}
	hasKeys := func(term *corev1.PodAffinityTerm) bool {
		return len(term.MatchLabelKeys)+len(term.MismatchLabelKeys) > 0
	}
	if !release.Has(kube.AffinityLabelKeys) && slices.ContainsFunc(podTerms(spec), hasKeys) {
		for _, term := range podTerms(own()) {
			term.MatchLabelKeys = nil
			term.MismatchLabelKeys = nil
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
