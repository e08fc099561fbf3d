package validate

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Immutable is a field whose update the API server refuses.
type Immutable struct {
	Object *manifest.Object
	Field  source.Field
	// MayBeGone is set if the old object may have deleted itself by then.
	MayBeGone bool
}

// fixed is a field, with its old and new value as the API server stores them.
type fixed struct {
	field string
	same  bool
}

func kept[T any](field string, before, after T) fixed {
	return fixed{field, equality.Semantic.DeepEqual(before, after)}
}

// Update lists the changes to an object that are refused. It has none for an
// object that its tool deletes and makes again.
func Update(before, after *manifest.Object) (refused []Immutable) {
	if after.Value == nil || reflect.TypeOf(before.Value) != reflect.TypeOf(after.Value) || Recreated(after) {
		return nil
	}
	job, _ := before.Value.(*batchv1.Job)
	for _, f := range fixedFields(before.Value, after.Value) {
		if field := source.Dotted(f.field); !f.same && !before.Undecided(field) && !after.Undecided(field) {
			refused = append(refused, Immutable{after, field, job != nil && job.Spec.TTLSecondsAfterFinished != nil})
		}
	}
	return refused
}

// Recreated reports whether an object is replaced as a whole, as hooks are.
func Recreated(object *manifest.Object) bool {
	notes := object.Value.GetAnnotations()
	options := notes["argocd.argoproj.io/sync-options"]
	return object.Sync.Recreates || object.Value.GetName() == "" ||
		notes["helm.sh/hook"]+notes["argocd.argoproj.io/hook"] != "" ||
		strings.Contains(options, "Replace=true") && strings.Contains(options, "Force=true") ||
		strings.EqualFold(cmp.Or(notes[fluxForce], object.Value.GetLabels()[fluxForce]), "enabled")
}

const fluxForce = "kustomize.toolkit.fluxcd.io/force"

func fixedFields(before, after metav1.Object) []fixed {
	switch b := after.(type) {
	case *appsv1.Deployment:
		return []fixed{kept("spec.selector", before.(*appsv1.Deployment).Spec.Selector, b.Spec.Selector)}
	case *appsv1.DaemonSet:
		return []fixed{kept("spec.selector", before.(*appsv1.DaemonSet).Spec.Selector, b.Spec.Selector)}
	case *appsv1.ReplicaSet:
		return []fixed{kept("spec.selector", before.(*appsv1.ReplicaSet).Spec.Selector, b.Spec.Selector)}
	case *appsv1.StatefulSet:
		a := before.(*appsv1.StatefulSet)
		return []fixed{
			kept(
				"spec.selector",
				a.Spec.Selector,
				b.Spec.Selector,
			),
			kept("spec.serviceName", a.Spec.ServiceName, b.Spec.ServiceName),
			kept(
				"spec.podManagementPolicy",
				a.Spec.PodManagementPolicy == appsv1.ParallelPodManagement,
				b.Spec.PodManagementPolicy == appsv1.ParallelPodManagement,
			),
			kept(
				"spec.volumeClaimTemplates",
				storedClaims(a.Spec.VolumeClaimTemplates),
				storedClaims(b.Spec.VolumeClaimTemplates),
			),
		}
	case *batchv1.Job:
		return fixedOfJob(&before.(*batchv1.Job).Spec, &b.Spec)
	case *corev1.Pod:
		return []fixed{fixedOfPod(before.(*corev1.Pod), b)}
	case *corev1.PersistentVolumeClaim:
		a := before.(*corev1.PersistentVolumeClaim)
		return []fixed{
			kept("spec.accessModes", a.Spec.AccessModes, b.Spec.AccessModes),
			// One that is left out is filled in with the cluster's default.
			kept(
				"spec.storageClassName",
				cmp.Or(a.Spec.StorageClassName, b.Spec.StorageClassName),
				cmp.Or(b.Spec.StorageClassName, a.Spec.StorageClassName),
			),
			{
				"spec.resources.requests.storage",
				b.Spec.Resources.Requests.Storage().Cmp(*a.Spec.Resources.Requests.Storage()) >= 0,
			},
		}
	case *schedulingv1.PriorityClass:
		a := before.(*schedulingv1.PriorityClass)
		return []fixed{
			kept("value", a.Value, b.Value),
			kept(
				"preemptionPolicy",
				or(a.PreemptionPolicy, corev1.PreemptLowerPriority),
				or(b.PreemptionPolicy, corev1.PreemptLowerPriority),
			),
		}
	case *storagev1.StorageClass:
		a := before.(*storagev1.StorageClass)
		return []fixed{
			kept("provisioner", a.Provisioner, b.Provisioner),
			kept("parameters", a.Parameters, b.Parameters),
			kept(
				"reclaimPolicy",
				or(a.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
				or(b.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			),
			kept(
				"volumeBindingMode",
				or(a.VolumeBindingMode, storagev1.VolumeBindingImmediate),
				or(b.VolumeBindingMode, storagev1.VolumeBindingImmediate),
			),
		}
	case *nodev1.RuntimeClass:
		return []fixed{kept("handler", before.(*nodev1.RuntimeClass).Handler, b.Handler)}
	case *corev1.ResourceQuota:
		return []fixed{
			kept(
				"spec.scopes",
				slices.Sorted(slices.Values(before.(*corev1.ResourceQuota).Spec.Scopes)),
				slices.Sorted(slices.Values(b.Spec.Scopes)),
			),
		}
	}
	return nil
}

func or[T any](value *T, fallback T) T { return *cmp.Or(value, &fallback) }

func storedClaims(claims []corev1.PersistentVolumeClaim) []corev1.PersistentVolumeClaim {
	claims = slices.Clone(claims)
	for i := range claims {
		claim := &claims[i]
		claim.TypeMeta, claim.Spec.VolumeMode = metav1.TypeMeta{}, new(
			or(claim.Spec.VolumeMode, corev1.PersistentVolumeFilesystem),
		)
		claim.Status.Phase = cmp.Or(claim.Status.Phase, corev1.ClaimPending)
	}
	return claims
}

func fixedOfJob(a, b *batchv1.JobSpec) []fixed {
	// An indexed Job may be resized, and a suspended one told where to run.
	elastic := or(b.CompletionMode, "") == batchv1.IndexedCompletion && or(b.Completions, 0) == or(b.Parallelism, 1)
	before, after := a.Template, b.Template
	if or(a.Suspend, false) {
		before.ObjectMeta = after.ObjectMeta
		before.Spec.Affinity = after.Spec.Affinity
		before.Spec.NodeSelector = after.Spec.NodeSelector
		before.Spec.Tolerations = after.Spec.Tolerations
		before.Spec.SchedulingGates = after.Spec.SchedulingGates
	}
	completions := func(spec *batchv1.JobSpec) int32 {
		if spec.Parallelism == nil {
			return or(spec.Completions, 1)
		}
		return or(spec.Completions, -1)
	}
	return []fixed{
		{"spec.template", SameTemplate(&before, &after)},
		{
			"spec.completions",
			elastic || b.Completions == nil && a.Completions == nil || completions(a) == completions(b),
		},
		kept(
			"spec.completionMode",
			or(a.CompletionMode, batchv1.NonIndexedCompletion),
			or(b.CompletionMode, batchv1.NonIndexedCompletion),
		),
		kept("spec.backoffLimitPerIndex", a.BackoffLimitPerIndex, b.BackoffLimitPerIndex),
		{"spec.podFailurePolicy", (a.PodFailurePolicy == nil) == (b.PodFailurePolicy == nil)},
	}
}

// fixedOfPod leaves out the few things that a running pod lets change.
func fixedOfPod(a, b *corev1.Pod) fixed {
	templates := [2]corev1.PodTemplateSpec{{Spec: *a.Spec.DeepCopy()}, {Spec: *b.Spec.DeepCopy()}}
	for i := range templates {
		spec := &templates[i].Spec
		spec.Tolerations = nil
		spec.ActiveDeadlineSeconds = nil
		spec.SchedulingGates = nil
		for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
			for j := range containers {
				containers[j].Image = ""
			}
		}
	}
	return fixed{"spec", len(a.Spec.SchedulingGates) > 0 || SameTemplate(&templates[0], &templates[1])}
}

// SameTemplate reports whether two templates are equal once the usual defaults are filled in.
func SameTemplate(a, b *corev1.PodTemplateSpec) bool {
	return equality.Semantic.DeepEqual(a, b) || equality.Semantic.DeepEqual(storedTemplate(a), storedTemplate(b))
}

func storedTemplate(written *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template := written.DeepCopy()
	spec := &template.Spec
	spec.RestartPolicy = cmp.Or(spec.RestartPolicy, corev1.RestartPolicyAlways)
	spec.DNSPolicy = cmp.Or(spec.DNSPolicy, corev1.DNSClusterFirst)
	spec.SchedulerName = cmp.Or(spec.SchedulerName, corev1.DefaultSchedulerName)
	spec.SecurityContext = cmp.Or(spec.SecurityContext, &corev1.PodSecurityContext{})
	spec.TerminationGracePeriodSeconds = new(
		or(spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds),
	)
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			c := &containers[i]
			pull := corev1.PullIfNotPresent
			if strings.HasSuffix(c.Image, ":latest") || !strings.Contains(path.Base(c.Image), ":") {
				pull = corev1.PullAlways
			}
			c.ImagePullPolicy = cmp.Or(c.ImagePullPolicy, pull)
			c.TerminationMessagePath = cmp.Or(c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
			c.TerminationMessagePolicy = cmp.Or(c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
			for j := range c.Ports {
				c.Ports[j].Protocol = cmp.Or(c.Ports[j].Protocol, corev1.ProtocolTCP)
			}
		}
	}
	return template
}
