package manifest

import (
	corev1 "k8s.io/api/core/v1"
	schedulerv1 "k8s.io/kube-scheduler/config/v1"
)

// Profile is how a profile of the scheduler differs from the default, which is the zero value.
type Profile struct {
	Name string
	// Off holds the filters, and DefaultPreemption, that do not run.
	Off map[string]bool
	// Weights holds those of score plugins; 0 is one that does not run.
	Weights map[string]int
	// Scoring is that of NodeResourcesFit, with its defaults filled in.
	Scoring *schedulerv1.ScoringStrategy
	// DefaultSpreads take the place of the scheduler's own if ListsSpreads is set.
	DefaultSpreads []corev1.TopologySpreadConstraint
	ListsSpreads   bool
	AddedAffinity  *corev1.NodeAffinity
	// Unmodelled names what else it has.
	Unmodelled []string
}
