package cluster

import (
	"maps"
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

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

// newExistingWorkload makes an owner of the inventory's pods from one of them.
func newExistingWorkload(ref finding.Object, pod *corev1.Pod) *Workload {
	controller, isKnown := controllersByKind[ref.Kind]
	if !isKnown {
		// An operator that owns pods directly replaces them, as a ReplicaSet does.
		controller = ReplicaSet
	}
	// The owner's selector is not in the dump. The labels that its pods share come closest.
	shared := maps.Clone(pod.Labels)
	delete(shared, appsv1.StatefulSetPodNameLabel)
	delete(shared, appsv1.PodIndexLabel)
	delete(shared, appsv1.ControllerRevisionHashLabelKey)
	return &Workload{
		Object:     &manifest.Object{Ref: ref},
		Controller: controller,
		Existing:   true,
		Selector:   &metav1.LabelSelector{MatchLabels: shared},
		Template:   &corev1.PodTemplateSpec{},
	}
}

// cronSuffix is what a CronJob adds to the names of its Jobs.
var cronSuffix = regexp.MustCompile(`-\d{8,}$`)

// guessOwner names the workload that a pod belongs to, without its group. It goes by the name of a
// ReplicaSet or a Job for what owns that in turn. A pod that has no owner is its own.
func guessOwner(pod *corev1.Pod) finding.Object {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil && len(pod.OwnerReferences) > 0 {
		owner = &pod.OwnerReferences[0]
	}
	if owner == nil || owner.Kind == "Node" {
		return refTo("Pod", pod.Namespace, pod.Name)
	}
	switch owner.Kind {
	case "ReplicaSet":
		if name, ok := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); ok {
			return refTo("Deployment", pod.Namespace, name)
		}
		if name, ok := strings.CutSuffix(owner.Name, "-"+pod.Labels[podspec.RolloutHashLabel]); ok {
			return refTo("Rollout", pod.Namespace, name)
		}
	case "Job":
		if cronSuffix.MatchString(owner.Name) {
			return refTo("CronJob", pod.Namespace, cronSuffix.ReplaceAllString(owner.Name, ""))
		}
	}
	return refTo(owner.Kind, pod.Namespace, owner.Name)
}

// controllerIndex holds the objects of a dump that control pods, by references without a group.
type controllerIndex map[finding.Object]*manifest.Object

func newControllerIndex(objects []*manifest.Object) controllerIndex {
	x := controllerIndex{}
	for _, object := range objects {
		if controller, isKnown := controllersByKind[object.Ref.Kind]; isKnown && controller != BarePod {
			x[withoutGroup(object.Ref)] = object
		}
	}
	return x
}

// controllerOf names the controller of an object, with its group. A Node does not count.
func controllerOf(object metav1.Object) (ref finding.Object, found bool) {
	owner := metav1.GetControllerOfNoCopy(object)
	if owner == nil || owner.Kind == "Node" {
		return finding.Object{}, false
	}
	ref = refTo(owner.Kind, object.GetNamespace(), owner.Name)
	ref.Group = schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group
	return ref, true
}

// ownerOf is like guessOwner, but asks a ReplicaSet or a Job for its owner if the dump has it.
func (x controllerIndex) ownerOf(pod *corev1.Pod) finding.Object {
	ref, _ := controllerOf(pod)
	direct := x[withoutGroup(ref)]
	mayHaveOwner := ref.Kind == "ReplicaSet" || ref.Kind == "Job"
	if direct == nil || !mayHaveOwner {
		return guessOwner(pod)
	}
	next, found := controllerOf(direct.Value)
	if _, isKnown := controllersByKind[next.Kind]; found && isKnown {
		return withoutGroup(next)
	}
	return withoutGroup(ref)
}

// topOwner names the highest owner that the dump shows for a workload and one of its pods, with its group.
func (x controllerIndex) topOwner(workload finding.Object, pod *corev1.Pod) finding.Object {
	// Owners may form a circle.
	const mostLevels = 8
	direct, _ := controllerOf(pod)
	top := workload
	top.Group = direct.Group
	if top.Kind == "Rollout" {
		top.Group = "argoproj.io"
	}
	for range mostLevels {
		object := x[withoutGroup(top)]
		if object == nil {
			break
		}
		next, found := controllerOf(object.Value)
		if !found {
			break
		}
		top = next
	}
	return top
}
