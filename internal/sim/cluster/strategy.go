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

func daemonStrategy(declared *appsv1.DaemonSetUpdateStrategy) Strategy {
	if declared.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return Strategy{}
	}
	s := Strategy{Kind: Rolling, MaxUnavailable: intstr.FromInt32(1)}
	if rolling := declared.RollingUpdate; rolling != nil {
		s.override(rolling.MaxSurge, rolling.MaxUnavailable)
	}
	return s
}

func statefulStrategy(declared *appsv1.StatefulSetUpdateStrategy, release kube.Release) Strategy {
	switch declared.Type {
	case appsv1.OnDeleteStatefulSetStrategyType:
		return Strategy{}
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
	surge = scaled(&w.Strategy.MaxSurge, pods, true)
	unavailable = scaled(&w.Strategy.MaxUnavailable, pods, w.Controller == DaemonSet)
	if surge == 0 && unavailable == 0 {
		unavailable = 1
	}
	return surge, min(unavailable, pods)
}

// scaled resolves a count or a percentage. What does not parse has been
// reported by validation, and counts as 0.
func scaled(value *intstr.IntOrString, total int, roundUp bool) int {
	resolved, err := intstr.GetScaledValueFromIntOrPercent(value, total, roundUp)
	if err != nil {
		return 0
	}
	return max(resolved, 0)
}

// MustSurge reports whether a rollout needs a pod more than the replicas
// before any old one may leave.
func (w *Workload) MustSurge() bool {
	if w.Strategy.Kind != Rolling || w.Replicas == 0 || w.ReplicasUnknown || w.Controller == StatefulSet {
		return false
	}
	_, unavailable := w.RollingLimits(w.Replicas)
	return unavailable == 0
}
