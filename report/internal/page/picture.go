package page

import (
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// picture is a whole cluster at one moment.
type picture struct {
	Nodes     []outcome.Node `json:"nodes,omitempty"`
	Workloads []workload     `json:"workloads,omitempty"`
	Tiers     []tier         `json:"tiers,omitempty"`

	described []outcome.Workload
	indexOf   map[workloadID]int
}

type tier struct {
	outcome.Tier
	Existing []finding.Object `json:"existing,omitempty"`
}

// workloadID tells a workload from the others of its unit.
type workloadID struct {
	finding.Object
	Part     string `json:"part,omitempty"`
	Existing bool   `json:"existing,omitempty"`
}

func idOf(w outcome.Workload) workloadID {
	return workloadID{Object: w.Object, Part: w.Part, Existing: w.Existing}
}

type workload struct {
	workloadID
	state
	Nodes             map[string]int   `json:"nodes"`
	IsPerNode         bool             `json:"isPerNode,omitempty"`
	Priority          int32            `json:"priority"`
	PriorityClass     string           `json:"priorityClass,omitempty"`
	MilliCPU          int64            `json:"milliCPU"`
	MemoryBytes       int64            `json:"memoryBytes"`
	ExtendedResources map[string]int64 `json:"extendedResources,omitempty"`
	DeviceClasses     []string         `json:"deviceClasses,omitempty"`
	Gang              outcome.Gang     `json:"gang,omitzero"`
}

// state is the part of a workload that a scenario changes.
type state struct {
	// Index is that of the workload in its picture.
	Index     int            `json:"index"`
	Running   int            `json:"running"`
	Desired   int            `json:"desired"`
	Pending   int            `json:"pending,omitempty"`
	Preempted int            `json:"preempted,omitempty"`
	Moved     int            `json:"moved,omitempty"`
	Gains     map[string]int `json:"gains,omitempty"`
	Notes     []Note         `json:"notes,omitempty"`
}

func newPicture(c outcome.Cluster, words Words) picture {
	p := picture{Nodes: c.Nodes, described: c.AllWorkloads(), indexOf: map[workloadID]int{}}
	for _, t := range c.Tiers {
		p.Tiers = append(p.Tiers, tier{Tier: t, Existing: t.ExistingWorkloads})
	}
	for i, w := range p.described {
		p.indexOf[idOf(w)] = i
		p.Workloads = append(p.Workloads, workload{
			workloadID:        idOf(w),
			state:             newState(i, w, words),
			Nodes:             w.Nodes,
			IsPerNode:         w.IsPerNode,
			Priority:          w.Priority,
			PriorityClass:     w.PriorityClass,
			MilliCPU:          w.MilliCPU,
			MemoryBytes:       w.MemoryBytes,
			ExtendedResources: w.ExtendedResources,
			DeviceClasses:     w.DeviceClasses,
			Gang:              w.Gang,
		})
	}
	return p
}

func newState(index int, w outcome.Workload, words Words) state {
	return state{
		Index:     index,
		Running:   w.Running,
		Desired:   w.Desired,
		Pending:   w.Pending,
		Preempted: w.Preempted,
		Moved:     w.Moved(),
		Gains:     w.Gains,
		Notes:     words.Notes(w),
	}
}

// healthOf is how the same workload stands in this picture. One that is not in it has no fault.
func (p picture) healthOf(w outcome.Workload) outcome.Health {
	if i, isKnown := p.indexOf[idOf(w)]; isKnown {
		return p.described[i].Health()
	}
	return outcome.Health{}
}
