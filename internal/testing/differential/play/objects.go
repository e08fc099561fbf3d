//go:build differential

package play

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/schedlint/schedlint/internal/testing/differential"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
)

type object = controlplane.Object

// decode uses none of the product's code, so that the two cannot share a fault.
func decode(text []byte) ([]object, error) {
	clusterScoped := []string{
		"Node", "Namespace", "PersistentVolume", "PriorityClass", "RuntimeClass", "StorageClass",
		"CSIDriver", "DeviceClass", "ResourceSlice",
	}
	decoder := serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer()
	reader := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	var objects []object
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		decoded, kind, err := decoder.Decode(document, nil, nil)
		if err != nil {
			return nil, err
		}
		o, ok := decoded.(object)
		if !ok {
			return nil, errors.New("cannot play a " + kind.Kind)
		}
		if o.GetNamespace() == "" && !slices.Contains(clusterScoped, kind.Kind) {
			o.SetNamespace(metav1.NamespaceDefault)
		}
		objects = append(objects, o)
	}
}

// only returns the objects of one type.
func only[T object](objects []object) []T {
	var found []T
	for _, o := range objects {
		if o, ok := o.(T); ok {
			found = append(found, o)
		}
	}
	return found
}

func kindOf(o object) string { return o.GetObjectKind().GroupVersionKind().Kind }

func keyOf(o object) string { return differential.Key(kindOf(o), o.GetNamespace(), o.GetName()) }

// ownerOf is the key of the workload that a pod belongs to.
func ownerOf(pod *corev1.Pod) string {
	owner := metav1.GetControllerOf(pod)
	if owner == nil {
		return differential.Key("Pod", pod.Namespace, pod.Name)
	}
	// A Deployment names its ReplicaSets after itself and the hash of their template.
	hash := pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	if name, ok := strings.CutSuffix(owner.Name, "-"+hash); ok {
		return differential.Key("Deployment", pod.Namespace, name)
	}
	return differential.Key(owner.Kind, pod.Namespace, owner.Name)
}

// podSpec is nil for an object that is not a workload.
func podSpec(o object) *corev1.PodSpec {
	switch o := o.(type) {
	case *corev1.Pod:
		return &o.Spec
	case *appsv1.Deployment:
		return &o.Spec.Template.Spec
	case *appsv1.ReplicaSet:
		return &o.Spec.Template.Spec
	case *appsv1.StatefulSet:
		return &o.Spec.Template.Spec
	case *batchv1.Job:
		return &o.Spec.Template.Spec
	case *appsv1.DaemonSet:
		return &o.Spec.Template.Spec
	}
	return nil
}

// splitWorkloads separates the workloads from the objects that they depend on.
func splitWorkloads(objects []object) (workloads, others []object) {
	for _, o := range objects {
		if podSpec(o) != nil {
			workloads = append(workloads, o)
		} else {
			others = append(others, o)
		}
	}
	return workloads, others
}

// sortByArrival puts the DaemonSets first, and otherwise the lowest priority first.
func sortByArrival(workloads []object, classes []*schedulingv1.PriorityClass) {
	priorities := map[string]int32{"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
	for _, class := range classes {
		priorities[class.Name] = class.Value
		if class.GlobalDefault {
			priorities[""] = class.Value
		}
	}
	kindOrder := func(o object) int {
		if kindOf(o) == "DaemonSet" {
			return 0
		}
		return 1
	}
	slices.SortFunc(workloads, func(a, b object) int {
		return cmp.Or(
			cmp.Compare(kindOrder(a), kindOrder(b)),
			cmp.Compare(priorities[podSpec(a).PriorityClassName], priorities[podSpec(b).PriorityClassName]),
			cmp.Compare(a.GetNamespace(), b.GetNamespace()),
			cmp.Compare(keyOf(a), keyOf(b)))
	})
}

func isJobPod(pod *corev1.Pod) bool { return strings.HasPrefix(ownerOf(pod), "Job/") }

func isDaemonSetPod(pod *corev1.Pod) bool { return strings.HasPrefix(ownerOf(pod), "DaemonSet/") }
