package cluster

import (
	"maps"
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// cronSuffix is what a CronJob adds to the names of its Jobs.
var cronSuffix = regexp.MustCompile(`-\d{8,}$`)

var controllersByKind = map[string]Controller{
	"Pod":                   BarePod,
	"Node":                  BarePod,
	"Deployment":            Deployment,
	"Rollout":               Deployment,
	"ReplicaSet":            ReplicaSet,
	"ReplicationController": ReplicaSet,
	"StatefulSet":           StatefulSet,
	"StrimziPodSet":         StatefulSet,
	"DaemonSet":             DaemonSet,
	"Job":                   Job,
	"CronJob":               Job,
}

// ownerOf names the workload that a pod belongs to, without its group.
func ownerOf(pod *corev1.Pod) finding.Object {
	owner := finding.Object{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}
	controller := metav1.GetControllerOfNoCopy(pod)
	if controller == nil && len(pod.OwnerReferences) > 0 {
		controller = &pod.OwnerReferences[0]
	}
	if controller == nil || controller.Kind == "Node" {
		return owner
	}
	owner.Kind = controller.Kind
	owner.Name = controller.Name
	switch owner.Kind {
	case "ReplicaSet":
		if name, ok := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); ok {
			owner.Kind, owner.Name = "Deployment", name
		} else if name, ok := strings.CutSuffix(owner.Name, "-"+pod.Labels["rollouts-pod-template-hash"]); ok {
			owner.Kind, owner.Name = "Rollout", name
		}
	case "Job":
		if cronSuffix.MatchString(owner.Name) {
			owner.Kind, owner.Name = "CronJob", cronSuffix.ReplaceAllString(owner.Name, "")
		}
	}
	return owner
}

func residentOwner(ref finding.Object, pod *corev1.Pod) *Workload {
	controller, known := controllersByKind[ref.Kind]
	if !known {
		// An operator that owns pods directly replaces them, as a ReplicaSet does.
		controller = ReplicaSet
	}
	// The owner's selector is not in the dump; the labels that its pods share come closest.
	shared := maps.Clone(pod.Labels)
	for _, key := range []string{appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, appsv1.ControllerRevisionHashLabelKey} {
		delete(shared, key)
	}
	return &Workload{
		Object:     &manifest.Object{Ref: ref},
		Controller: controller,
		Existing:   true,
		Selector:   &metav1.LabelSelector{MatchLabels: shared},
		Template:   &corev1.PodTemplateSpec{},
	}
}
