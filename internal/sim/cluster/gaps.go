package cluster

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

func (b *builder) noteWorkloadGaps() {
	for _, w := range b.Workloads {
		if w.Suspended && w.Replicas > 0 {
			w.makeSample("it is suspended")
		}
		b.noteGaps(w)
	}
}

// noteGaps records what cannot be known offline about a workload.
func (b *builder) noteGaps(w *Workload) {
	if w.Refusal() != nil {
		return
	}
	b.notePlaceholders(w)
	if w.NotSimulated == "" {
		w.NotSimulated = b.whyNotSimulated(w)
		w.Gated = w.NotSimulated == awaitsGates
	}
	switch {
	case w.NotSimulated != "":
		b.skip(w.Object, "not simulated: "+w.NotSimulated)
	case w.Paused:
		b.skip(w.Object, "it is paused, so no pod is made from its template, and that is not checked")
	case w.Sample != "":
		b.skip(w.Object, w.Sample+", so one pod is checked by itself, and takes no room")
	case b.HasInventory && w.Replicas != 0:
		b.notePlacementGaps(w)
	}
}

// notePlacementGaps records what is left out for a workload whose pods are placed.
func (b *builder) notePlacementGaps(w *Workload) {
	if w.Pod.Requests.CPU == 0 && w.Pod.Requests.Memory == 0 {
		b.skip(w.Object, "its pods request no CPU or memory, so whether they fit is not checked")
	}
	if w.Pod.Spec.NodeName != "" {
		const reason = "its pods name their node and so bypass the scheduler; " +
			"whether the kubelet admits them is not checked"
		b.skip(w.Object, reason)
	}
	if w.Pod.PriorityUnknown {
		b.skip(w.Object, "its priority is not known, so preemption is not simulated for it")
	}
	if w.Controller == Deployment && w.Strategy.Kind == NoRollout {
		b.skip(w.Object, "it is not known how its pods are replaced, so its rollout is not simulated")
	}
}

const awaitsGates = "its pods wait until their scheduling gates are removed"

// whyNotSimulated assumes of some other schedulers that they place pods as the simulated one does.
func (b *builder) whyNotSimulated(w *Workload) string {
	reason := w.Pod.whyNotSimulated()
	scheduler := w.Pod.Spec.SchedulerName
	if reason == "" || w.Pod.IsGated() || !b.filtersLikeDefault(scheduler) {
		return reason
	}
	b.noteAssumption(w.Ref, fmt.Sprintf("the scheduler %q filters nodes as the default one does", scheduler))
	if b.options.Lenient {
		return reason
	}
	return ""
}

// whyNotSimulated is empty for a pod that the simulated scheduler can place.
func (p *Pod) whyNotSimulated() string {
	scheduler := cmp.Or(p.Spec.SchedulerName, corev1.DefaultSchedulerName)
	switch {
	case p.Profile == nil && scheduler != corev1.DefaultSchedulerName:
		return fmt.Sprintf("its pods are placed by the scheduler %q", scheduler)
	case p.IsGated():
		return awaitsGates
	}
	return ""
}

// notePlaceholders keeps a workload in the simulation only where the missing
// value cannot turn a pod that runs into one that is Pending.
func (b *builder) notePlaceholders(w *Workload) {
	for _, field := range w.Unchecked {
		isBelow := func(parent source.Field) bool { return len(parent) > 0 && field.Within(parent) }
		gap := field.String() + " holds a placeholder"
		switch {
		case w.isOfOtherSet(field):
		case isBelow(w.Fields.Replicas):
			w.ReplicasUnknown = true
			b.skip(w.Object, gap+", so one replica is assumed, and its rollouts, drains and outages are not checked")
		case isBelow(w.Fields.Strategy):
			w.Strategy.Kind = NoRollout
			b.skip(w.Object, gap+", so the rollout is not checked")
		case slices.Contains(field, "resources"), slices.Contains(field, "priorityClassName"):
			b.skip(w.Object, gap+", so it is not checked")
		default:
			w.NotSimulated = gap
		}
	}
}

// isOfOtherSet reports whether a field of a custom resource bears only on other pods than the workload's.
func (w *Workload) isOfOtherSet(field source.Field) bool {
	return w.Set != nil && !slices.ContainsFunc(w.Set.Unchecked, field.Within)
}

var unmodelledProfile = finding.Gap{
	Cause:  "the scheduler has plugins that are not modelled",
	Remedy: "check those pods' placement on a cluster; here they are placed as if it were not there, and draw no error",
}

// noteUnmodelledProfile records, once for each profile, that a workload's scheduler has more than the simulated one.
func (b *builder) noteUnmodelledProfile(w *Workload) {
	profile := w.Pod.Profile
	if profile == nil || len(profile.Unmodelled) == 0 {
		return
	}
	unmodelled := text.List(profile.Unmodelled)
	reason := fmt.Sprintf("the scheduler's profile %s has %s, which is not modelled", profile.Name, unmodelled)
	isNoted := slices.ContainsFunc(b.Skipped, func(s finding.Skipped) bool { return s.Reason == reason })
	if !isNoted {
		origin := b.inventory.Scheduler.Origin
		field := source.Field{"profiles"}.Index(slices.Index(b.inventory.Profiles, profile))
		location, _ := origin.Locate(field)
		gap := finding.Skipped{Path: origin.File(), Reason: reason, Gap: unmodelledProfile, Location: location}
		b.Skipped = append(b.Skipped, gap)
	}
	b.noteAssumption(w.Ref, "it makes no difference that its scheduler has "+unmodelled)
	if b.options.Lenient {
		w.NotSimulated = reason
	}
}
