package cluster

import (
	"math"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

var (
	replicaSetFields = manifest.Fields{
		Replicas: source.Dotted("spec.replicas"),
		PodSpec:  source.Dotted("spec.template.spec"),
	}
	deploymentFields  = withStrategy(replicaSetFields, "strategy")
	statefulSetFields = withStrategy(replicaSetFields, "updateStrategy")
	daemonSetFields   = withStrategy(manifest.Fields{PodSpec: replicaSetFields.PodSpec}, "updateStrategy")
	podFields         = manifest.Fields{PodSpec: source.Dotted("spec")}
)

func withStrategy(fields manifest.Fields, key string) manifest.Fields {
	fields.Strategy = source.Field{"spec", key}
	fields.Rolling = fields.Strategy.Key("rollingUpdate")
	return fields
}

func (b *builder) readWorkloads() {
	for _, object := range b.Objects {
		if w := workloadOf(object, b.Release); w != nil {
			b.Workloads = append(b.Workloads, w)
		}
	}
}

// workloadOf knows Kubernetes' own kinds that make pods. It returns nil for any other.
func workloadOf(object *manifest.Object, release kube.Release) *Workload {
	var w *Workload
	switch value := object.Value.(type) {
	case *appsv1.Deployment:
		w = fromDeployment(&value.Spec)
	case *appsv1.StatefulSet:
		w = fromStatefulSet(&value.Spec, release)
	case *appsv1.DaemonSet:
		w = fromDaemonSet(&value.Spec)
	case *appsv1.ReplicaSet:
		w = fromReplicaSet(&value.Spec)
	case *corev1.ReplicationController:
		w = fromReplicationController(&value.Spec)
	case *batchv1.Job:
		w = fromJob(&value.Spec, source.Dotted("spec"))
	case *batchv1.CronJob:
		w = fromCronJob(&value.Spec)
	case *corev1.Pod:
		w = fromPod(value)
	default:
		return nil
	}
	w.Object = object
	w.Replicas = max(w.Replicas, 0)
	w.DeclaredReplicas = w.Replicas
	return w
}

func fromDeployment(spec *appsv1.DeploymentSpec) *Workload {
	w := &Workload{
		Controller: Deployment,
		Replicas:   intOr(spec.Replicas, 1),
		Selector:   spec.Selector,
		Template:   &spec.Template,
		Fields:     deploymentFields,
		Strategy:   deploymentStrategy(&spec.Strategy),
	}
	if spec.Paused {
		w.Paused = true
		w.Replicas = 0
		w.Strategy.Kind = NoRollout
	}
	return w
}

func fromStatefulSet(spec *appsv1.StatefulSetSpec, release kube.Release) *Workload {
	w := &Workload{
		Controller:     StatefulSet,
		Replicas:       intOr(spec.Replicas, 1),
		Selector:       spec.Selector,
		Template:       &spec.Template,
		Fields:         statefulSetFields,
		Strategy:       statefulSetStrategy(&spec.UpdateStrategy, release),
		Ordered:        spec.PodManagementPolicy != appsv1.ParallelPodManagement,
		ClaimTemplates: spec.VolumeClaimTemplates,
	}
	if spec.Ordinals != nil {
		w.FirstOrdinal = int(spec.Ordinals.Start)
	}
	return w
}

func fromDaemonSet(spec *appsv1.DaemonSetSpec) *Workload {
	return &Workload{
		Controller: DaemonSet,
		Replicas:   1,
		Selector:   spec.Selector,
		Template:   &spec.Template,
		Fields:     daemonSetFields,
		Strategy:   daemonSetStrategy(&spec.UpdateStrategy),
	}
}

func fromReplicaSet(spec *appsv1.ReplicaSetSpec) *Workload {
	return &Workload{
		Controller: ReplicaSet,
		Replicas:   intOr(spec.Replicas, 1),
		Selector:   spec.Selector,
		Template:   &spec.Template,
		Fields:     replicaSetFields,
	}
}

func fromReplicationController(spec *corev1.ReplicationControllerSpec) *Workload {
	template := spec.Template
	if template == nil {
		template = &corev1.PodTemplateSpec{}
	}
	selected := spec.Selector
	if len(selected) == 0 {
		selected = template.Labels
	}
	return &Workload{
		Controller: ReplicaSet,
		Replicas:   intOr(spec.Replicas, 1),
		Selector:   &metav1.LabelSelector{MatchLabels: selected},
		Template:   template,
		Fields:     replicaSetFields,
	}
}

// fromJob takes the field at which the spec is written.
func fromJob(spec *batchv1.JobSpec, at source.Field) *Workload {
	w := &Workload{
		Controller:          Job,
		Replicas:            min(intOr(spec.Parallelism, 1), intOr(spec.Completions, math.MaxInt32)),
		Template:            &spec.Template,
		Fields:              manifest.Fields{Replicas: at.Key("parallelism"), PodSpec: at.Key("template", "spec")},
		Indexed:             isSetTo(spec.CompletionMode, batchv1.IndexedCompletion),
		SurvivedDisruptions: survivedDisruptions(spec),
		AwaitsExit:          spec.PodFailurePolicy != nil || isSetTo(spec.PodReplacementPolicy, batchv1.Failed),
	}
	w.Suspended = isSetTo(spec.Suspend, true)
	return w
}

func survivedDisruptions(spec *batchv1.JobSpec) int {
	const defaultBackoffLimit = 6
	limitsOnlyPerIndex := spec.BackoffLimit == nil && spec.BackoffLimitPerIndex != nil
	if limitsOnlyPerIndex || ignoresDisruption(spec.PodFailurePolicy) {
		return math.MaxInt32
	}
	return intOr(spec.BackoffLimit, defaultBackoffLimit)
}

func ignoresDisruption(failurePolicy *batchv1.PodFailurePolicy) bool {
	if failurePolicy == nil {
		return false
	}
	for _, rule := range failurePolicy.Rules {
		for _, condition := range rule.OnPodConditions {
			if rule.Action == batchv1.PodFailurePolicyActionIgnore && condition.Type == corev1.DisruptionTarget {
				return true
			}
		}
	}
	return false
}

func fromCronJob(spec *batchv1.CronJobSpec) *Workload {
	w := fromJob(&spec.JobTemplate.Spec, source.Dotted("spec.jobTemplate.spec"))
	w.Suspended = w.Suspended || isSetTo(spec.Suspend, true)
	return w
}

func fromPod(pod *corev1.Pod) *Workload {
	w := &Workload{
		Controller: BarePod,
		Replicas:   1,
		Template:   &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec},
		Fields:     podFields,
	}
	if hasFinished(pod) {
		w.Replicas = 0
	}
	return w
}

func hasFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func intOr(optional *int32, fallback int) int {
	if optional == nil {
		return fallback
	}
	return int(*optional)
}

func isSetTo[T comparable](optional *T, value T) bool { return optional != nil && *optional == value }
