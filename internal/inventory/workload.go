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
)

// These variables stand in a workload's labels and claims for what differs between its pods.
const (
	podNameVariable   = "$(POD)"
	podSuffixVariable = "$(SUFFIX)"
)

const defaultOwnerVersion = "apps/v1"

// readWorkload expands one entry of the short form's workloads into its pods.
func (r *reader) readWorkload(e entry) {
	template := corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace:   cmp.Or(e.key("namespace").text(), metav1.NamespaceDefault),
		Labels:      e.key("labels").texts(),
		Annotations: e.key("annotations").texts(),
	}}
	if err := decodeStrictly(e.key("spec").node, &template.Spec); err != nil {
		r.refuse(e.key("spec"), "is not the spec of a pod: "+err.Error(), "correct it, or write the inventory again")
	}
	owner := readOwner(e.key("owner"))
	if owner != nil {
		template.OwnerReferences = []metav1.OwnerReference{*owner}
	}
	prefix := defaultPrefix(owner)
	if stated := e.key("prefix"); stated.isSet() {
		prefix = stated.text()
	}
	for suffix, state := range e.key("pods").pairs() {
		pod := podFromTemplate(template, prefix+suffix, suffix)
		r.readPodState(state, pod)
		if ref := podRef(pod); r.seen[ref] != nil {
			r.refuse(state, fmt.Sprintf("is %s, which is listed already", ref), "give each pod its own name")
		}
		r.addPod(pod, e)
	}
}

func readOwner(e entry) *metav1.OwnerReference {
	if !e.isSet() {
		return nil
	}
	return &metav1.OwnerReference{
		APIVersion: cmp.Or(e.key("apiVersion").text(), defaultOwnerVersion),
		Kind:       e.key("kind").text(),
		Name:       e.key("name").text(),
		Controller: new(!e.key("controller").isFalse()),
	}
}

// defaultPrefix is how the names of an owner's pods start. The owner may be nil.
func defaultPrefix(owner *metav1.OwnerReference) string {
	if owner == nil {
		return ""
	}
	return owner.Name + "-"
}

// readPodState reads the name of a pod's node, or a mapping with that and more.
func (r *reader) readPodState(e entry, pod *corev1.Pod) {
	pod.Spec.NodeName = cmp.Or(e.text(), e.key("node").text())
	pod.Status.Phase = corev1.PodRunning
	if pod.Spec.NodeName == "" || e.key("starting").isTrue() {
		pod.Status.Phase = corev1.PodPending
	}
	if started := e.key("started"); started.isSet() {
		at, err := time.Parse(time.RFC3339, started.text())
		if err != nil {
			r.refuse(started, "is no time", "write one such as 2006-01-02T15:04:05Z")
		}
		pod.Status.StartTime = &metav1.Time{Time: at}
	}
	if e.key("ready").isFalse() {
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse}}
	}
	if e.key("terminating").isTrue() {
		pod.DeletionTimestamp = &metav1.Time{}
	}
}

func podFromTemplate(template corev1.Pod, name, suffix string) *corev1.Pod {
	pod := rewriteLabelsAndClaims(template, func(text string) string {
		text = strings.ReplaceAll(text, podNameVariable, name)
		return strings.ReplaceAll(text, podSuffixVariable, suffix)
	})
	pod.Name = name
	return pod
}

// rewriteLabelsAndClaims copies a pod, with other values for its labels and other names for its claims.
func rewriteLabelsAndClaims(pod corev1.Pod, rewrite func(string) string) *corev1.Pod {
	pod.Labels = maps.Clone(pod.Labels)
	for key, value := range pod.Labels {
		pod.Labels[key] = rewrite(value)
	}
	pod.Spec.Volumes = slices.Clone(pod.Spec.Volumes)
	for i, volume := range pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim.DeepCopy(); claim != nil {
			claim.ClaimName = rewrite(claim.ClaimName)
			pod.Spec.Volumes[i].PersistentVolumeClaim = claim
		}
	}
	return &pod
}
