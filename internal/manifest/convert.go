package manifest

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var autoscalerV1 = typeMeta{apiVersion: "autoscaling/v1", kind: "HorizontalPodAutoscaler"}

// autoscalerV1 decodes a HorizontalPodAutoscaler of autoscaling/v1, and converts it to v2.
func (d *decoder) autoscalerV1() *autoscalingv2.HorizontalPodAutoscaler {
	var old autoscalingv1.HorizontalPodAutoscaler
	d.decode(nil, &old)
	autoscaler := &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: old.ObjectMeta,
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference(old.Spec.ScaleTargetRef),
			MinReplicas:    old.Spec.MinReplicas,
			MaxReplicas:    old.Spec.MaxReplicas,
		},
	}
	if percent := old.Spec.TargetCPUUtilizationPercentage; percent != nil {
		autoscaler.Spec.Metrics = []autoscalingv2.MetricSpec{{
			Type: autoscalingv2.ResourceMetricSourceType,
			Resource: &autoscalingv2.ResourceMetricSource{
				Name: corev1.ResourceCPU,
				Target: autoscalingv2.MetricTarget{
					Type:               autoscalingv2.UtilizationMetricType,
					AverageUtilization: percent,
				},
			},
		}}
	}
	return autoscaler
}

// defaultSelector does what the beta versions of the workloads did: without a
// selector, they selected the labels of their template.
func defaultSelector(value metav1.Object) {
	fill := func(selector **metav1.LabelSelector, template *corev1.PodTemplateSpec) {
		if *selector == nil {
			*selector = &metav1.LabelSelector{MatchLabels: template.Labels}
		}
	}
	switch workload := value.(type) {
	case *appsv1.Deployment:
		fill(&workload.Spec.Selector, &workload.Spec.Template)
	case *appsv1.StatefulSet:
		fill(&workload.Spec.Selector, &workload.Spec.Template)
	case *appsv1.DaemonSet:
		fill(&workload.Spec.Selector, &workload.Spec.Template)
	case *appsv1.ReplicaSet:
		fill(&workload.Spec.Selector, &workload.Spec.Template)
	}
}
