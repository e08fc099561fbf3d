package inventory

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// podGroup is some pods that one entry of workloads can stand for.
type podGroup struct {
	// fields are the lines of the entry, but for its pods.
	fields string
	pods   flow
}

// groupPods keeps the order of the pods.
func groupPods(pods []*corev1.Pod) (groups []*podGroup) {
	alike := map[string]*podGroup{}
	specs := map[string]string{}
	for _, pod := range pods {
		owners := ownerOf(pod)
		prefix := usualPrefix(owners)
		if !strings.HasPrefix(pod.Name, prefix) {
			prefix = pod.Name[:strings.LastIndexByte(pod.Name, '-')+1]
		}
		suffix := strings.TrimPrefix(pod.Name, prefix)
		template := templateOf(pod, suffix)
		fields := flow{"namespace: " + scalar(pod.Namespace)}
		fields.add("owner", writeOwner(owners))
		fields.add("labels", mapping(template.Labels, scalar))
		fields.add("annotations", mapping(template.Annotations, scalar))
		fields.add("spec", writeSpec(&template.Spec, specs))
		if prefix != usualPrefix(owners) {
			fields.add("prefix", scalar(prefix))
		}
		key := strings.Join(fields, "\n    ")
		if alike[key] == nil {
			alike[key] = &podGroup{fields: key}
			groups = append(groups, alike[key])
		}
		alike[key].pods.add(scalar(suffix), writeState(pod))
	}
	return groups
}

// ownerOf gives the one owner that counts, if there is any: the controller, or else the first.
func ownerOf(pod *corev1.Pod) []metav1.OwnerReference {
	if controller := metav1.GetControllerOfNoCopy(pod); controller != nil {
		return []metav1.OwnerReference{*controller}
	}
	return pod.OwnerReferences[:min(len(pod.OwnerReferences), 1)]
}

func writeOwner(owners []metav1.OwnerReference) string {
	if len(owners) == 0 {
		return ""
	}
	owner, fields := owners[0], flow{}
	if owner.APIVersion != usualOwnerVersion {
		fields.add("apiVersion", scalar(owner.APIVersion))
	}
	fields.add("kind", scalar(owner.Kind))
	fields.add("name", scalar(owner.Name))
	if owner.Controller == nil || !*owner.Controller {
		fields.add("controller", "false")
	}
	return fields.String()
}

// templateOf is what a pod has in common with its like, and what scheduling needs of that.
func templateOf(pod *corev1.Pod, suffix string) *corev1.Pod {
	template := rewrite(corev1.Pod{ObjectMeta: pod.ObjectMeta, Spec: schedulingSpec(pod)}, func(text string) string {
		if start, ends := strings.CutSuffix(text, pod.Name); ends && len(pod.OwnerReferences) > 0 {
			return start + podName
		}
		return text
	})
	if suffix != "" && template.Labels[appsv1.PodIndexLabel] == suffix {
		template.Labels[appsv1.PodIndexLabel] = podSuffix
	}
	return template
}

// schedulingSpec names the fields to keep, so that no new field of Kubernetes brings a secret along.
func schedulingSpec(pod *corev1.Pod) corev1.PodSpec {
	spec := &pod.Spec
	kept := corev1.PodSpec{
		Containers: schedulingContainers(
			spec.Containers,
			spec.HostNetwork,
		),
		InitContainers:            schedulingContainers(spec.InitContainers, spec.HostNetwork),
		Resources:                 spec.Resources,
		Overhead:                  spec.Overhead,
		ResourceClaims:            spec.ResourceClaims,
		HostNetwork:               spec.HostNetwork,
		NodeSelector:              spec.NodeSelector,
		Affinity:                  spec.Affinity,
		Tolerations:               spec.Tolerations,
		TopologySpreadConstraints: spec.TopologySpreadConstraints,
		Priority:                  spec.Priority,
		PriorityClassName:         spec.PriorityClassName,
		SchedulingGates:           spec.SchedulingGates,
		PreemptionPolicy:          spec.PreemptionPolicy,
		ActiveDeadlineSeconds:     spec.ActiveDeadlineSeconds,
	}
	if spec.SchedulerName != corev1.DefaultSchedulerName {
		kept.SchedulerName = spec.SchedulerName
	}
	if spec.RestartPolicy != corev1.RestartPolicyAlways {
		kept.RestartPolicy = spec.RestartPolicy
	}
	// A DaemonSet ties each pod to its node by an affinity of its own.
	if owners := ownerOf(
		pod,
	); spec.Affinity != nil && spec.NodeName != "" && len(owners) > 0 &&
		owners[0].Kind == "DaemonSet" {
		kept.Affinity = &corev1.Affinity{
			PodAffinity:     spec.Affinity.PodAffinity,
			PodAntiAffinity: spec.Affinity.PodAntiAffinity,
		}
		if *kept.Affinity == (corev1.Affinity{}) {
			kept.Affinity = nil
		}
	}
	for _, volume := range spec.Volumes {
		claims := corev1.VolumeSource{PersistentVolumeClaim: volume.PersistentVolumeClaim, Ephemeral: volume.Ephemeral}
		if claims != (corev1.VolumeSource{}) {
			kept.Volumes = append(kept.Volumes, corev1.Volume{Name: volume.Name, VolumeSource: claims})
		}
	}
	return kept
}

func schedulingContainers(containers []corev1.Container, hostNetwork bool) (kept []corev1.Container) {
	for _, container := range containers {
		own := corev1.Container{
			Name:          container.Name,
			Resources:     container.Resources,
			RestartPolicy: container.RestartPolicy,
		}
		for _, port := range container.Ports {
			port.Name = ""
			if port.HostPort > 0 || hostNetwork {
				own.Ports = append(own.Ports, port)
			}
		}
		kept = append(kept, own)
	}
	return kept
}

// writeSpec remembers what it has written, since most pods are like the one before.
func writeSpec(spec *corev1.PodSpec, written map[string]string) string {
	encoded, _ := json.Marshal(spec) // It was decoded from the like.
	if _, known := written[string(encoded)]; !known {
		tree, _ := source.ParseOne("", bytes.ReplaceAll(encoded, []byte(`,"resources":{}`), nil)) // It is valid JSON.
		written[string(encoded)] = inline(tree.Root)
	}
	return written[string(encoded)]
}

func writeState(pod *corev1.Pod) string {
	var state flow
	if pod.Spec.NodeName != "" {
		state.add("node", scalar(pod.Spec.NodeName))
	}
	if started := pod.Status.StartTime; started != nil {
		state.add("started", scalar(started.UTC().Format(time.RFC3339)))
	}
	if slices.ContainsFunc(pod.Status.Conditions, isUnready) {
		state.add("ready", "false")
	}
	state.flag("terminating", pod.DeletionTimestamp != nil)
	if len(state) == 1 && pod.Spec.NodeName != "" {
		return scalar(pod.Spec.NodeName)
	}
	return state.String()
}

func isUnready(condition corev1.PodCondition) bool {
	return condition.Type == corev1.PodReady && condition.Status != corev1.ConditionTrue
}

// longestDocument is in bytes. It keeps the workloads of a large cluster well within the limit on one.
const longestDocument = 4 << 20

func (w *writer) workloads(groups []*podGroup) {
	start := 0
	for i, group := range groups {
		if w.Len()-start > longestDocument {
			start = w.Len()
			w.line("---\n%s\nworkloads:", documentStart)
		} else if i == 0 {
			w.line("workloads:")
		}
		w.line("  - %s\n    pods:\n      %s", group.fields, strings.Join(group.pods, "\n      "))
	}
}
