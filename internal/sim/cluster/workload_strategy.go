package cluster

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/kube"
)

// StrategyKind is how a new revision replaces the old.
type StrategyKind int

// The strategies. NoRollout also stands for OnDelete.
const (
	NoRollout StrategyKind = iota
	Rolling
	Recreate
)

// Strategy is a workload's update strategy, with the defaults filled in.
type Strategy struct {
	Kind                     StrategyKind
	MaxSurge, MaxUnavailable intstr.IntOrString
	// Declared is set when the manifest gives either of the two.
	Declared bool
	// KeepsStable is set when no old pod goes until all new ones run.
	KeepsStable bool
	// Partition counts the first pods of a StatefulSet that keep the old revision.
	Partition int
}

func deploymentStrategy(declared *appsv1.DeploymentStrategy) Strategy {
	if declared.Type == appsv1.RecreateDeploymentStrategyType {
		return Strategy{Kind: Recreate}
	}
	quarter := intstr.FromString("25%")
	s := Strategy{Kind: Rolling, MaxSurge: quarter, MaxUnavailable: quarter}
	if rolling := declared.RollingUpdate; rolling != nil {
		s.override(rolling.MaxSurge, rolling.MaxUnavailable)
	}
	return s
}

func daemonSetStrategy(declared *appsv1.DaemonSetUpdateStrategy) Strategy {
	if declared.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return Strategy{Kind: NoRollout}
	}
	s := Strategy{Kind: Rolling, MaxUnavailable: intstr.FromInt32(1)}
	if rolling := declared.RollingUpdate; rolling != nil {
		s.override(rolling.MaxSurge, rolling.MaxUnavailable)
	}
	return s
}

func statefulSetStrategy(declared *appsv1.StatefulSetUpdateStrategy, release kube.Release) Strategy {
	switch declared.Type {
	case appsv1.OnDeleteStatefulSetStrategyType:
		return Strategy{Kind: NoRollout}
	case "Recreate":
		return Strategy{Kind: Recreate}
	}
	s := Strategy{Kind: Rolling, MaxUnavailable: intstr.FromInt32(1)}
	if rolling := declared.RollingUpdate; rolling != nil {
		s.Partition = intOr(rolling.Partition, 0)
		if release.Has(kube.StatefulSetMaxUnavailable) {
			s.override(nil, rolling.MaxUnavailable)
		}
	}
	return s
}

// override replaces the defaults with the values that are not nil.
func (s *Strategy) override(surge, unavailable *intstr.IntOrString) {
	s.Declared = surge != nil || unavailable != nil
	if surge != nil {
		s.MaxSurge = *surge
	}
	if unavailable != nil {
		s.MaxUnavailable = *unavailable
	}
}

// RollingLimits resolves maxSurge and maxUnavailable for a number of pods.
func (w *Workload) RollingLimits(pods int) (surge, unavailable int) {
	surge = scaled(&w.Strategy.MaxSurge, pods, roundUp)
	if w.Controller == DaemonSet {
		unavailable = scaled(&w.Strategy.MaxUnavailable, pods, roundUp)
	} else {
		unavailable = scaled(&w.Strategy.MaxUnavailable, pods, roundDown)
	}
	if surge == 0 && unavailable == 0 {
		unavailable = 1
	}
	return surge, min(unavailable, pods)
}

// MustSurge reports whether a rollout needs a pod more than the replicas before any old one may leave.
func (w *Workload) MustSurge() bool {
	canSurge := w.Strategy.Kind == Rolling && w.Controller != StatefulSet
	if !canSurge || w.Replicas == 0 || w.ReplicasUnknown {
		return false
	}
	_, unavailable := w.RollingLimits(w.Replicas)
	return unavailable == 0
}

// keepsOldPods reports whether pods of another template can stay for good.
func (w *Workload) keepsOldPods() bool {
	if w.Controller == Job || w.Controller == BarePod {
		return false
	}
	return w.Strategy.Kind == NoRollout || w.Strategy.Partition > 0
}

// rounding says what becomes of a percentage that is no whole number of pods.
type rounding int

const (
	roundDown rounding = iota
	roundUp
)

// scaled resolves a count or a percentage. What does not parse has been
// reported by validation, and counts as 0.
func scaled(value *intstr.IntOrString, total int, direction rounding) int {
	resolved, err := intstr.GetScaledValueFromIntOrPercent(value, total, direction == roundUp)
	if err != nil {
		return 0
	}
	return max(resolved, 0)
}
