// Package outcome holds the results of simulations as plain data, for reports: how a
// cluster ends (cluster.go, workload.go), what a change does (change.go) and how much room is
// left (capacity.go). Whether a workload lacks pods, is down or fails is decided in
// health.go, and nowhere else.
package outcome

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
)

// Cluster is one unit on the inventory at the end of one scenario.
type Cluster struct {
	Unit     string `json:"unit"`
	Scenario string `json:"scenario"`
	// Nodes are sorted by name; those that an autoscaler adds come last.
	Nodes     []Node     `json:"nodes"`
	Workloads []Workload `json:"workloads"`
	// ExistingWorkloads own the pods of the Inventory. Workloads has only those of their pods that were disrupted.
	ExistingWorkloads []Workload `json:"-"`
	Inventory         string     `json:"-"`
	// IsLive is set if the unit is what runs in the inventory.
	IsLive bool `json:"-"`
	// Tiers are the priorities in use or defined, the highest first.
	Tiers []Tier `json:"tiers"`
	// Added counts the nodes that autoscalers would add.
	Added []NodeCount `json:"added,omitempty"`
	Why   []Why       `json:"why,omitempty"`
	// WhatIfs are the other scenarios, as changes to this one. They
	// are worked out only for the placement map.
	WhatIfs []WhatIf `json:"whatIfs,omitempty"`
	// Unmapped counts, by kind, the scenarios that WhatIfs leaves out.
	Unmapped map[string]int `json:"unmapped,omitempty"`
	// Start, if set, is the cluster once the unit is applied, or the change made. The WhatIfs are then its own.
	Start *Cluster `json:"-"`
	// Before is the base on its own nodes. Only a Start that follows a change has it.
	Before *Cluster `json:"-"`
	// Change is what differs from the base, if there is one.
	Change *UnitChange `json:"-"`
}

// OwnWorkloads leaves out the existing pods.
func (c Cluster) OwnWorkloads() []Workload {
	return lists.Filter(c.Workloads, func(w Workload) bool { return !w.Existing })
}

// AllWorkloads has the unit's own, and then the inventory's. It counts no pod twice.
func (c Cluster) AllWorkloads() []Workload {
	return slices.Concat(c.OwnWorkloads(), c.ExistingWorkloads)
}

// HasWorkloads counts those that a change removes.
func (c Cluster) HasWorkloads() bool {
	return len(c.OwnWorkloads()) > 0 || c.Change != nil && len(c.Change.Workloads) > 0
}

// Fails reports whether a workload of the unit fails, or an existing pod blocks a drain.
func (c Cluster) Fails() bool { return slices.ContainsFunc(c.Workloads, Workload.Fails) }

// BeforeChange is the Scenario of a cluster on which the base runs.
const BeforeChange = "base"

// NodeState is what a scenario has done to a node.
type NodeState string

// The states of a node.
const (
	Ready       NodeState = "ready"
	Cordoned    NodeState = "cordoned"
	Unreachable NodeState = "unreachable"
	Removed     NodeState = "removed"
)

// Node is one node and its load.
type Node struct {
	Name   string    `json:"name"`
	Zone   string    `json:"zone,omitempty"`
	Pool   string    `json:"pool,omitempty"`
	State  NodeState `json:"state"`
	Taints []string  `json:"taints,omitempty"`
	// Added marks a node that an autoscaler or an upgrade would add.
	Added       bool   `json:"added,omitempty"`
	MachineType string `json:"machineType,omitempty"`
	// SizeIsUnknown is set if it is taken to hold any pod. Its allocatable CPU and memory are then 0.
	SizeIsUnknown bool  `json:"sizeUnknown,omitempty"`
	MilliCPU      Usage `json:"milliCPU"`
	MemoryBytes   Usage `json:"memoryBytes"`
	Pods          Usage `json:"pods"`
	// Devices counts those of the node's own, and those that claims have.
	Devices Usage `json:"devices,omitzero"`
	// ExtendedResources has the GPUs, and whatever else some pod requests.
	ExtendedResources map[string]Usage `json:"extendedResources,omitempty"`
	// ExistingPods counts the existing pods.
	ExistingPods int `json:"residents,omitempty"`
}

// IsLost reports whether the node runs no pods, and offers no room.
func (n Node) IsLost() bool { return n.State == Unreachable || n.State == Removed }

// Usage is how much of a resource the pods on a node request.
type Usage struct {
	Requested   int64 `json:"requested"`
	Allocatable int64 `json:"allocatable"`
}

// NodeCount is a number of nodes of one pool in one zone.
type NodeCount struct {
	Pool  string `json:"pool"`
	Zone  string `json:"zone,omitempty"`
	Count int    `json:"count"`
}

// Tier is a PriorityClass, and the workloads that use it.
type Tier struct {
	// PriorityClass is empty for the pods that have none.
	PriorityClass string `json:"class"`
	Value         int32  `json:"value"`
	// Preempts is false for preemptionPolicy Never.
	Preempts      bool             `json:"preempts"`
	GlobalDefault bool             `json:"globalDefault,omitempty"`
	Workloads     []finding.Object `json:"workloads"`
	// ExistingWorkloads are those of the inventory.
	ExistingWorkloads []finding.Object `json:"-"`
}

// WhatIf is another scenario. It lists only the nodes, and those of AllWorkloads,
// that may differ from the Cluster that holds it.
type WhatIf struct {
	Scenario  string     `json:"scenario"`
	Nodes     []Node     `json:"nodes"`
	Workloads []Workload `json:"workloads"`
}

// Why shows how the scheduler sees one pod of a workload.
type Why struct {
	Workload finding.Object `json:"workload"`
	// Pod says which: the oldest Pending pod, else the last one placed.
	Pod   string        `json:"pod"`
	Nodes []NodeVerdict `json:"nodes"`
}

// NodeVerdict is the filter that refuses a node, or else the node's scores.
type NodeVerdict struct {
	Node    string   `json:"node"`
	Filter  string   `json:"filter,omitempty"`
	Reasons []string `json:"reasons,omitempty"`
	Scores  []Score  `json:"scores,omitempty"`
	Total   int      `json:"total"`
	// Chosen marks the node with the best total.
	Chosen bool `json:"chosen,omitempty"`
}

// Score is one plugin's score, from 0 to 100, and its weight.
type Score struct {
	Plugin string `json:"plugin"`
	Score  int    `json:"score"`
	Weight int    `json:"weight"`
}
