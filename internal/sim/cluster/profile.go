package cluster

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var unmodelledProfiles = finding.Gap{
	Cause:  "the scheduler has plugins that are not modelled",
	Remedy: "check those pods' placement on a cluster; here they are placed as if it were not there, and draw no error",
}

// Profiles lists those of the scheduler's config.
func (c *Cluster) Profiles() []*manifest.Profile { return c.profiles }

func (c *Cluster) profileOf(spec *corev1.PodSpec) *manifest.Profile {
	name := cmp.Or(spec.SchedulerName, corev1.DefaultSchedulerName)
	if i := slices.IndexFunc(c.profiles, func(p *manifest.Profile) bool { return p.Name == name }); i >= 0 {
		return c.profiles[i]
	}
	return nil
}

// Skips reports whether the pod's profile does without a filter.
func (p *Pod) Skips(plugin string) bool { return p.Profile != nil && p.Profile.Off[plugin] }

func (c *Cluster) followProfile(pod *Pod) {
	pod.Profile = c.profileOf(pod.Spec)
	pod.Preempts = pod.Preempts && !pod.Skips("DefaultPreemption")
}

func (c *Cluster) applyProfile(w *Workload) {
	c.followProfile(w.Pod)
	profile := w.Pod.Profile
	if profile == nil || len(profile.Unmodelled) == 0 {
		return
	}
	what := text.List(profile.Unmodelled)
	gap := finding.Skipped{
		Path:   c.scheduler.Origin.File(),
		Gap:    unmodelledProfiles,
		Reason: fmt.Sprintf("the scheduler's profile %s has %s, which is not modelled", profile.Name, what),
	}
	if !slices.ContainsFunc(c.Skipped, func(s finding.Skipped) bool { return s.Reason == gap.Reason }) {
		gap.Location, _ = c.scheduler.Origin.Locate(source.Field{"profiles"}.Index(slices.Index(c.profiles, profile)))
		c.Skipped = append(c.Skipped, gap)
	}
	if !c.assumes(w.Ref, fmt.Sprintf("it makes no difference that its scheduler has %s", what)) {
		w.NotSimulated = gap.Reason
	}
}
