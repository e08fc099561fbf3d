package scheduler

import "slices"

// nodeCount counts pods on one node: all of them, and those that are not terminating.
type nodeCount struct {
	node      int
	all, live int32
}

// tally counts pods by node, in no order. A node without pods has no entry.
type tally struct {
	entries []nodeCount
	// places holds, by node index, one more than the place of the node's entry.
	// It is nil for as long as a search through the entries is quick.
	places []int32
}

// A tally gets its places from longTally entries on, but only if that takes at most
// placesPerEntry for each entry. Otherwise thousands of tallies would each span all the nodes.
const (
	longTally      = 24
	placesPerEntry = 64
)

func (t *tally) add(delta nodeCount) {
	place := t.find(delta.node)
	if place < 0 {
		t.entries = append(t.entries, delta)
		t.indexLast()
		return
	}
	entry := &t.entries[place]
	entry.all += delta.all
	entry.live += delta.live
	if entry.all == 0 {
		t.remove(place)
	}
}

// remove moves the last entry into the place.
func (t *tally) remove(place int) {
	last := len(t.entries) - 1
	if t.places != nil {
		t.places[t.entries[last].node] = int32(place + 1)
		t.places[t.entries[place].node] = 0
	}
	t.entries[place] = t.entries[last]
	t.entries = t.entries[:last]
}

// find returns the place of a node's entry, or -1.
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

// indexLast notes the place of a new entry, or of all entries as the tally turns long.
func (t *tally) indexLast() {
	first := len(t.entries) - 1
	if t.places == nil {
		isFar := func(entry nodeCount) bool { return entry.node > placesPerEntry*len(t.entries) }
		if len(t.entries) < longTally || slices.ContainsFunc(t.entries, isFar) {
			return
		}
		first = 0
	}
	for place := first; place < len(t.entries); place++ {
		node := t.entries[place].node
		missing := max(0, node+1-len(t.places))
		t.places = append(t.places, make([]int32, missing)...)
		t.places[node] = int32(place + 1)
	}
}
