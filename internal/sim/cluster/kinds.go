package cluster

import (
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

var (
	replicatedFields = Fields{Replicas: source.Dotted("spec.replicas"), PodSpec: source.Dotted("spec.template.spec")}
	deploymentFields = withStrategy(replicatedFields, "strategy")
	statefulFields   = withStrategy(replicatedFields, "updateStrategy")
	daemonFields     = withStrategy(Fields{PodSpec: replicatedFields.PodSpec}, "updateStrategy")
)

func withStrategy(fields Fields, key string) Fields {
	fields.Strategy = source.Field{"spec", key}
	fields.Rolling = fields.Strategy.Key("rollingUpdate")
	return fields
}

// workloadOf knows Kubernetes' own kinds that make pods. It returns nil for any other.
func (c *Cluster) workloadOf(object *manifest.Object) *Workload {
	var w *Workload
	switch o := object.Value.(type) {
	case *appsv1.Deployment:
		w = &Workload{Controller: Deployment, Replicas: intOr(o.Spec.Replicas, 1), Selector: o.Spec.Selector,
			Template: &o.Spec.Template, Fields: deploymentFields, Strategy: deploymentStrategy(&o.Spec.Strategy)}
		if o.Spec.Paused {
			w.Paused = true
			w.Replicas = 0
			w.Strategy.Kind = NoRollout
		}
	case *appsv1.StatefulSet:
		w = c.statefulSet(&o.Spec)
	case *appsv1.DaemonSet:
		w = &Workload{Controller: DaemonSet, Replicas: 1, Selector: o.Spec.Selector,
			Template: &o.Spec.Template, Fields: daemonFields, Strategy: daemonStrategy(&o.Spec.UpdateStrategy)}
	case *appsv1.ReplicaSet:
		w = &Workload{Controller: ReplicaSet, Replicas: intOr(o.Spec.Replicas, 1), Selector: o.Spec.Selector,
			Template: &o.Spec.Template, Fields: replicatedFields}
	case *corev1.ReplicationController:
		w = replicationController(&o.Spec)
	case *batchv1.Job:
		w = job(&o.Spec, source.Field{"spec"})
	case *batchv1.CronJob:
		w = job(&o.Spec.JobTemplate.Spec, source.Dotted("spec.jobTemplate.spec"))
		if o.Spec.Suspend != nil && *o.Spec.Suspend {
			w.Replicas = 0
		}
	case *corev1.Pod:
		w = &Workload{Controller: BarePod, Replicas: 1, Fields: Fields{PodSpec: source.Field{"spec"}},
			Template: &corev1.PodTemplateSpec{ObjectMeta: o.ObjectMeta, Spec: o.Spec}}
		if finished(o) {
			w.Replicas = 0
		}
	default:
		return nil
	}
	w.Object = object
	w.Replicas = max(w.Replicas, 0)
	w.Declared = w.Replicas
	return w
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func (c *Cluster) statefulSet(spec *appsv1.StatefulSetSpec) *Workload {
	w := &Workload{Controller: StatefulSet, Replicas: intOr(spec.Replicas, 1), Selector: spec.Selector,
		Template: &spec.Template, Fields: statefulFields, Strategy: statefulStrategy(&spec.UpdateStrategy, c.Release),
		Ordered: spec.PodManagementPolicy != appsv1.ParallelPodManagement, ClaimTemplates: spec.VolumeClaimTemplates}
	if spec.Ordinals != nil {
		w.FirstOrdinal = int(spec.Ordinals.Start)
	}
	return w
}

func replicationController(spec *corev1.ReplicationControllerSpec) *Workload {
	w := &Workload{
		Controller: ReplicaSet,
		Replicas:   intOr(spec.Replicas, 1),
		Template:   spec.Template,
		Fields:     replicatedFields,
	}
	if w.Template == nil {
		w.Template = &corev1.PodTemplateSpec{}
	}
	w.Selector = &metav1.LabelSelector{MatchLabels: spec.Selector}
	if len(spec.Selector) == 0 {
		w.Selector.MatchLabels = w.Template.Labels
	}
	return w
}

const defaultBackoffLimit = 6

func job(spec *batchv1.JobSpec, at source.Field) *Workload {
	w := &Workload{
		Controller:  Job,
		Template:    &spec.Template,
		Replicas:    min(intOr(spec.Parallelism, 1), intOr(spec.Completions, math.MaxInt32)),
		Indexed:     spec.CompletionMode != nil && *spec.CompletionMode == batchv1.IndexedCompletion,
		Disruptions: intOr(spec.BackoffLimit, defaultBackoffLimit),
		AwaitsExit: spec.PodFailurePolicy != nil ||
			spec.PodReplacementPolicy != nil && *spec.PodReplacementPolicy == batchv1.Failed,
		Fields: Fields{Replicas: at.Key("parallelism"), PodSpec: at.Key("template", "spec")},
	}
	if spec.Suspend != nil && *spec.Suspend {
		w.Replicas = 0
	}
	if ignoresDisruption(spec.PodFailurePolicy) || spec.BackoffLimit == nil && spec.BackoffLimitPerIndex != nil {
		w.Disruptions = math.MaxInt32
	}
	return w
}

func ignoresDisruption(policy *batchv1.PodFailurePolicy) bool {
	return policy != nil && slices.ContainsFunc(policy.Rules, func(rule batchv1.PodFailurePolicyRule) bool {
		return rule.Action == batchv1.PodFailurePolicyActionIgnore &&
			slices.ContainsFunc(rule.OnPodConditions, func(on batchv1.PodFailurePolicyOnPodConditionsPattern) bool {
				return on.Type == corev1.DisruptionTarget
			})
	})
}
