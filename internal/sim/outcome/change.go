package outcome

import "github.com/schedlint/schedlint/internal/finding"

// The ways in which a workload differs from the base.
const (
	Added    = "added"
	Deleted  = "removed"
	Modified = "modified"
)

// Change is a workload or a node pool that differs from the base.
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
	// Pool is set for a node pool, whose Size is its nodes and what each offers.
	Pool *PoolChange `json:"pool,omitempty"`
}

// PoolChange is how a node pool differs from the base.
type PoolChange struct {
	Settings []Setting  `json:"settings"`
	Before   *PoolState `json:"before,omitempty"`
	After    *PoolState `json:"after,omitempty"`
}

// Setting is one that differs. It is empty on the side that lacks it.
type Setting struct {
	Key    string `json:"key"`
	Before string `json:"before"`
	After  string `json:"after"`
}

func (s Setting) String() string {
	switch {
	case s.Before == "":
		return s.Key + " +" + s.After
	case s.After == "":
		return s.Key + " -" + s.Before
	}
	return s.Key + " " + s.Before + " → " + s.After
}

// PoolState is a node pool on one side of a change.
type PoolState struct {
	MachineType string `json:"machineType,omitempty"`
	// MaxNodes and Headroom are not set if the pool has no known limit. Headroom is what is free at MaxNodes.
	MaxNodes int   `json:"maxNodes,omitempty"`
	Headroom *Room `json:"headroom,omitempty"`
}

// Room is an amount of CPU and memory.
type Room struct {
	MilliCPU    int64 `json:"milliCPU"`
	MemoryBytes int64 `json:"memoryBytes"`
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
	Pools     []Change
	// MilliCPU and MemoryBytes are of the whole cluster after the change. Allocatable is 0 without an inventory.
	MilliCPU, MemoryBytes Usage
	// Preempted are the workloads that lose pods to the change.
	Preempted []finding.Object
}
