package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// These stand in a workload's labels and claims for what differs between its pods.
const (
	podName   = "$(POD)"
	podSuffix = "$(SUFFIX)"
)

// workload expands one entry of workloads into its pods.
func (r *reader) workload(e entry) {
	template := corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace:   cmp.Or(e.key("namespace").text(), metav1.NamespaceDefault),
		Labels:      e.key("labels").texts(),
		Annotations: e.key("annotations").texts(),
	}}
	if err := decodeStrictly(e.key("spec").node, &template.Spec); err != nil {
		r.refuse(e.key("spec"), "is not the spec of a pod: "+err.Error(), "correct it, or write the inventory again")
	}
	if owner := e.key("owner"); owner.isSet() {
		template.OwnerReferences = []metav1.OwnerReference{{
			APIVersion: cmp.Or(owner.key("apiVersion").text(), usualOwnerVersion),
			Kind:       owner.key("kind").text(),
			Name:       owner.key("name").text(),
			Controller: new(!owner.key("controller").isSet() || owner.key("controller").isTrue()),
		}}
	}
	prefix := usualPrefix(template.OwnerReferences)
	if stated := e.key("prefix"); stated.isSet() {
		prefix = stated.text()
	}
	for suffix, state := range e.key("pods").pairs() {
		pod := fillIn(template, prefix+suffix, suffix)
		r.podState(state, pod)
		ref := finding.Object{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}
		if r.seen[ref] != nil {
			r.refuse(state, fmt.Sprintf("is %s, which is listed already", ref), "give each pod its own name")
		}
		r.add(&manifest.Object{Ref: ref, Value: pod, Origin: e})
	}
}

const usualOwnerVersion = "apps/v1"

// usualPrefix is how the names of an owner's pods start.
func usualPrefix(owners []metav1.OwnerReference) string {
	if len(owners) == 0 {
		return ""
	}
	return owners[0].Name + "-"
}

// podState reads a pod's node, or a mapping with that and more.
func (r *reader) podState(e entry, pod *corev1.Pod) {
	pod.Spec.NodeName = cmp.Or(e.text(), e.key("node").text())
	pod.Status.Phase = corev1.PodRunning
	if pod.Spec.NodeName == "" {
		pod.Status.Phase = corev1.PodPending
	}
	if started := e.key("started"); started.isSet() {
		at, err := time.Parse(time.RFC3339, started.text())
		if err != nil {
			r.refuse(started, "is no time", "write one such as 2006-01-02T15:04:05Z")
		}
		pod.Status.StartTime = &metav1.Time{Time: at}
	}
	if ready := e.key("ready"); ready.isSet() && !ready.isTrue() {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse}}
	}
	if e.key("terminating").isTrue() {
		pod.DeletionTimestamp = &metav1.Time{}
	}
}

// fillIn makes one pod of a template.
func fillIn(template corev1.Pod, name, suffix string) *corev1.Pod {
	pod := rewrite(template, func(text string) string {
		return strings.ReplaceAll(strings.ReplaceAll(text, podName, name), podSuffix, suffix)
	})
	pod.Name = name
	return pod
}

// rewrite copies a pod, with other values for its labels and other names for its claims.
func rewrite(pod corev1.Pod, change func(string) string) *corev1.Pod {
	pod.Labels = maps.Clone(pod.Labels)
	pod.Spec.Volumes = slices.Clone(pod.Spec.Volumes)
	for key, value := range pod.Labels {
		pod.Labels[key] = change(value)
	}
	for i, volume := range pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim.DeepCopy(); claim != nil {
			claim.ClaimName = change(claim.ClaimName)
			pod.Spec.Volumes[i].PersistentVolumeClaim = claim
		}
	}
	return &pod
}
