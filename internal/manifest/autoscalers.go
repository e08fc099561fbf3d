package manifest

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// ScaledObject is a KEDA autoscaler, with KEDA's defaults filled in.
type ScaledObject struct {
	metav1.ObjectMeta
	TargetKind, TargetName   string
	MinReplicas, MaxReplicas int32
	// Paused is set while it scales nothing. PausedAt is then the count that it holds, if it names one.
	Paused   bool
	PausedAt *int32
	Metrics  []Utilization
}

// Utilization is a metric that is worked out from requests.
type Utilization struct {
	Resource corev1.ResourceName
	// Container is empty if all count.
	Container string
	Field     source.Field
}

func (d *decoder) scaledObject() metav1.Object {
	const kedaMaxReplicas = 100
	target := valueAt(d, spec.Key("scaleTargetRef"), corev1.ObjectReference{})
	scaled := &ScaledObject{
		ObjectMeta: d.metadata(),
		TargetKind: cmp.Or(target.Kind, "Deployment"),
		TargetName: target.Name,
		MinReplicas: valueAt[int32](
			d,
			spec.Key("minReplicaCount"),
			0,
		),
		MaxReplicas: valueAt[int32](d, spec.Key("maxReplicaCount"), kedaMaxReplicas),
	}
	scaled.Paused, _ = strconv.ParseBool(scaled.Annotations["autoscaling.keda.sh/paused"])
	if count, err := strconv.ParseUint(scaled.Annotations["autoscaling.keda.sh/paused-replicas"], 10, 31); err == nil {
		scaled.Paused = true
		scaled.PausedAt = new(int32(count))
	}
	for _, trigger := range d.items(spec.Key("triggers")) {
		text := func(keys ...string) string { return source.GetString(d.root, trigger.Key(keys...)...) }
		if name := text(
			"type",
		); (name == "cpu" || name == "memory") &&
			cmp.Or(text("metricType"), text("metadata", "type")) == "Utilization" {
			scaled.Metrics = append(
				scaled.Metrics,
				Utilization{corev1.ResourceName(name), text("metadata", "containerName"), trigger},
			)
		}
	}
	return scaled
}

// VerticalAutoscaler is a VerticalPodAutoscaler.
type VerticalAutoscaler struct {
	metav1.ObjectMeta
	Target corev1.ObjectReference
	// Evicts is set in the modes that replace running pods.
	Evicts   bool
	Policies []ContainerPolicy
}

// ContainerPolicy bounds the recommendations for a container, or with "*" for the others.
type ContainerPolicy struct {
	ContainerName       string                `json:"containerName"`
	Mode                string                `json:"mode"`
	MaxAllowed          corev1.ResourceList   `json:"maxAllowed"`
	ControlledResources []corev1.ResourceName `json:"controlledResources"`
}

func (d *decoder) verticalAutoscaler() metav1.Object {
	mode := valueAt(d, spec.Key("updatePolicy", "updateMode"), "Auto")
	return &VerticalAutoscaler{
		ObjectMeta: d.metadata(), Target: valueAt(d, spec.Key("targetRef"), corev1.ObjectReference{}),
		Evicts:   mode == "Auto" || mode == "Recreate" || mode == "InPlaceOrRecreate",
		Policies: valueAt[[]ContainerPolicy](d, spec.Key("resourcePolicy", "containerPolicies"), nil),
	}
}
