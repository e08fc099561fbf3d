package scheduler

import (
	"math/rand/v2"
	"testing"
)

func TestATallyCountsAsAMapAndStaysSmall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []struct{ nodes, pods int }{{10, 100}, {200, 150}, {5000, 30}, {5000, 600}} {
		var counted tally
		var placed []int
		want := map[int]int32{}
		for step := range 4 * size.pods {
			node := random.IntN(size.nodes)
			sign := int32(1)
			placed = append(placed, node)
			if step >= size.pods && step%2 == 0 {
				node = placed[0]
				sign = -1
				placed = placed[1 : len(placed)-1]
			}
			counted.add(nodeCount{node: node, all: sign, live: sign})
			want[node] += sign
			if want[node] == 0 {
				delete(want, node)
			}
		}
		for node, count := range want {
			if place := counted.find(node); place < 0 || counted.entries[place].all != count {
				t.Fatalf("%+v: node %d does not have its %d pods", size, node, count)
			}
		}
		entries, places := len(counted.entries), len(counted.places)
		if entries != len(want) || places > 2*placesPerEntry*len(want) {
			t.Errorf("%+v: %d entries and %d places for %d nodes", size, entries, places, len(want))
		}
	}
}
