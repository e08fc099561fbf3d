package capacity

import (
	"fmt"
	"iter"
	"slices"
)

// addition says how many nodes to add of each template node, which is a pool in one zone.
type addition []int

func (a addition) total() (sum int) {
	for _, count := range a {
		sum += count
	}
	return sum
}

func (a addition) key() string { return fmt.Sprint([]int(a)) }

// isWithin reports whether another addition has all of these nodes.
func (a addition) isWithin(other addition) bool {
	for template, count := range a {
		if count > other[template] {
			return false
		}
	}
	return true
}

// without takes nodes from those of some templates that have most, so that zones stay even.
func (a addition) without(templates []int, nodes int) (fewer addition, possible bool) {
	fewer = slices.Clone(a)
	for range nodes {
		fullest := templates[0]
		for _, template := range templates {
			if fewer[template] >= fewer[fullest] {
				fullest = template
			}
		}
		if fewer[fullest] == 0 {
			return a, false
		}
		fewer[fullest]--
	}
	return fewer, true
}

// mixes yields every way to share nodes among the templates from first on. It writes each into mix.
func mixes(mix addition, first, nodes int) iter.Seq[addition] {
	return func(yield func(addition) bool) {
		if first == len(mix)-1 {
			mix[first] = nodes
			yield(mix)
			return
		}
		for count := nodes; count >= 0; count-- {
			mix[first] = count
			for complete := range mixes(mix, first+1, nodes-count) {
				if !yield(complete) {
					return
				}
			}
		}
	}
}
