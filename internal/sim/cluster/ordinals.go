package cluster

import (
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
)

// ordinalKeys are the labels that tell the pods of one revision apart.
var ordinalKeys = []string{appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, batchv1.JobCompletionIndexAnnotation}

// mostOrdinalsTold bounds the pods of a workload that are labelled one by one.
const mostOrdinalsTold = 100

// Numbered reports whether the workload's pods have ordinals that a selector looks at.
func (c *Cluster) Numbered(w *Workload) bool {
	return c.namesOrdinals && !w.KnownByPods() && (w.Controller == StatefulSet || w.Indexed)
}

// OrdinalPod returns a pod with the labels of one ordinal, counted from the
// workload's first. It returns pod itself unless the workload is Numbered.
func (c *Cluster) OrdinalPod(w *Workload, pod *Pod, ordinal int) *Pod {
	if !c.Numbered(w) {
		return pod
	}
	index := strconv.Itoa(w.FirstOrdinal + ordinal)
	if w.Indexed {
		return pod.withLabels(labels.Set{batchv1.JobCompletionIndexAnnotation: index})
	}
	return pod.withLabels(
		labels.Set{appsv1.StatefulSetPodNameLabel: w.SetName() + "-" + index, appsv1.PodIndexLabel: index},
	)
}

// SelectsOwn reports whether a scope, as each of a workload's pods has it, holds
// all its other pods: those of the first revision, or else those of the next.
func (c *Cluster) SelectsOwn(w *Workload, scopeOf func(*Pod) *Scope, acrossRevisions bool) bool {
	sibling, pairs := w.Pod, 1
	if acrossRevisions {
		sibling = w.Revision(2)
	}
	if c.Numbered(w) {
		pairs = min(max(w.MostReplicas()-1, 1), kube.MostNodes)
	}
	for ordinal := range pairs {
		first := c.OrdinalPod(w, w.Pod, ordinal)
		second := c.OrdinalPod(w, sibling, ordinal+1)
		if !c.Selects(scopeOf(first), second) || !c.Selects(scopeOf(second), first) {
			return false
		}
	}
	return true
}

func (c *Cluster) noteTerms(pod *Pod) { c.namesOrdinals = c.namesOrdinals || pod.namesOrdinals() }

func (p *Pod) namesOrdinals() bool {
	return slices.ContainsFunc(p.Terms, func(t *Term) bool {
		return areOrdinal(
			SelectorKeys(t.Declared.LabelSelector),
			t.Declared.MatchLabelKeys,
			t.Declared.MismatchLabelKeys,
		)
	}) || slices.ContainsFunc(p.Spreads, func(s *Spread) bool {
		return areOrdinal(SelectorKeys(s.Declared.LabelSelector), s.Declared.MatchLabelKeys)
	})
}

// areOrdinal reports whether any of some selectors' keys looks at ordinals.
func areOrdinal(keys ...[]string) bool {
	return slices.ContainsFunc(
		slices.Concat(keys...),
		func(key string) bool { return slices.Contains(ordinalKeys, key) },
	)
}

// assignedKeys are the labels whose values are chosen as a pod is made or placed.
var assignedKeys = append(
	[]string{appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey, "pod-template-generation",
		"rollouts-pod-template-hash", "job-name", batchv1.JobNameLabel, "controller-uid", batchv1.ControllerUidLabel,
		corev1.LabelTopologyZone, corev1.LabelTopologyRegion},
	ordinalKeys...)

// NamesAssignedLabel reports whether the selector may match pods whose labels
// the model can only make up.
func (t *Term) NamesAssignedLabel() bool {
	return slices.ContainsFunc(
		SelectorKeys(t.Declared.LabelSelector),
		func(key string) bool { return slices.Contains(assignedKeys, key) },
	)
}
