package manifest

import (
	corev1 "k8s.io/api/core/v1"
	schedulerv1 "k8s.io/kube-scheduler/config/v1"
)

// Profile says how a profile of kube-scheduler differs from the default one, which is the zero value.
type Profile struct {
	Name string
	// Off holds the filters, and DefaultPreemption, that do not run.
	Off map[string]bool
	// Weights holds the weights that are stated for score plugins. A plugin that does not run has 0.
	Weights map[string]int
	// Scoring is the strategy of NodeResourcesFit, with its defaults filled in.
	Scoring *schedulerv1.ScoringStrategy
	// DefaultSpreads take the place of the scheduler's own if ListsSpreads is set.
	DefaultSpreads []corev1.TopologySpreadConstraint
	ListsSpreads   bool
	// AddedAffinity is the node affinity that the profile adds to every pod.
	AddedAffinity *corev1.NodeAffinity
	// Unmodelled names the settings of the profile that the simulation does not follow.
	Unmodelled []string
}
