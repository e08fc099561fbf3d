package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// typeMeta is an object's apiVersion and kind, as written.
type typeMeta struct{ apiVersion, kind string }

func typeOf(node *yaml.Node, implied typeMeta) typeMeta {
	if node.Kind != yaml.MappingNode {
		return typeMeta{}
	}
	written := typeMeta{source.GetString(node, "apiVersion"), cmp.Or(source.GetString(node, "kind"), implied.kind)}
	switch {
	case written.apiVersion != "":
	case written.kind == "List":
		written.apiVersion = "v1"
	case written.kind == implied.kind:
		written.apiVersion = implied.apiVersion
	}
	return written
}

func (t typeMeta) group() string {
	group, _, found := strings.Cut(t.apiVersion, "/")
	if !found {
		return ""
	}
	return group
}

func (t typeMeta) isList() bool { return strings.HasSuffix(t.kind, "List") }

// item is the type of a typed List's items.
func (t typeMeta) item() typeMeta {
	return typeMeta{t.apiVersion, strings.TrimSuffix(t.kind, "List")}
}

// builtIn is a kind of Kubernetes itself that bears on scheduling.
type builtIn struct {
	typeMeta
	// strict is set for the kinds whose faults are reported.
	strict bool
	create func() metav1.Object
}

func create[T any, P interface {
	*T
	metav1.Object
}]() metav1.Object {
	return P(new(T))
}

// Webhooks is a configuration of either kind. Those that mutate have all the fields of the others.
type Webhooks = admissionv1.MutatingWebhookConfiguration

var builtIns = []builtIn{
	{typeMeta{"apps/v1", "Deployment"}, true, create[appsv1.Deployment]},
	{typeMeta{"apps/v1", "StatefulSet"}, true, create[appsv1.StatefulSet]},
	{typeMeta{"apps/v1", "DaemonSet"}, true, create[appsv1.DaemonSet]},
	{typeMeta{"apps/v1", "ReplicaSet"}, true, create[appsv1.ReplicaSet]},
	{typeMeta{"batch/v1", "Job"}, true, create[batchv1.Job]},
	{typeMeta{"batch/v1", "CronJob"}, true, create[batchv1.CronJob]},
	{typeMeta{"v1", "Pod"}, true, create[corev1.Pod]},
	{typeMeta{"v1", "ReplicationController"}, true, create[corev1.ReplicationController]},
	{typeMeta{"policy/v1", "PodDisruptionBudget"}, true, create[policyv1.PodDisruptionBudget]},
	{typeMeta{"autoscaling/v2", "HorizontalPodAutoscaler"}, true, create[autoscalingv2.HorizontalPodAutoscaler]},
	{typeMeta{"scheduling.k8s.io/v1", "PriorityClass"}, true, create[schedulingv1.PriorityClass]},
	{typeMeta{"v1", "Node"}, false, create[corev1.Node]},
	{typeMeta{"v1", "Namespace"}, false, create[corev1.Namespace]},
	{typeMeta{"v1", "Service"}, false, create[corev1.Service]},
	{typeMeta{"v1", "LimitRange"}, false, create[corev1.LimitRange]},
	{typeMeta{"v1", "ResourceQuota"}, false, create[corev1.ResourceQuota]},
	{typeMeta{"v1", "PersistentVolume"}, false, create[corev1.PersistentVolume]},
	{typeMeta{"v1", "PersistentVolumeClaim"}, false, create[corev1.PersistentVolumeClaim]},
	{typeMeta{"node.k8s.io/v1", "RuntimeClass"}, false, create[nodev1.RuntimeClass]},
	{typeMeta{"storage.k8s.io/v1", "StorageClass"}, false, create[storagev1.StorageClass]},
	{typeMeta{"storage.k8s.io/v1", "CSINode"}, false, create[storagev1.CSINode]},
	{typeMeta{"admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"}, false, create[Webhooks]},
	{typeMeta{"admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"}, false, create[Webhooks]},
}

func strictKindNames() []string {
	var names []string
	for _, kind := range builtIns {
		if kind.strict {
			names = append(names, kind.kind)
		}
	}
	return names
}

// findBuiltIn matches by group and kind. The group of a custom resource always
// has a dot, so a group without one can only mean Kubernetes' own kind, as in
// extensions/v1beta1 or the slip app/v1.
func findBuiltIn(written typeMeta) (builtIn, bool) {
	for _, kind := range builtIns {
		if kind.kind != written.kind {
			continue
		}
		group := written.group()
		return kind, group == kind.group() || kind.strict && !strings.Contains(group, ".") && isKubernetesGroup(group)
	}
	return builtIn{}, false
}

func isKubernetesGroup(group string) bool {
	return slices.Contains(
		[]string{"", "core", "app", "apps", "extensions", "batch", "policy", "autoscaling", "scheduling"},
		strings.ToLower(group),
	)
}

// misspeltKind is the fault of a kind that its group of Kubernetes' own does not
// have, but that is near one it has.
func misspeltKind(written typeMeta) (Fault, bool) {
	var known []string
	for _, kind := range builtIns {
		if kind.strict && kind.apiVersion == written.apiVersion {
			known = append(known, kind.kind)
		}
	}
	meant, near := text.Closest(written.kind, known)
	if !near {
		return Fault{}, false
	}
	return Fault{
		Field: source.Field{"kind"},
		Message: fmt.Sprintf(
			"kind is %s, which %s does not have; did you mean %s?",
			source.Quote(written.kind),
			written.apiVersion,
			meant,
		),
		Remedy: "write kind: " + meant,
	}, true
}

// unservedFault is the fault of an apiVersion that no supported release serves.
func unservedFault(written typeMeta, kind builtIn) (Fault, bool) {
	if written.apiVersion == kind.apiVersion || written == autoscalerV1 ||
		strings.ContainsAny(written.apiVersion, "${") {
		return Fault{}, false
	}
	return Fault{
		Field: source.Field{"apiVersion"},
		Message: fmt.Sprintf(
			"apiVersion is %s, under which no supported release of Kubernetes serves a %s",
			source.Quote(written.apiVersion),
			kind.kind,
		),
		Remedy: "use apiVersion: " + kind.apiVersion,
	}, true
}

// isClusterScoped knows Kubernetes' own kinds. Of a custom resource only the
// name can tell.
func isClusterScoped(group, kind string) bool {
	switch group {
	case "":
		return kind == "Node" || kind == "Namespace" || kind == "PersistentVolume"
	case "scheduling.k8s.io":
		return kind == "PriorityClass"
	case "storage.k8s.io":
		return kind != "CSIStorageCapacity"
	case "networking.k8s.io", "gateway.networking.k8s.io", "resource.k8s.io", "snapshot.storage.k8s.io":
		return strings.HasSuffix(kind, "Class")
	case "node.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "admissionregistration.k8s.io",
		"flowcontrol.apiserver.k8s.io", "karpenter.sh", "karpenter.k8s.aws":
		return true
	}
	return kind == "PodSecurityPolicy" || strings.HasPrefix(kind, "Cluster") && kind != "Cluster"
}
