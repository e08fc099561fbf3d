package manifest

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// ScaledObject is a KEDA autoscaler, with KEDA's defaults filled in.
type ScaledObject struct {
	metav1.ObjectMeta
	TargetKind, TargetName   string
	MinReplicas, MaxReplicas int32
	// Paused is set while it scales nothing.
	Paused bool
	// PausedAt is the count that it holds while it is paused, if it names one.
	PausedAt *int32
	Metrics  []Utilization
}

// Utilization is a metric that is a percentage of a pod's requests.
type Utilization struct {
	Resource corev1.ResourceName
	// Container is empty if all containers count.
	Container string
	Field     source.Field
}

func (d *decoder) scaledObject() metav1.Object {
	const kedaMaxReplicas = 100
	target := valueAt(d, spec.Key("scaleTargetRef"), corev1.ObjectReference{})
	scaled := &ScaledObject{
		ObjectMeta:  d.metadata(),
		TargetKind:  cmp.Or(target.Kind, "Deployment"),
		TargetName:  target.Name,
		MinReplicas: valueAt[int32](d, spec.Key("minReplicaCount"), 0),
		MaxReplicas: valueAt[int32](d, spec.Key("maxReplicaCount"), kedaMaxReplicas),
	}
	scaled.Paused, _ = strconv.ParseBool(scaled.Annotations["autoscaling.keda.sh/paused"])
	pausedReplicas := scaled.Annotations["autoscaling.keda.sh/paused-replicas"]
	const positiveInt32Bits = 31
	if count, err := strconv.ParseUint(pausedReplicas, 10, positiveInt32Bits); err == nil {
		scaled.Paused = true
		scaled.PausedAt = new(int32(count))
	}
	for _, trigger := range d.items(spec.Key("triggers")) {
		if metric, ok := d.utilizationOf(trigger); ok {
			scaled.Metrics = append(scaled.Metrics, metric)
		}
	}
	return scaled
}

func (d *decoder) utilizationOf(trigger source.Field) (Utilization, bool) {
	node := source.Get(d.root, trigger...)
	name := corev1.ResourceName(source.GetString(node, "type"))
	isResource := name == corev1.ResourceCPU || name == corev1.ResourceMemory
	metricType := cmp.Or(source.GetString(node, "metricType"), source.GetString(node, "metadata", "type"))
	if !isResource || metricType != "Utilization" {
		return Utilization{}, false
	}
	container := source.GetString(node, "metadata", "containerName")
	return Utilization{Resource: name, Container: container, Field: trigger}, true
}

// VerticalAutoscaler is a VerticalPodAutoscaler.
type VerticalAutoscaler struct {
	metav1.ObjectMeta
	Target corev1.ObjectReference
	// Evicts is set in the modes that replace running pods.
	Evicts bool
	// Resizes is set unless it only recommends.
	Resizes  bool
	Policies []ContainerPolicy
}

// Targets reports whether the autoscaler, which is in a namespace, names a workload.
func (v *VerticalAutoscaler) Targets(namespace string, workload finding.Object) bool {
	return workload.Kind == v.Target.Kind && workload.Name == v.Target.Name && workload.Namespace == namespace
}

// ContainerPolicy bounds the recommendations for one container. The name "*" stands for those without a policy.
type ContainerPolicy struct {
	ContainerName       string                `json:"containerName"`
	Mode                string                `json:"mode"`
	MaxAllowed          corev1.ResourceList   `json:"maxAllowed"`
	ControlledResources []corev1.ResourceName `json:"controlledResources"`
}

func (d *decoder) verticalAutoscaler() metav1.Object {
	mode := valueAt(d, spec.Key("updatePolicy", "updateMode"), "Auto")
	return &VerticalAutoscaler{
		ObjectMeta: d.metadata(),
		Target:     valueAt(d, spec.Key("targetRef"), corev1.ObjectReference{}),
		Evicts:     mode == "Auto" || mode == "Recreate" || mode == "InPlaceOrRecreate",
		Resizes:    mode != "Off",
		Policies:   valueAt[[]ContainerPolicy](d, spec.Key("resourcePolicy", "containerPolicies"), nil),
	}
}
