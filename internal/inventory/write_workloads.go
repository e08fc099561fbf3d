package inventory

import (
	"bytes"
	"cmp"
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
	// fields are the lines of the entry, other than its pods.
	fields string
	pods   flowMapping
}

// longestDocument is in bytes. It keeps the workloads of a large cluster well within source.MaxDocumentBytes.
const longestDocument = 4 << 20

func (w *writer) workloads(groups []*podGroup) {
	documentOffset := 0
	for i, group := range groups {
		if w.Len()-documentOffset > longestDocument {
			documentOffset = w.Len()
			w.line("---\n%s\nworkloads:", documentStart)
		} else if i == 0 {
			w.line("workloads:")
		}
		w.line("  - %s", group.fields)
		w.line("    pods:")
		for _, pod := range group.pods {
			w.line("      %s", pod)
		}
	}
}

// groupPods groups the pods that are written alike, and keeps their order.
func groupPods(pods []*corev1.Pod) (groups []*podGroup) {
	byFields := map[string]*podGroup{}
	specs := specCache{}
	for _, pod := range pods {
		owner := ownerOf(pod)
		prefix := defaultPrefix(owner)
		if !strings.HasPrefix(pod.Name, prefix) {
			prefix = pod.Name[:strings.LastIndexByte(pod.Name, '-')+1]
		}
		suffix := strings.TrimPrefix(pod.Name, prefix)
		template := templateOf(pod, suffix)

		var fields flowMapping
		fields.add("namespace", scalar(pod.Namespace))
		fields.add("owner", inlineOwner(owner))
		fields.add("labels", inlineStrings(template.Labels))
		fields.add("annotations", inlineStrings(template.Annotations))
		fields.add("spec", specs.inline(&template.Spec))
		if prefix != defaultPrefix(owner) {
			fields.add("prefix", scalar(prefix))
		}
		key := strings.Join(fields, "\n    ")
		if byFields[key] == nil {
			byFields[key] = &podGroup{fields: key}
			groups = append(groups, byFields[key])
		}
		byFields[key].pods.add(scalar(suffix), inlinePodState(pod))
	}
	return groups
}

// ownerOf gives the one owner that counts: the controller, or else the first. It is nil for a bare pod.
func ownerOf(pod *corev1.Pod) *metav1.OwnerReference {
	if len(pod.OwnerReferences) == 0 {
		return nil
	}
	return cmp.Or(metav1.GetControllerOfNoCopy(pod), &pod.OwnerReferences[0])
}

func inlineOwner(owner *metav1.OwnerReference) string {
	if owner == nil {
		return ""
	}
	var fields flowMapping
	if owner.APIVersion != defaultOwnerVersion {
		fields.add("apiVersion", scalar(owner.APIVersion))
	}
	fields.add("kind", scalar(owner.Kind))
	fields.add("name", scalar(owner.Name))
	if owner.Controller == nil || !*owner.Controller {
		fields.add("controller", "false")
	}
	return fields.String()
}

// templateOf is the opposite of podFromTemplate: it puts variables where a pod differs from
// the others of its owner. It keeps only what scheduling needs.
func templateOf(pod *corev1.Pod, suffix string) *corev1.Pod {
	withVariable := func(text string) string {
		start, endsInName := strings.CutSuffix(text, pod.Name)
		if endsInName && len(pod.OwnerReferences) > 0 {
			return start + podNameVariable
		}
		return text
	}
	reduced := corev1.Pod{ObjectMeta: pod.ObjectMeta, Spec: schedulingSpec(pod)}
	template := rewriteLabelsAndClaims(reduced, withVariable)
	if suffix != "" && template.Labels[appsv1.PodIndexLabel] == suffix {
		template.Labels[appsv1.PodIndexLabel] = podSuffixVariable
	}
	return template
}

// schedulingSpec names the fields to keep, so that no new field of Kubernetes brings a secret along.
func schedulingSpec(pod *corev1.Pod) corev1.PodSpec {
	spec := &pod.Spec
	kept := corev1.PodSpec{
		Containers:                schedulingContainers(spec.Containers, spec.HostNetwork),
		InitContainers:            schedulingContainers(spec.InitContainers, spec.HostNetwork),
		Resources:                 spec.Resources,
		Overhead:                  spec.Overhead,
		ResourceClaims:            spec.ResourceClaims,
		HostNetwork:               spec.HostNetwork,
		NodeSelector:              spec.NodeSelector,
		Affinity:                  schedulingAffinity(pod),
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
	for _, volume := range spec.Volumes {
		claims := corev1.VolumeSource{PersistentVolumeClaim: volume.PersistentVolumeClaim, Ephemeral: volume.Ephemeral}
		if claims != (corev1.VolumeSource{}) {
			kept.Volumes = append(kept.Volumes, corev1.Volume{Name: volume.Name, VolumeSource: claims})
		}
	}
	return kept
}

// schedulingAffinity drops the node affinity of a running DaemonSet pod. It only
// names the pod's node, and would keep the pods from being grouped.
func schedulingAffinity(pod *corev1.Pod) *corev1.Affinity {
	affinity := pod.Spec.Affinity
	owner := ownerOf(pod)
	isRunningDaemon := owner != nil && owner.Kind == "DaemonSet" && pod.Spec.NodeName != ""
	if affinity == nil || !isRunningDaemon {
		return affinity
	}
	if affinity.PodAffinity == nil && affinity.PodAntiAffinity == nil {
		return nil
	}
	return &corev1.Affinity{PodAffinity: affinity.PodAffinity, PodAntiAffinity: affinity.PodAntiAffinity}
}

func schedulingContainers(containers []corev1.Container, hostNetwork bool) (kept []corev1.Container) {
	for _, container := range containers {
		reduced := corev1.Container{
			Name:          container.Name,
			Resources:     container.Resources,
			RestartPolicy: container.RestartPolicy,
		}
		for _, port := range container.Ports {
			if port.HostPort > 0 || hostNetwork {
				port.Name = ""
				reduced.Ports = append(reduced.Ports, port)
			}
		}
		kept = append(kept, reduced)
	}
	return kept
}

// specCache maps the JSON of a pod spec to its flow style, since most pods share theirs with others.
type specCache map[string]string

func (c specCache) inline(spec *corev1.PodSpec) string {
	encoded, _ := json.Marshal(spec) // A decoded PodSpec always encodes.
	if written, isKnown := c[string(encoded)]; isKnown {
		return written
	}
	// The encoder writes a container's resources even if it has none.
	trimmed := bytes.ReplaceAll(encoded, []byte(`,"resources":{}`), nil)
	tree, _ := source.ParseOne("", trimmed) // It is valid JSON.
	written := inline(tree.Root)
	c[string(encoded)] = written
	return written
}

// inlinePodState gives the name of the pod's node alone, unless there is more to say.
func inlinePodState(pod *corev1.Pod) string {
	var state flowMapping
	if pod.Spec.NodeName != "" {
		state.add("node", scalar(pod.Spec.NodeName))
	}
	if started := pod.Status.StartTime; started != nil {
		state.add("started", scalar(started.UTC().Format(time.RFC3339)))
	}
	if slices.ContainsFunc(pod.Status.Conditions, isUnready) {
		state.add("ready", "false")
	}
	state.addFlag("starting", pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending)
	state.addFlag("terminating", pod.DeletionTimestamp != nil)
	if len(state) == 1 && pod.Spec.NodeName != "" {
		return scalar(pod.Spec.NodeName)
	}
	return state.String()
}

func isUnready(condition corev1.PodCondition) bool {
	return condition.Type == corev1.PodReady && condition.Status != corev1.ConditionTrue
}
