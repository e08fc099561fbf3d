// Package policy holds a team's own demands on priorities, taints and availability, and the sidecars of its platform.
package policy

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Policy is the `policy` section of the config.
type Policy struct {
	Tiers        []Tier         `json:"tiers,omitempty"`
	Taints       []Taint        `json:"taints,omitempty"`
	Availability []Availability `json:"availability,omitempty"`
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

// Availability says how many pods some workloads must keep through some events.
type Availability struct {
	// Namespaces, which holds globs, and PodLabels narrow the workloads.
	Namespaces []string          `json:"namespaces,omitempty"`
	PodLabels  map[string]string `json:"podLabels,omitempty"`
	Survives   []Event           `json:"survives"`
	// MinAvailable is a number or a percentage. It defaults to 1.
	MinAvailable *intstr.IntOrString `json:"minAvailable,omitempty"`
}

// Needed is MinAvailable among so many replicas.
func (a Availability) Needed(replicas int) int {
	const roundUp = true
	needed, err := intstr.GetScaledValueFromIntOrPercent(a.MinAvailable, replicas, roundUp)
	if err != nil {
		return 1 // There is none, since the config's schema refuses any other form.
	}
	return needed
}

// Event is something that takes pods away.
type Event string

// The events are the drain of one node, and the loss of one node, of one zone, or of all spot nodes.
const (
	Drain Event = "drain"
	Node  Event = "node"
	Zone  Event = "zone"
	Spot  Event = "spot"
)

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
