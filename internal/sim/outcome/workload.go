package outcome

import "github.com/schedlint/schedlint/internal/finding"

// Workload is how one workload ends. Ask its Health what the numbers mean.
type Workload struct {
	finding.Object
	// Part tells apart the workloads of one resource, such as its shards.
	Part    string `json:"part,omitempty"`
	Unit    string `json:"unit"`
	Desired int    `json:"desired"`
	Running int    `json:"running"`
	Pending int    `json:"pending"`
	// Down counts the pods that should run, and neither do nor wait for a node.
	Down int `json:"down,omitempty"`
	// Nodes counts the running pods on each node. It is never nil.
	Nodes map[string]int `json:"nodes"`
	// Gains counts the pods that each node has gained in the scenario. A loss is negative.
	Gains map[string]int `json:"-"`
	// IsPerNode is set if its pods come and go with their nodes, as those of a DaemonSet do.
	IsPerNode bool `json:"-"`
	// Message is the scheduler's for the oldest Pending pod.
	Message   string `json:"message"`
	Preempted int    `json:"preempted"`
	Stalled   bool   `json:"stalled"`
	Undrained bool   `json:"undrained"`
	// QuorumLost is set if it is part of a quorum that has lost its majority.
	QuorumLost bool `json:"quorumLost,omitempty"`
	// Existing marks a pod or a workload of the inventory. Owner is the workload of such a pod.
	Existing bool           `json:"resident,omitempty"`
	Owner    finding.Object `json:"owner,omitzero"`
	// Refused says why the API server keeps pods from being created.
	Refused string `json:"refused,omitempty"`
	// NotSimulated says why the workload's pods were left out.
	NotSimulated string           `json:"notSimulated,omitempty"`
	PreemptedBy  []finding.Object `json:"preemptedBy,omitempty"`
	// Blocked says why the rollout stalls or the eviction is refused.
	Blocked string `json:"blocked,omitempty"`
	WhyDown string `json:"-"`
	// PreemptedPods names the victims among the inventory's pods.
	PreemptedPods []string `json:"-"`

	Priority      int32  `json:"priority"`
	PriorityClass string `json:"priorityClass,omitempty"`
	// MilliCPU and MemoryBytes are the effective requests of one pod.
	MilliCPU    int64 `json:"milliCPU"`
	MemoryBytes int64 `json:"memoryBytes"`
	// DeviceClasses are those that its claims name.
	DeviceClasses []string `json:"deviceClasses,omitempty"`
	// ExtendedResources are the further requests of one pod, such as GPUs.
	ExtendedResources map[string]int64 `json:"extendedResources,omitempty"`
	Gang              Gang             `json:"gang,omitzero"`
}

// Gang is workloads whose pods are bound together or not at all.
type Gang struct {
	// Name is that of its first workload.
	Name string `json:"name"`
	// Minimum is how many of its Pods must fit.
	Minimum int `json:"minimum"`
	Pods    int `json:"pods"`
}

// Moved counts the pods that have left one node, and whose replacements run on another.
func (w Workload) Moved() int {
	if w.IsPerNode {
		return 0
	}
	var came, went int
	for _, gain := range w.Gains {
		came += max(gain, 0)
		went += max(-gain, 0)
	}
	return min(came, went)
}
