package scheduler

import "slices"

// presence counts pods on one node: all, and those not terminating.
type presence struct {
	node      int
	all, live int32
}

// tally counts pods by node, in no order. Nodes with none have no entry.
type tally struct {
	entries []presence
	// places holds one more than the place of each node's entry, once a search would take long.
	places []int32
}

// A tally is long from longTally entries. It is indexed only if that takes at most
// placesPerEntry places for each, or thousands of tallies would each span all the nodes.
const (
	longTally      = 24
	placesPerEntry = 64
)

func (t *tally) add(delta presence) {
	place := t.find(delta.node)
	if place < 0 {
		t.entries = append(t.entries, delta)
		t.note(len(t.entries) - 1)
		return
	}
	entry := &t.entries[place]
	last := len(t.entries) - 1
	entry.all = entry.all + delta.all
	entry.live = entry.live + delta.live
	if entry.all != 0 {
		return
	}
	*entry = t.entries[last]
	if t.places != nil {
		t.places[entry.node], t.places[delta.node] = int32(place+1), 0
	}
	t.entries = t.entries[:last]
}

func (t *tally) find(node int) int {
	switch {
	case t.places == nil:
		for place := range t.entries {
			if t.entries[place].node == node {
				return place
			}
		}
	case node < len(t.places):
		return int(t.places[node]) - 1
	}
	return -1
}

// note indexes a new entry, or all of them as the tally turns long.
func (t *tally) note(first int) {
	if t.places == nil {
		if len(t.entries) < longTally ||
			slices.ContainsFunc(t.entries, func(p presence) bool { return p.node > placesPerEntry*len(t.entries) }) {
			return
		}
		first = 0
	}
	for place := first; place < len(t.entries); place++ {
		node := t.entries[place].node
		t.places = append(t.places, make([]int32, max(0, node+1-len(t.places)))...)
		t.places[node] = int32(place + 1)
	}
}
