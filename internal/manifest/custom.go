package manifest

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// CustomWorkload is a custom resource that makes pods: an Argo Rollout, a
// Prometheus or Alertmanager, or a kind that the config maps.
type CustomWorkload struct {
	metav1.ObjectMeta
	// Stateful is set when an operator runs it as a Parallel StatefulSet.
	// Otherwise it acts as a Deployment with Strategy.
	Stateful bool
	Replicas *int32
	// Strategy is nil when it is not known how the pods are replaced.
	Strategy *appsv1.DeploymentStrategy
	Template corev1.PodTemplateSpec
	// Claims are the volume claim templates of a stateful resource.
	Claims []corev1.PersistentVolumeClaim
	// TemplateFrom names the Deployment that lends its template, if one does.
	TemplateFrom string
	// Partial is set when an operator adds to Template, so that its labels
	// and containers are not all that the pods will have.
	Partial bool

	ReplicasField source.Field
	// PodSpecField is the mapping that holds affinity, tolerations and so on.
	PodSpecField source.Field
	// RollingField is the mapping that holds maxSurge and maxUnavailable.
	RollingField source.Field
}

// WorkloadMapping tells where a custom resource keeps its pods.
type WorkloadMapping struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	// Replicas and Template are dotted paths, such as spec.template.
	Replicas string `json:"replicas"`
	Template string `json:"template"`
}

// ScaledObject is a KEDA autoscaler, with KEDA's defaults filled in.
type ScaledObject struct {
	metav1.ObjectMeta
	TargetGroup, TargetKind, TargetName string
	MinReplicas, MaxReplicas            int32
}

// NodePool is a Karpenter pool.
type NodePool struct {
	metav1.ObjectMeta
	NodeLabels   map[string]string
	Taints       []corev1.Taint
	Requirements []corev1.NodeSelectorRequirement
	Limits       corev1.ResourceList
}
