package validate

import (
	"cmp"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

func (u *update) deployment(before, after *appsv1.DeploymentSpec) {
	u.immutable(diff("spec.selector", before.Selector, after.Selector))

	// Server-side apply removes only the fields that it has set, and not the block that was filled in.
	const recreate = appsv1.RecreateDeploymentStrategyType
	hasFilledInBlock := before.Strategy.Type != recreate && before.Strategy.RollingUpdate == nil
	isByHelm := isAppliedByHelm(u.after)
	keepsBlock := hasFilledInBlock && after.Strategy.Type == recreate && (isByHelm || isAppliedServerSide(u.after))
	if keepsBlock && u.knows(source.Dotted("spec.strategy")) {
		unless := ""
		if isByHelm {
			unless = "the release is applied client-side, as Helm 3 does and Helm 4 by default does not"
		}
		u.refuse(Immutable{
			Unless: unless,
			Field:  source.Dotted("spec.strategy.type"),
			Problem: "cannot become Recreate under server-side apply, " +
				"which keeps the rollingUpdate block that the API server filled in",
			Remedy: "keep RollingUpdate with maxSurge: 0 and maxUnavailable: 100%, " +
				"or first remove spec.strategy.rollingUpdate and set the type with kubectl patch",
		})
	}
}

// isAppliedByHelm reports whether an object is of a chart that Helm itself installs, as Argo CD never has it do.
func isAppliedByHelm(object *manifest.Object) bool {
	return object.ChartFolder() != "/" && object.Sync.Tool != "Argo CD" && !isOfFluxKustomization(object)
}

func isAppliedServerSide(object *manifest.Object) bool {
	if object.Sync.Tool != "Argo CD" {
		return isOfFluxKustomization(object)
	}
	if hasArgoOption(object, "ServerSideApply=false") || hasArgoOption(object, "Replace=true") {
		return false
	}
	return object.Sync.ServerSide || hasArgoOption(object, "ServerSideApply=true")
}

func (u *update) statefulSet(before, after *appsv1.StatefulSetSpec) {
	policyOf := func(spec *appsv1.StatefulSetSpec) appsv1.PodManagementPolicyType {
		return cmp.Or(spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	}
	u.immutable(diff("spec.selector", before.Selector, after.Selector))
	u.immutable(diff("spec.serviceName", before.ServiceName, after.ServiceName))
	u.immutable(diff("spec.podManagementPolicy", policyOf(before), policyOf(after)))
	u.immutable(diff("spec.volumeClaimTemplates", storedClaims(before), storedClaims(after)))
	if !u.Release.Has(kube.MutableRevisionHistory) {
		const path, revisions = "spec.revisionHistoryLimit", 10
		u.immutable(diffOptional(path, before.RevisionHistoryLimit, after.RevisionHistoryLimit, revisions))
	}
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

func (u *update) job(before, after *batchv1.JobSpec) {
	if before.TTLSecondsAfterFinished != nil || u.before.Undecided(source.Dotted("spec.ttlSecondsAfterFinished")) {
		u.unless = "the old Job has finished and been deleted"
	}
	const nonIndexed = batchv1.NonIndexedCompletion
	u.jobTemplate(before, after)
	u.completions(before, after)
	u.immutable(diffOptional("spec.completionMode", before.CompletionMode, after.CompletionMode, nonIndexed))
	u.immutable(diff("spec.podFailurePolicy", storedFailurePolicy(before), storedFailurePolicy(after)))
	// Without manualSelector, the API server makes the selector.
	if valueOr(before.ManualSelector, false) || valueOr(after.ManualSelector, false) {
		u.immutable(diff("spec.selector", before.Selector, after.Selector))
	}
	if u.Release.Has(kube.BackoffLimitPerIndex) {
		u.immutable(diff("spec.backoffLimitPerIndex", before.BackoffLimitPerIndex, after.BackoffLimitPerIndex))
	}
	if u.Release.Has(kube.JobSuccessPolicy) {
		u.immutable(diff("spec.successPolicy", before.SuccessPolicy, after.SuccessPolicy))
	}
	if u.Release.Has(kube.JobManagedBy) {
		u.immutable(diff("spec.managedBy", before.ManagedBy, after.ManagedBy))
	}
}

func storedFailurePolicy(spec *batchv1.JobSpec) *batchv1.PodFailurePolicy {
	policy := spec.PodFailurePolicy.DeepCopy()
	if policy == nil {
		return nil
	}
	for _, rule := range policy.Rules {
		for i := range rule.OnPodConditions {
			fill(&rule.OnPodConditions[i].Status, corev1.ConditionTrue)
		}
	}
	return policy
}

func (u *update) jobTemplate(before, after *batchv1.JobSpec) {
	stored, updated := storedTemplates(KeptOf(&before.Template, u.Release), KeptOf(&after.Template, u.Release))
	isFilledIn := func(key, value string) bool {
		return (key == "job-name" || key == batchv1.JobNameLabel) && value == u.after.Ref.Name
	}
	maps.DeleteFunc(stored.Labels, isFilledIn)
	maps.DeleteFunc(updated.Labels, isFilledIn)

	suspend := source.Dotted("spec.suspend")
	changes := len(diff("spec.template", stored, updated).differences) > 0
	if changes && u.before.Undecided(suspend) {
		u.skip("a placeholder hides whether it is suspended")
	}
	if valueOr(before.Suspend, false) || u.before.Undecided(suspend) {
		u.dropMutableWhileSuspended(stored)
		u.dropMutableWhileSuspended(updated)
	}
	u.immutable(diff("spec.template", stored, updated))
}

// dropMutableWhileSuspended leaves out where a suspended Job is to run and, in newer versions, how large its pods are.
func (u *update) dropMutableWhileSuspended(template *corev1.PodTemplateSpec) {
	template.Labels = nil
	template.Annotations = nil
	spec := &template.Spec
	spec.Tolerations = nil
	spec.SchedulingGates = nil
	dropNodeSelection(spec)
	if u.Release.Has(kube.MutableJobResources) {
		for _, container := range allContainers(spec) {
			container.Resources = corev1.ResourceRequirements{}
		}
	}
}

func dropNodeSelection(spec *corev1.PodSpec) {
	spec.NodeSelector = nil
	fill(&spec.Affinity, &corev1.Affinity{})
	spec.Affinity.NodeAffinity = nil
}

func (u *update) completions(before, after *batchv1.JobSpec) {
	stored, updated := storedCompletions(before, after)
	c := diff("spec.completions", stored, updated)
	if valueOr(after.CompletionMode, "") != batchv1.IndexedCompletion {
		u.immutable(c)
		return
	}
	if u.knows(c.field) && len(c.differences) > 0 && u.knows(source.Dotted("spec.parallelism")) {
		isInStep := updated == nil || *updated == valueOr(after.Parallelism, 1)
		u.refuseIf(!isInStep, "spec.completions", "of an Indexed Job may change only to the value of spec.parallelism")
	}
}

// storedCompletions gives completions before and after an update. It defaults to 1 only while parallelism is
// unset too. But a parallelism that was filled in stays, and so keeps that default from applying again.
func storedCompletions(before, after *batchv1.JobSpec) (stored, updated *int32) {
	stored, updated = before.Completions, after.Completions
	if before.Parallelism == nil {
		fillOptional(&stored, 1)
	}
	if before.Completions == nil {
		fill(&updated, stored)
	}
	if losesParallelism := before.Parallelism != nil && after.Parallelism == nil; losesParallelism {
		fillOptional(&updated, 1)
	}
	return stored, updated
}
