package outcome

import "github.com/schedlint/schedlint/internal/finding"

// Capacity is the headroom of one unit on the inventory.
type Capacity struct {
	Unit      string     `json:"unit"`
	Workloads []Headroom `json:"workloads"`
	// Plans has an entry for each goal, in the order of the constants.
	Plans []Plan `json:"plans"`
}

// The goals that a Plan can have.
const (
	GoalApply    = "apply"
	GoalRollout  = "rollout"
	GoalHPAMax   = "hpa-max"
	GoalNodeLoss = "node-loss"
	GoalZoneLoss = "zone-loss"
	// GoalAll meets the others together.
	GoalAll = "all"
)

// Headroom is how far one workload can scale while the rest stay as they are.
type Headroom struct {
	finding.Object
	Part     string `json:"part,omitempty"`
	Unit     string `json:"unit"`
	Replicas int    `json:"replicas"`
	// Nodes counts those that its pods select and tolerate. Only their room counts.
	Nodes int `json:"nodes"`
	// MaxReplicas is the most that run; with one more, a pod does not.
	MaxReplicas int `json:"maxReplicas"`
	// AtLeast is set when the search ended at MaxReplicas without meeting a limit.
	AtLeast bool `json:"atLeast,omitempty"`
	// Limit names the constraint that binds first, in a few words.
	Limit string `json:"limit"`
	// Message is the scheduler's or the API server's for the first pod that does not run.
	Message string `json:"message"`
}

// Plan is the fewest nodes to add for a goal.
type Plan struct {
	Goal string `json:"goal"`
	// Reachable is false when no number of nodes meets the goal for every
	// workload. Add then meets it for all but the Obstacles.
	Reachable bool        `json:"reachable"`
	Add       []NodeCount `json:"add"`
	// AtMost is set when the cluster is too large to try without each of the nodes.
	AtMost bool `json:"atMost,omitempty"`
	// OneFewer says what fails when one of the nodes is left out.
	OneFewer  string     `json:"oneFewer,omitempty"`
	Obstacles []Obstacle `json:"obstacles,omitempty"`
	// Remove counts the nodes that can go. It is nil unless that was asked for.
	Remove []NodeCount `json:"remove,omitzero"`
	// Drain names them, in the order in which they were drained.
	Drain []string `json:"drain,omitempty"`
	// WhyNoMore says why the next node must stay.
	WhyNoMore string `json:"holds,omitempty"`
	// Assumes says what Remove takes to be running. It completes "This assumes that".
	Assumes string `json:"assumes,omitempty"`
	// AtLeast is set when the cluster is too large to try each of the nodes that stay.
	AtLeast bool `json:"atLeast,omitempty"`
}

// Obstacle is a workload that more nodes do not help, and why.
type Obstacle struct {
	Workload finding.Object `json:"workload"`
	Scenario string         `json:"scenario"`
	Reason   string         `json:"reason"`
}
