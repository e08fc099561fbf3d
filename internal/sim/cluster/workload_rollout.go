package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/source"
)

// This file is about the Rollouts of Argo Rollouts.

// takeOverDeployment does to a Deployment what the workloadRef.scaleDown of a Rollout with its template says.
func (b *builder) takeOverDeployment(w *Workload) {
	rollout := w.Set.Rollout
	if rollout == nil {
		return
	}
	lender := refTo("Deployment", w.Ref.Namespace, rollout.Deployment)
	i := slices.IndexFunc(b.Workloads, func(other *Workload) bool { return withoutGroup(other.Ref) == lender })
	if i < 0 {
		return
	}
	deployment := b.Workloads[i]
	isScaledDown := false
	switch rollout.ScaleDown {
	case "progressively":
		isScaledDown = true
	case "onsuccess":
		deployment.YieldsTo = w
		b.noteAssumption(wholeCluster, deployment.Ref.String()+" still runs, and has yet to give way to its Rollout")
		isScaledDown = b.options.Lenient
	}
	if isScaledDown {
		deployment.Replicas = 0
		deployment.DeclaredReplicas = 0
	}
}

// AvoidsStablePods reports whether it is a Rollout that keeps its new pods away from its stable ones.
func (w *Workload) AvoidsStablePods() bool {
	return w.Set != nil && w.Set.Rollout != nil && w.Set.Rollout.AvoidsStable != nil
}

// withRolloutAntiAffinity returns the spec with the term for that. It notes in Fields where the term comes from.
func (w *Workload) withRolloutAntiAffinity(declared *corev1.PodSpec) *corev1.PodSpec {
	term := corev1.PodAffinityTerm{
		LabelSelector:     w.Selector,
		TopologyKey:       corev1.LabelHostname,
		MismatchLabelKeys: []string{w.RevisionLabel()},
	}
	spec := declared.DeepCopy()
	spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
	spec.Affinity.PodAntiAffinity = cmp.Or(spec.Affinity.PodAntiAffinity, &corev1.PodAntiAffinity{})
	at := source.Field{"affinity", "podAntiAffinity"}
	if weight := *w.Set.Rollout.AvoidsStable; weight == 0 {
		required := &spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		at = at.Key(podspec.RequiredKey).Index(len(*required))
		*required = append(*required, term)
	} else {
		preferred := &spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution
		at = at.Key("preferredDuringSchedulingIgnoredDuringExecution").Index(len(*preferred))
		*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{Weight: weight, PodAffinityTerm: term})
	}
	w.Fields.Moved = []manifest.Move{{From: at, To: w.Fields.Strategy.Key("antiAffinity"), Implied: true}}
	return spec
}
