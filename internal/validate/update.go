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
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// An update is taken to be a patch, as kubectl apply, Helm, Flux and Argo CD send it: a field that only
// the old manifest has is removed, and one that neither has keeps what the API server filled in.

// Immutable is a field whose update the API server refuses.
type Immutable struct {
	Object *manifest.Object
	Field  source.Field
	// Problem reads on from the name of the field.
	Problem string
	// Remedy is empty if only replacing the object helps.
	Remedy string
	// Unless says what would let the update through. It is empty if the refusal is certain.
	Unless string
}

// Verdict is what the API server does with an update.
type Verdict struct {
	Refused []Immutable
	// Unchecked are the reasons for which it may refuse more.
	Unchecked []string
}

// Surroundings are what else decides whether an update is accepted.
type Surroundings struct {
	Release kube.Release
	// Declared are the objects that the base and the change can see, and Existing those of the inventory.
	Declared, Existing []*manifest.Object
	// Applied are the objects of the change.
	Applied []*manifest.Object
	// IsUnmounted is set for a claim that no pod mounts, where the pods are known.
	IsUnmounted bool
}

// update collects the verdict on one object.
type update struct {
	Surroundings
	Verdict
	before, after *manifest.Object
	// unless holds for every refusal of the object.
	unless string
}

// Update judges the change of an object. It refuses nothing of one that its tool does not update.
func Update(before, after *manifest.Object, surroundings Surroundings) Verdict {
	isComparable := after.Value != nil && reflect.TypeOf(before.Value) == reflect.TypeOf(after.Value)
	if !isComparable || isRecreated(after) || IsLeftAlone(after) {
		return Verdict{}
	}
	u := &update{Surroundings: surroundings, before: before, after: after}
	switch deletion, hook := deletionOf(after, surroundings.Applied); deletion {
	case deleted:
		return Verdict{}
	case mayBeDeleted:
		u.unless = "the hook " + hook.Ref.String() + " deletes it first"
	}
	u.check(before.Value)
	return u.Verdict
}

func (u *update) check(before metav1.Object) {
	switch after := u.after.Value.(type) {
	case *appsv1.Deployment:
		u.deployment(&before.(*appsv1.Deployment).Spec, &after.Spec)
	case *appsv1.DaemonSet:
		u.immutable(diff("spec.selector", before.(*appsv1.DaemonSet).Spec.Selector, after.Spec.Selector))
	case *appsv1.ReplicaSet:
		u.immutable(diff("spec.selector", before.(*appsv1.ReplicaSet).Spec.Selector, after.Spec.Selector))
	case *appsv1.StatefulSet:
		u.statefulSet(&before.(*appsv1.StatefulSet).Spec, &after.Spec)
	case *batchv1.Job:
		u.job(&before.(*batchv1.Job).Spec, &after.Spec)
	case *corev1.Pod:
		u.pod(&before.(*corev1.Pod).Spec, &after.Spec)
	case *corev1.PersistentVolumeClaim:
		u.claim(before.(*corev1.PersistentVolumeClaim), after)
	case *corev1.PersistentVolume:
		u.volume(before.(*corev1.PersistentVolume).Spec.DeepCopy(), after.Spec.DeepCopy())
	case *storagev1.StorageClass:
		u.storageClass(before.(*storagev1.StorageClass), after)
	case *schedulingv1.PriorityClass:
		u.priorityClass(before.(*schedulingv1.PriorityClass), after)
	case *nodev1.RuntimeClass:
		u.immutable(diff("handler", before.(*nodev1.RuntimeClass).Handler, after.Handler))
	case *resourcev1.ResourceClaim, *resourcev1.ResourceClaimTemplate:
		u.deviceClaim()
	case *corev1.ResourceQuota:
		u.immutable(diff("spec.scopes", scopesOf(before.(*corev1.ResourceQuota)), scopesOf(after)))
	}
}

// isRecreated reports whether an object is replaced as a whole, and never updated.
func isRecreated(object *manifest.Object) bool {
	if object.Sync.Recreates || object.Value.GetName() == "" {
		return true
	}
	annotations := object.Value.GetAnnotations()
	isHook := annotations["helm.sh/hook"] != "" || annotations["argocd.argoproj.io/hook"] != ""
	isForcedByArgo := isReplacedByArgo(object) && hasArgoOption(object, "Force=true")
	return isHook || isForcedByArgo || fluxSetting(object, "force") == "enabled"
}

// IsLeftAlone reports whether an object tells Flux not to update it.
func IsLeftAlone(object *manifest.Object) bool {
	if object.Value == nil || object.Sync.Tool != "" && !isOfFluxKustomization(object) {
		return false
	}
	policy := fluxSetting(object, "ssa")
	return policy == "ifnotpresent" || policy == "ignore" || fluxSetting(object, "reconcile") == "disabled"
}

func isOfFluxKustomization(object *manifest.Object) bool {
	return object.Sync.By.Kind == "Kustomization"
}

// fluxSetting reads, in lower case, an annotation or label that is meant for a Flux Kustomization.
func fluxSetting(object *manifest.Object, name string) string {
	key := "kustomize.toolkit.fluxcd.io/" + name
	return strings.ToLower(cmp.Or(object.Value.GetAnnotations()[key], object.Value.GetLabels()[key]))
}

func hasArgoOption(object *manifest.Object, option string) bool {
	return strings.Contains(object.Value.GetAnnotations()["argocd.argoproj.io/sync-options"], option)
}

const isImmutable = "is immutable and cannot be updated"

// immutable refuses a field that differs, unless a placeholder could make up for every difference.
func (u *update) immutable(c comparison) {
	var surest difference
	best := undecided
	for _, d := range c.differences {
		if u.isGarbled(d.field) {
			continue
		}
		if level := u.certaintyOf(d); surest.field == nil || level > best {
			surest, best = d, level
		}
	}
	if best == undecided {
		u.skipUndecided(c.field, surest.field)
		return
	}
	refusal := Immutable{Field: c.field, Problem: isImmutable}
	if len(surest.field) > len(c.field) {
		refusal.Problem += " (it differs at " + surest.field.String() + ")"
	}
	if best == likely {
		refusal.Unless = "a tool replaces the variable there, and that gives the old text"
	}
	u.refuse(refusal)
}

// isGarbled reports whether a field could not be decoded, which is reported as a fault of its own.
func (u *update) isGarbled(field source.Field) bool {
	isRefused := func(fault manifest.FieldError) bool { return !fault.Tolerated }
	return slices.ContainsFunc(u.after.Faults, isRefused) && u.after.Undecided(field)
}

// skipUndecided notes a field that may have changed, with or without a difference to show for it.
func (u *update) skipUndecided(field, differing source.Field) {
	if differing == nil {
		differing = u.hiddenChange(field)
	}
	if differing != nil {
		u.skipPlaceholder(differing)
	}
}

func (u *update) refuse(refusal Immutable) {
	refusal.Object = u.after
	refusal.Unless = cmp.Or(refusal.Unless, u.unless)
	u.Refused = append(u.Refused, refusal)
}

// refuseIf refuses a field that may change in some ways, if this is another.
func (u *update) refuseIf(isRefused bool, path, problem string) {
	if field := source.Dotted(path); u.knows(field) && isRefused {
		u.refuse(Immutable{Field: field, Problem: problem})
	}
}

func (u *update) skip(reason string) {
	if !slices.Contains(u.Unchecked, reason) {
		u.Unchecked = append(u.Unchecked, reason)
	}
}

// valuesOfType lists the objects whose value is a T.
func valuesOfType[T metav1.Object](objects ...[]*manifest.Object) (values []T) {
	for _, list := range objects {
		for _, object := range list {
			if value, ok := object.Value.(T); ok {
				values = append(values, value)
			}
		}
	}
	return values
}

// diffOptional compares the values of an optional field that has a default.
func diffOptional[T comparable](path string, before, after *T, fallback T) comparison {
	return diff(path, valueOr(before, fallback), valueOr(after, fallback))
}

// scopesOf gives a quota's scopes as a set.
func scopesOf(quota *corev1.ResourceQuota) []corev1.ResourceQuotaScope {
	return slices.Compact(slices.Sorted(slices.Values(quota.Spec.Scopes)))
}

func (u *update) priorityClass(before, after *schedulingv1.PriorityClass) {
	const preempts = corev1.PreemptLowerPriority
	u.immutable(diff("value", before.Value, after.Value))
	u.immutable(diffOptional("preemptionPolicy", before.PreemptionPolicy, after.PreemptionPolicy, preempts))
}
