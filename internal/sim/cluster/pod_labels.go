package cluster

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

// RevisionLabel is the label by which the workload's controller tells its revisions apart, or "".
func (w *Workload) RevisionLabel() string {
	switch {
	case w.Ref.Kind == "Rollout":
		return podspec.RolloutHashLabel
	case w.Controller == Deployment:
		return appsv1.DefaultDeploymentUniqueLabelKey
	case w.Controller == StatefulSet, w.Controller == DaemonSet:
		return appsv1.ControllerRevisionHashLabelKey
	}
	return ""
}

// Revision returns the workload's pod under the labels of a revision.
func (w *Workload) Revision(number int) *Pod { return w.Pod.withLabels(w.revisionLabels(number)) }

// revisionLabels makes up the labels that the controller adds to the pods of a revision.
func (w *Workload) revisionLabels(number int) labels.Set {
	hash := fnv.New64a()
	fmt.Fprint(hash, w.Ref.Kind, "/", w.Ref.Namespace, "/", w.Ref.Name, w.Part, "/", number)
	unique := strconv.FormatUint(hash.Sum64(), 36)
	added := labels.Set{}
	if key := w.RevisionLabel(); key != "" {
		added[key] = unique
	}
	switch w.Controller {
	case DaemonSet:
		added[podspec.TemplateGenerationLabel] = strconv.Itoa(number)
	case Job:
		name := w.StatefulSetName()
		if w.Ref.Kind == "CronJob" {
			name += "-1"
		}
		added[batchv1.JobNameLabel] = name
		added[podspec.LegacyJobNameLabel] = name
		added[batchv1.ControllerUidLabel] = unique
		added[podspec.LegacyControllerUIDLabel] = unique
	}
	return added
}

// mostNumberedPods bounds the pods of a workload that are labelled one by one.
const mostNumberedPods = 100

// HasSelectedOrdinals reports whether the workload's pods have ordinals that a selector looks at.
func (c *Cluster) HasSelectedOrdinals(w *Workload) bool {
	if !c.index.namesOrdinals || w.KnownByPods() {
		return false
	}
	return w.Controller == StatefulSet || w.Indexed
}

// OrdinalPod returns a pod with the labels of one ordinal, counted from the
// workload's first. It returns pod itself unless the workload is Numbered.
func (c *Cluster) OrdinalPod(w *Workload, pod *Pod, ordinal int) *Pod {
	if !c.HasSelectedOrdinals(w) {
		return pod
	}
	index := strconv.Itoa(w.Ordinal(ordinal))
	if w.Indexed {
		return pod.withLabels(labels.Set{batchv1.JobCompletionIndexAnnotation: index})
	}
	name := w.StatefulSetName() + "-" + index
	return pod.withLabels(labels.Set{appsv1.StatefulSetPodNameLabel: name, appsv1.PodIndexLabel: index})
}

// PodsOf lists the differently labelled pods that a workload starts with.
func (c *Cluster) PodsOf(w *Workload) []*Pod {
	var pods []*Pod
	switch {
	case w.KnownByPods():
		var previous *Pod
		for _, existing := range w.ExistingPods {
			if existing.Pod != previous {
				pods = append(pods, existing.Pod)
				previous = existing.Pod
			}
		}
	case c.HasSelectedOrdinals(w):
		for i := range min(max(w.Replicas, 1), mostNumberedPods) {
			pods = append(pods, c.OrdinalPod(w, w.Pod, i))
		}
	default:
		pods = []*Pod{w.Pod}
	}
	return pods
}

// noteOrdinals records whether a pod's selectors look at ordinals.
func (b *builder) noteOrdinals(pod *Pod) {
	b.index.namesOrdinals = b.index.namesOrdinals || pod.namesOrdinals()
}

func (p *Pod) namesOrdinals() bool {
	return slices.ContainsFunc(p.Terms, (*podspec.Term).NamesOrdinal) ||
		slices.ContainsFunc(p.Spreads, (*podspec.Spread).NamesOrdinal)
}
