// Package policy holds a team's own demands on priorities and taints, and the sidecars of its platform.
package policy

import corev1 "k8s.io/api/core/v1"

// Policy is the `policy` section of the config.
type Policy struct {
	Tiers  []Tier  `json:"tiers,omitempty"`
	Taints []Taint `json:"taints,omitempty"`
}

// Tier is a PriorityClass that the team allows.
type Tier struct {
	Name string `json:"name"`
	// Value is nil when the policy leaves the number open.
	Value *int32 `json:"value,omitempty"`
	// PreemptionPolicy is empty when the policy leaves it open.
	PreemptionPolicy string `json:"preemptionPolicy,omitempty"`
	// Namespaces holds globs of those that may use the tier; none means all.
	Namespaces []string `json:"namespaces,omitempty"`
}

// Taint says who may tolerate the taints with a key.
type Taint struct {
	Key string `json:"key"`
	// Namespaces holds globs of those that may tolerate it; none means all.
	Namespaces []string `json:"namespaces,omitempty"`
	// RequiresResource is a resource that a tolerating pod must request.
	RequiresResource string `json:"requiresResource,omitempty"`
}

// Sidecar is a container that a webhook injects. One with the name of a built-in
// sidecar gives that its size.
type Sidecar struct {
	Name     string              `json:"name"`
	Requests corev1.ResourceList `json:"requests,omitempty"`
	Limits   corev1.ResourceList `json:"limits,omitempty"`
	// Namespaces, which holds globs, and PodLabels narrow the pods that get it.
	Namespaces []string          `json:"namespaces,omitempty"`
	PodLabels  map[string]string `json:"podLabels,omitempty"`
}
