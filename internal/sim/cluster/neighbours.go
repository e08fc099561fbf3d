package cluster

import "github.com/schedlint/schedlint/internal/manifest"

// neighbours are what the inventory's own budgets and Services make of one of its pods.
// They hold for every unit that has nothing in the pod's namespace.
type neighbours struct {
	budgets []*manifest.Object
	peers   *Scope
}

// findNeighbours looks at the roster's pods on the inventory alone.
func (r *roster) findNeighbours(state *manifest.Inventory) {
	bare := &Cluster{}
	visible := visibleObjects(nil, state.BesidePods(), nil)
	bare.readSurroundings(visible)
	bare.readBudgets(visible, state)
	for _, entry := range r.entries {
		if entry.Pod == nil || entry.Pod.neighbours != nil {
			continue
		}
		found := &neighbours{peers: bare.Peers(entry.Owner, entry.Pod)}
		if found.peers != nil {
			found.peers.remember()
		}
		for _, budget := range bare.BudgetsOf(entry.Pod) {
			found.budgets = append(found.budgets, budget.Object)
		}
		entry.Pod.neighbours = found
	}
}
