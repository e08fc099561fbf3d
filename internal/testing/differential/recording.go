package differential

import "reflect"

// Recording lists the distinct ways in which real runs of a case ended.
type Recording struct {
	Kubernetes string    `json:"kubernetes"`
	Outcomes   []Outcome `json:"outcomes"`
}

// Outcome is one way in which a real run ended. It names workloads as Key does.
type Outcome struct {
	// Times counts the runs that ended this way.
	Times     int             `json:"times"`
	Workloads map[string]Pods `json:"workloads"`
	Preempted map[string]int  `json:"preempted,omitempty"`
	// Stalled is nil unless there was a rollout or a change, and Undrained unless there was a drain.
	Stalled   []string `json:"stalled,omitzero"`
	Undrained []string `json:"undrained,omitzero"`
	// Refused lists the objects whose update the API server turned down.
	Refused []string `json:"refused,omitempty"`
}

// Pods is how the pods of one workload ended.
type Pods struct {
	Running int `json:"running"`
	Pending int `json:"pending"`
	// Nodes counts the running pods on each node, if the case compares nodes.
	Nodes map[string]int `json:"nodes,omitempty"`
	// Messages are the scheduler's distinct messages about the Pending pods.
	Messages []string `json:"messages,omitempty"`
}

// Key names a workload in an Outcome.
func Key(kind, namespace, name string) string { return kind + "/" + namespace + "/" + name }

// Runs counts the times that the case was played.
func (r *Recording) Runs() int {
	runs := 0
	for _, outcome := range r.Outcomes {
		runs += outcome.Times
	}
	return runs
}

// Add counts one more run.
func (r *Recording) Add(run Outcome) {
	for i, earlier := range r.Outcomes {
		run.Times = earlier.Times
		if reflect.DeepEqual(run, earlier) {
			r.Outcomes[i].Times++
			return
		}
	}
	run.Times = 1
	r.Outcomes = append(r.Outcomes, run)
}
