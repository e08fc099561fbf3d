package outcome

import "github.com/schedlint/schedlint/internal/finding"

// The ways in which a workload differs from the base.
const (
	Added    = "added"
	Deleted  = "removed"
	Modified = "modified"
)

// Change is a workload that differs from the base.
type Change struct {
	finding.Object
	Part   string `json:"part,omitempty"`
	Unit   string `json:"unit"`
	Change string `json:"change"`
	// Restarts is set when its pods are replaced.
	Restarts bool `json:"restarts"`
	// Before is nil for one that is added, and After for one that is removed.
	Before *Size `json:"before,omitempty"`
	After  *Size `json:"after,omitempty"`
}

// Size is a workload's replicas, and what one of its pods requests.
type Size struct {
	Replicas    int   `json:"replicas"`
	MilliCPU    int64 `json:"milliCPU"`
	MemoryBytes int64 `json:"memoryBytes"`
}

// UnitChange is what a change does to one unit.
type UnitChange struct {
	Unit      string
	Workloads []Change
	// MilliCPU and MemoryBytes are of the whole cluster after the change. Allocatable is 0 without an inventory.
	MilliCPU, MemoryBytes Usage
	// Preempted are the workloads that lose pods to the change.
	Preempted []finding.Object
}
