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
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// typeMeta is an object's apiVersion and kind, as written.
type typeMeta struct{ apiVersion, kind string }

// typeOf reads a node's type. The items of a typed List may leave out the type that it implies.
func typeOf(node *yaml.Node, implied typeMeta) typeMeta {
	if node.Kind != yaml.MappingNode {
		return typeMeta{}
	}
	written := typeMeta{
		apiVersion: source.GetString(node, "apiVersion"),
		kind:       cmp.Or(source.GetString(node, "kind"), implied.kind),
	}
	if written.apiVersion != "" {
		return written
	}
	switch written.kind {
	case "List":
		written.apiVersion = "v1"
	case implied.kind:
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

// itemType is the type of a typed List's items.
func (t typeMeta) itemType() typeMeta {
	return typeMeta{apiVersion: t.apiVersion, kind: strings.TrimSuffix(t.kind, "List")}
}

// builtIn is a kind of Kubernetes itself that bears on scheduling.
type builtIn struct {
	typeMeta
	// strict is set for the kinds whose faults are reported.
	strict bool
	create func() metav1.Object
}

// objectPointer is a *T that is a Kubernetes object.
type objectPointer[T any] interface {
	*T
	metav1.Object
}

func lenientKind[T any, P objectPointer[T]](apiVersion, kind string) builtIn {
	return builtIn{
		typeMeta: typeMeta{apiVersion: apiVersion, kind: kind},
		create:   func() metav1.Object { return P(new(T)) },
	}
}

func strictKind[T any, P objectPointer[T]](apiVersion, kind string) builtIn {
	row := lenientKind[T, P](apiVersion, kind)
	row.strict = true
	return row
}

// Webhooks is a mutating or a validating webhook configuration. The first has all the fields of the second.
type Webhooks = admissionv1.MutatingWebhookConfiguration

var builtIns = []builtIn{
	strictKind[appsv1.Deployment]("apps/v1", "Deployment"),
	strictKind[appsv1.StatefulSet]("apps/v1", "StatefulSet"),
	strictKind[appsv1.DaemonSet]("apps/v1", "DaemonSet"),
	strictKind[appsv1.ReplicaSet]("apps/v1", "ReplicaSet"),
	strictKind[batchv1.Job]("batch/v1", "Job"),
	strictKind[batchv1.CronJob]("batch/v1", "CronJob"),
	strictKind[corev1.Pod]("v1", "Pod"),
	strictKind[corev1.ReplicationController]("v1", "ReplicationController"),
	strictKind[policyv1.PodDisruptionBudget]("policy/v1", "PodDisruptionBudget"),
	strictKind[autoscalingv2.HorizontalPodAutoscaler]("autoscaling/v2", "HorizontalPodAutoscaler"),
	strictKind[schedulingv1.PriorityClass]("scheduling.k8s.io/v1", "PriorityClass"),
	lenientKind[corev1.Node]("v1", "Node"),
	lenientKind[corev1.Namespace]("v1", "Namespace"),
	lenientKind[corev1.Service]("v1", "Service"),
	lenientKind[corev1.LimitRange]("v1", "LimitRange"),
	lenientKind[corev1.ResourceQuota]("v1", "ResourceQuota"),
	lenientKind[corev1.PersistentVolume]("v1", "PersistentVolume"),
	lenientKind[corev1.PersistentVolumeClaim]("v1", "PersistentVolumeClaim"),
	lenientKind[nodev1.RuntimeClass]("node.k8s.io/v1", "RuntimeClass"),
	lenientKind[storagev1.StorageClass]("storage.k8s.io/v1", "StorageClass"),
	lenientKind[storagev1.CSINode]("storage.k8s.io/v1", "CSINode"),
	lenientKind[storagev1.CSIDriver]("storage.k8s.io/v1", "CSIDriver"),
	lenientKind[storagev1.CSIStorageCapacity]("storage.k8s.io/v1", "CSIStorageCapacity"),
	lenientKind[resourcev1.DeviceClass]("resource.k8s.io/v1", "DeviceClass"),
	lenientKind[resourcev1.ResourceSlice]("resource.k8s.io/v1", "ResourceSlice"),
	lenientKind[resourcev1.ResourceClaim]("resource.k8s.io/v1", "ResourceClaim"),
	lenientKind[resourcev1.ResourceClaimTemplate]("resource.k8s.io/v1", "ResourceClaimTemplate"),
	lenientKind[Webhooks]("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"),
	lenientKind[Webhooks]("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"),
}

func isStrictKind(name string) bool {
	return slices.ContainsFunc(builtIns, func(row builtIn) bool { return row.strict && row.kind == name })
}

// undottedGroups can only mean Kubernetes' own kinds, since the group of a custom resource
// always has a dot. They include old groups such as extensions, and typos such as app.
var undottedGroups = []string{"", "core", "app", "apps", "extensions", "batch", "policy", "autoscaling", "scheduling"}

// findBuiltIn matches by group and kind. A strict kind also matches under the wrong
// one of Kubernetes' groups, so that the mistake is reported.
func findBuiltIn(written typeMeta) (builtIn, bool) {
	for _, row := range builtIns {
		if row.kind != written.kind {
			continue
		}
		if written.group() == row.group() {
			return row, true
		}
		return row, row.strict && slices.Contains(undottedGroups, strings.ToLower(written.group()))
	}
	return builtIn{}, false
}

// misspeltKindFault is the fault of a kind that is spelt nearly as a strict kind of the same apiVersion.
func misspeltKindFault(written typeMeta) (FieldError, bool) {
	var known []string
	for _, row := range builtIns {
		if row.strict && row.apiVersion == written.apiVersion {
			known = append(known, row.kind)
		}
	}
	meant, isNear := text.Closest(written.kind, known)
	if !isNear {
		return FieldError{}, false
	}
	const message = "kind is %s, which %s does not have; did you mean %s?"
	return FieldError{
		Field:   source.Field{"kind"},
		Message: fmt.Sprintf(message, source.Quote(written.kind), written.apiVersion, meant),
		Remedy:  "write kind: " + meant,
	}, true
}

// isServedAs reports whether a supported Kubernetes may serve the kind under the apiVersion that is written.
func (b builtIn) isServedAs(written typeMeta) bool {
	isPlaceholder := strings.ContainsAny(written.apiVersion, "${")
	return written.apiVersion == b.apiVersion || written == autoscalerV1 || isPlaceholder
}

func unservedFault(written typeMeta, kind builtIn) FieldError {
	const message = "apiVersion is %s, under which no supported release of Kubernetes serves a %s"
	return FieldError{
		Field:   source.Field{"apiVersion"},
		Message: fmt.Sprintf(message, source.Quote(written.apiVersion), kind.kind),
		Remedy:  "use apiVersion: " + kind.apiVersion,
	}
}

// isClusterScoped knows Kubernetes' own kinds. For a custom resource it guesses from the kind's name.
func isClusterScoped(group, kind string) bool {
	switch group {
	case "":
		return kind == "Node" || kind == "Namespace" || kind == "PersistentVolume"
	case "scheduling.k8s.io":
		return kind == "PriorityClass"
	case "storage.k8s.io":
		return kind != "CSIStorageCapacity"
	case "resource.k8s.io":
		return !strings.HasPrefix(kind, "ResourceClaim")
	case KueueGroup:
		return kind != "LocalQueue" && kind != "Workload"
	case "networking.k8s.io", "gateway.networking.k8s.io", "snapshot.storage.k8s.io":
		return strings.HasSuffix(kind, "Class")
	case "node.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "admissionregistration.k8s.io",
		"flowcontrol.apiserver.k8s.io", "karpenter.sh", "karpenter.k8s.aws":
		return true
	}
	// A ClusterRole or a ClusterIssuer is cluster-scoped, but the Cluster of a database operator is not.
	hasClusterPrefix := strings.HasPrefix(kind, "Cluster") && kind != "Cluster"
	return hasClusterPrefix || strings.HasPrefix(kind, "VirtualMachineCluster") || kind == "PodSecurityPolicy"
}
