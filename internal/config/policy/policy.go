// Package policy holds a team's own demands on priorities and taints.
package policy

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
