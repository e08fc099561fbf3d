package validate

import (
	"cmp"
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
	// MayBeGone is set if the old object may have deleted itself by then, as a Job with a time to live does.
	MayBeGone bool
}

// Update lists the changes to an object that are refused. It has none for an
// object that its tool deletes and creates again.
func Update(before, after *manifest.Object) (refused []Immutable) {
	isComparable := after.Value != nil && reflect.TypeOf(before.Value) == reflect.TypeOf(after.Value)
	if !isComparable || isRecreated(after) {
		return nil
	}
	job, isJob := before.Value.(*batchv1.Job)
	mayBeGone := isJob && job.Spec.TTLSecondsAfterFinished != nil
	for _, path := range immutableChanges(before.Value, after.Value) {
		field := source.Dotted(path)
		if !before.Undecided(field) && !after.Undecided(field) {
			refused = append(refused, Immutable{Object: after, Field: field, MayBeGone: mayBeGone})
		}
	}
	return refused
}

// isRecreated reports whether an object is replaced as a whole, and never updated.
func isRecreated(object *manifest.Object) bool {
	if object.Sync.Recreates || object.Value.GetName() == "" {
		return true
	}
	annotations := object.Value.GetAnnotations()
	isHook := annotations["helm.sh/hook"] != "" || annotations["argocd.argoproj.io/hook"] != ""

	syncOptions := annotations["argocd.argoproj.io/sync-options"]
	isForcedByArgo := strings.Contains(syncOptions, "Replace=true") && strings.Contains(syncOptions, "Force=true")

	const fluxForce = "kustomize.toolkit.fluxcd.io/force"
	force := cmp.Or(annotations[fluxForce], object.Value.GetLabels()[fluxForce])
	return isHook || isForcedByArgo || strings.EqualFold(force, "enabled")
}

// changes collects the dotted paths of the immutable fields that an update changes.
type changes []string

func (c *changes) addIf(path string, isChanged bool) {
	if isChanged {
		*c = append(*c, path)
	}
}

// compare takes the two values as the API server stores them, with their defaults.
func (c *changes) compare(path string, before, after any) {
	c.addIf(path, !equality.Semantic.DeepEqual(before, after))
}

// immutableChanges compares two objects of the same type.
func immutableChanges(before, after metav1.Object) changes {
	var c changes
	switch after := after.(type) {
	case *appsv1.Deployment:
		c.compare("spec.selector", before.(*appsv1.Deployment).Spec.Selector, after.Spec.Selector)
	case *appsv1.DaemonSet:
		c.compare("spec.selector", before.(*appsv1.DaemonSet).Spec.Selector, after.Spec.Selector)
	case *appsv1.ReplicaSet:
		c.compare("spec.selector", before.(*appsv1.ReplicaSet).Spec.Selector, after.Spec.Selector)
	case *appsv1.StatefulSet:
		c.statefulSet(&before.(*appsv1.StatefulSet).Spec, &after.Spec)
	case *batchv1.Job:
		c.job(&before.(*batchv1.Job).Spec, &after.Spec)
	case *corev1.Pod:
		c.pod(&before.(*corev1.Pod).Spec, &after.Spec)
	case *corev1.PersistentVolumeClaim:
		c.claim(&before.(*corev1.PersistentVolumeClaim).Spec, &after.Spec)
	case *schedulingv1.PriorityClass:
		c.priorityClass(before.(*schedulingv1.PriorityClass), after)
	case *storagev1.StorageClass:
		c.storageClass(before.(*storagev1.StorageClass), after)
	case *nodev1.RuntimeClass:
		c.compare("handler", before.(*nodev1.RuntimeClass).Handler, after.Handler)
	case *corev1.ResourceQuota:
		c.compare("spec.scopes", sortedScopes(before.(*corev1.ResourceQuota)), sortedScopes(after))
	}
	return c
}

func sortedScopes(quota *corev1.ResourceQuota) []corev1.ResourceQuotaScope {
	return slices.Sorted(slices.Values(quota.Spec.Scopes))
}

func (c *changes) statefulSet(before, after *appsv1.StatefulSetSpec) {
	isParallel := func(spec *appsv1.StatefulSetSpec) bool {
		return spec.PodManagementPolicy == appsv1.ParallelPodManagement
	}
	c.compare("spec.selector", before.Selector, after.Selector)
	c.compare("spec.serviceName", before.ServiceName, after.ServiceName)
	c.compare("spec.podManagementPolicy", isParallel(before), isParallel(after))
	c.compare("spec.volumeClaimTemplates", storedClaims(before), storedClaims(after))
}

func (c *changes) claim(before, after *corev1.PersistentVolumeClaimSpec) {
	c.compare("spec.accessModes", before.AccessModes, after.AccessModes)
	// A class that is left out is the cluster's default, which may be the one that the other side names.
	if before.StorageClassName != nil && after.StorageClassName != nil {
		c.compare("spec.storageClassName", before.StorageClassName, after.StorageClassName)
	}
	shrinks := after.Resources.Requests.Storage().Cmp(*before.Resources.Requests.Storage()) < 0
	c.addIf("spec.resources.requests.storage", shrinks)
}

func (c *changes) priorityClass(before, after *schedulingv1.PriorityClass) {
	c.compare("value", before.Value, after.Value)
	c.addIf("preemptionPolicy", differ(before.PreemptionPolicy, after.PreemptionPolicy, corev1.PreemptLowerPriority))
}

func (c *changes) storageClass(before, after *storagev1.StorageClass) {
	c.compare("provisioner", before.Provisioner, after.Provisioner)
	c.compare("parameters", before.Parameters, after.Parameters)
	c.addIf("reclaimPolicy", differ(before.ReclaimPolicy, after.ReclaimPolicy, "Delete"))
	c.addIf("volumeBindingMode", differ(before.VolumeBindingMode, after.VolumeBindingMode, "Immediate"))
}

// differ compares the values of an optional field that has a default.
func differ[T comparable](before, after *T, fallback T) bool {
	return valueOr(before, fallback) != valueOr(after, fallback)
}

func (c *changes) job(before, after *batchv1.JobSpec) {
	c.addIf("spec.template", !isAllowedJobTemplate(before, after))
	c.addIf("spec.completions", !isAllowedCompletions(before, after))
	c.addIf("spec.completionMode", differ(before.CompletionMode, after.CompletionMode, batchv1.NonIndexedCompletion))
	c.compare("spec.backoffLimitPerIndex", before.BackoffLimitPerIndex, after.BackoffLimitPerIndex)
	c.compare("spec.podFailurePolicy", before.PodFailurePolicy != nil, after.PodFailurePolicy != nil)
}

func isAllowedJobTemplate(before, after *batchv1.JobSpec) bool {
	expected := before.Template
	// A suspended Job may still be told where to run.
	if valueOr(before.Suspend, false) {
		pod := &after.Template.Spec
		expected.ObjectMeta = after.Template.ObjectMeta
		expected.Spec.Affinity = pod.Affinity
		expected.Spec.NodeSelector = pod.NodeSelector
		expected.Spec.Tolerations = pod.Tolerations
		expected.Spec.SchedulingGates = pod.SchedulingGates
	}
	return SameTemplate(&expected, &after.Template)
}

func isAllowedCompletions(before, after *batchv1.JobSpec) bool {
	// An Indexed Job may be resized, as long as its completions equal its parallelism.
	isIndexed := valueOr(after.CompletionMode, "") == batchv1.IndexedCompletion
	if isIndexed && valueOr(after.Completions, 0) == valueOr(after.Parallelism, 1) {
		return true
	}
	if before.Completions == nil && after.Completions == nil {
		return true
	}
	return storedCompletions(before) == storedCompletions(after)
}

func (c *changes) pod(before, after *corev1.PodSpec) {
	// A pod that is still gated may change in further ways.
	if len(before.SchedulingGates) == 0 {
		c.addIf("spec", !SameTemplate(immutablePart(before), immutablePart(after)))
	}
}

// immutablePart leaves out the few things that a running pod lets change.
func immutablePart(pod *corev1.PodSpec) *corev1.PodTemplateSpec {
	spec := pod.DeepCopy()
	spec.Tolerations = nil
	spec.ActiveDeadlineSeconds = nil
	spec.SchedulingGates = nil
	for _, container := range allContainers(spec) {
		container.Image = ""
	}
	return &corev1.PodTemplateSpec{Spec: *spec}
}

func storedClaims(spec *appsv1.StatefulSetSpec) []corev1.PersistentVolumeClaim {
	claims := spec.DeepCopy().VolumeClaimTemplates
	for i := range claims {
		claim := &claims[i]
		claim.TypeMeta = metav1.TypeMeta{}
		fillClaimDefaults(&claim.Spec)
		fill(&claim.Status.Phase, corev1.ClaimPending)
	}
	return claims
}

// storedCompletions is -1 if completions stays unset. It defaults to 1 only when parallelism is unset too.
func storedCompletions(spec *batchv1.JobSpec) int32 {
	if spec.Parallelism == nil {
		return valueOr(spec.Completions, 1)
	}
	return valueOr(spec.Completions, -1)
}
