package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// Gang is workloads whose pods are bound together or not at all.
type Gang struct {
	Members []*Workload
	// Minimum is how many of their pods must fit.
	Minimum int
}

// Size counts the pods of all members.
func (g *Gang) Size() (pods int) {
	for _, member := range g.Members {
		pods += member.Replicas
	}
	return pods
}

// allPods stands for a minimum that is the gang's size.
const allPods = -1

// formGangs finds those that a custom resource asks for, and those of PodGroups.
func (b *builder) formGangs() {
	byResource := map[*manifest.Object][]*Workload{}
	byGroup := map[finding.Object][]*Workload{}
	for _, w := range b.Workloads {
		if w.Controller == DaemonSet || w.Replicas == 0 {
			continue
		}
		if group := podGroupOf(w); group.Name != "" {
			byGroup[group] = append(byGroup[group], w)
		} else if w.Set != nil {
			byResource[w.Object] = append(byResource[w.Object], w)
		}
	}
	for object, custom := range b.customResources() {
		if custom.Gang != nil {
			formGang(byResource[object], intOr(custom.Gang.Minimum, allPods), object)
		}
	}
	for object, group := range visibleOfType[*manifest.PodGroup](b) {
		formGang(byGroup[object.Ref], group.Spec.MinMember, object.Object)
	}
}

// podGroupOf has no name for a workload whose pods join none.
func podGroupOf(w *Workload) finding.Object {
	group := finding.Object{Group: "scheduling.x-k8s.io", Kind: "PodGroup", Namespace: w.Ref.Namespace}
	group.Name = w.Template.Labels["scheduling.x-k8s.io/pod-group"]
	if group.Name == "" {
		annotations := w.Template.Annotations
		group.Group = "scheduling.volcano.sh"
		group.Name = cmp.Or(
			annotations["scheduling.k8s.io/group-name"],
			annotations["scheduling.volcano.sh/group-name"],
		)
	}
	return group
}

// formGang is given the object that states the minimum.
func formGang(members []*Workload, minimum int, statedBy *manifest.Object) {
	isUncounted := func(w *Workload) bool { return w.ReplicasUnknown || w.NotSimulated != "" }
	if len(members) == 0 || slices.ContainsFunc(members, isUncounted) {
		return
	}
	gang := &Gang{Members: members, Minimum: minimum}
	if minimum == allPods {
		gang.Minimum = gang.Size()
	}
	if gang.Minimum > gang.Size() {
		members[0].Refusals = append(members[0].Refusals, admission.Refusal{
			Cause:    admission.NotAdmitted,
			Field:    members[0].Fields.Replicas,
			Reason:   fmt.Sprintf("its gang needs %s, and has only %d", text.Count(gang.Minimum, "pod"), gang.Size()),
			Remedy:   "lower the gang's minimum, or run more pods",
			By:       statedBy,
			ByField:  source.Field{"spec"},
			Doubtful: true,
			Unless:   "unless other pods join it",
		})
	}
	for _, member := range members {
		member.Gang = gang
	}
}

// gangSchedulers are known to filter nodes with the default scheduler's own plugins.
var gangSchedulers = []string{"volcano", "scheduler-plugins-scheduler"}

// filtersLikeDefault reports whether a scheduler is one of those, or the unit runs a second kube-scheduler.
func (b *builder) filtersLikeDefault(scheduler string) bool {
	runsKubeScheduler := func(w *Workload) bool {
		containers := w.Template.Spec.Containers
		return len(containers) > 0 && imageName(containers[0].Image) == "kube-scheduler"
	}
	return slices.Contains(gangSchedulers, scheduler) || slices.ContainsFunc(b.Workloads, runsKubeScheduler)
}
