package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// mostNodesAdded ends the search for a workload whose pods would need ever more nodes.
const mostNodesAdded = 200

// nodesByWorkload holds the nodes whose addition places all of a workload's Pending pods.
type nodesByWorkload map[*scenario.WorkloadState][]*cluster.Node

// nodesToAdd finds the fewest nodes for each workload. For each pool it tries every template node by itself, and
// then all of them in turn. Other Pending pods take their share, so a workload's count includes theirs.
func (a *Analysis) nodesToAdd(unschedulable []*scenario.WorkloadState) nodesByWorkload {
	fewest := nodesByWorkload{}
	try := func(templates []*cluster.Node) {
		a.sim.WhatIf(func() {
			a.sim.ForbidPreemption()
			a.addNodesInTurn(templates, unschedulable, fewest)
		})
	}
	for _, pool := range a.cluster.Pools {
		if pool.Elastic || pool.SizeIsUnknown || len(pool.TemplateNodes) == 0 {
			continue
		}
		for _, template := range pool.TemplateNodes {
			try([]*cluster.Node{template})
		}
		try(pool.TemplateNodes)
	}
	return fewest
}

// addNodesInTurn goes round the template nodes until a whole round has placed no pod, and notes each new low in fewest.
func (a *Analysis) addNodesInTurn(templates []*cluster.Node, states []*scenario.WorkloadState, fewest nodesByWorkload) {
	var added []*cluster.Node
	pending := a.countPending(states)
	addedInVain := 0
	for pending > 0 && addedInVain < len(templates) && len(added) < mostNodesAdded {
		template := templates[len(added)%len(templates)]
		a.sim.AddNode(template)
		added = append(added, template)
		for _, state := range states {
			isFewest := fewest[state] == nil || len(added) < len(fewest[state])
			if a.sim.Pending(state) == 0 && isFewest {
				fewest[state] = slices.Clone(added)
			}
		}
		addedInVain++
		if left := a.countPending(states); left < pending {
			pending = left
			addedInVain = 0
		}
	}
}

func (a *Analysis) countPending(states []*scenario.WorkloadState) (pods int) {
	for _, state := range states {
		pods += a.sim.Pending(state)
	}
	return pods
}
