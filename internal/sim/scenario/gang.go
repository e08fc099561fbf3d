package scenario

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/text"
)

// arriveInGang starts the members of a gang together, unless too few of their pods would run.
func (s *Simulation) arriveInGang(gang *cluster.Gang, states []*WorkloadState) {
	members := lists.Filter(states, func(state *WorkloadState) bool { return state.Gang == gang })
	running := 0
	s.WhatIf(func() {
		s.release(members)
		for _, member := range members {
			running += member.Running()
		}
	})
	if running >= gang.Minimum {
		s.release(members)
		return
	}
	for _, member := range members {
		journal.Set(s.journal, &member.heldWith, members)
		s.arrive(member, member.Replicas)
	}
}

// release lets the members of a gang have their pods scheduled singly.
func (s *Simulation) release(members []*WorkloadState) {
	for _, member := range members {
		journal.Set(s.journal, &member.heldWith, nil)
		s.arrive(member, member.Replicas)
	}
}

// IsHeld reports whether none of the workload's pods is bound, because its gang does not fit.
func (w *WorkloadState) IsHeld() bool { return w.heldWith != nil }

// WhatIfReleased shows which pods of a gang that is held find no node.
func (s *Simulation) WhatIfReleased(member *WorkloadState, look func()) {
	s.WhatIf(func() {
		s.release(member.heldWith)
		look()
	})
}

func gangMessage(gang *cluster.Gang) string {
	return fmt.Sprintf("its gang needs %s bound together, and not all of them fit", text.Count(gang.Minimum, "pod"))
}
