package capacity

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// searchEffort is roughly how many pods may be placed to try every mix of nodes.
const searchEffort = 1_500_000

// search looks for the fewest nodes that meet one goal.
type search struct {
	*trials
	// pools holds the indexes of each pool's shapes, the pool of the smallest nodes first.
	pools [][]int
	// tooFew are orders that have failed this goal, or a part of it.
	tooFew []order
}

func newSearch(c *cluster.Cluster, g goal, obstacles []obstacle) *search {
	s := &search{trials: newTrials(c, g, obstacles)}
	for shape := range s.shapes {
		if shape == 0 || s.shapes[shape].Pool != s.shapes[shape-1].Pool {
			s.pools = append(s.pools, nil)
		}
		s.pools[len(s.pools)-1] = append(s.pools[len(s.pools)-1], shape)
	}
	slices.SortStableFunc(s.pools, func(a, b []int) int {
		return cmp.Compare(s.shapes[a[0]].Allocatable.CPU, s.shapes[b[0]].Allocatable.CPU)
	})
	return s
}

// affordable is how many further trials the effort allows.
func (s *search) affordable() int {
	pods := len(s.cluster.Nodes)
	for _, w := range s.cluster.Workloads {
		pods += w.MostReplicas()
	}
	for _, owner := range s.cluster.ExistingWorkloads {
		pods += owner.Replicas
	}
	return searchEffort / (pods*len(s.kinds) + 1)
}

// isLarge reports whether single nodes are too costly to try in every zone.
func (s *search) isLarge() bool {
	return len(s.shapes) > 0 && s.affordable() < 8*len(s.shapes) && len(s.cluster.Nodes) >= 50
}

func (s *search) meets(o order) bool { return s.firstFailure(o) == nil }

// suffices is meets, but on a large cluster it does not try less than what has failed.
func (s *search) suffices(o order) bool {
	if s.isLarge() && slices.ContainsFunc(s.tooFew, o.within) {
		return false
	}
	met := s.meets(o)
	if !met {
		s.tooFew = append(s.tooFew, o)
	}
	return met
}

func (o order) within(other order) bool {
	return slices.EqualFunc(o, other, func(own, theirs int) bool { return own <= theirs })
}

// grow adds what the Pending pods ask for until the goal is met, as an autoscaler
// would. That ends near the answer, which saves most of the trimming.
func (s *search) grow(o, ample order) order {
	for attempt := 0; !s.meets(o); attempt++ {
		more := slices.Clone(o)
		for shape, nodes := range s.firstFailure(o).need {
			// A pod may need more than its share of a node.
			more[shape] += int(math.Ceil(nodes * float64(int(1)<<max(0, attempt-1))))
		}
		if more.total() == o.total() || more.total() >= ample.total() {
			return ample
		}
		o = more
	}
	return o
}

// without takes nodes from the shapes that have most, so that zones stay even.
func (o order) without(shapes []int, nodes int) (order, bool) {
	fewer := slices.Clone(o)
	for range nodes {
		fullest := shapes[0]
		for _, shape := range shapes {
			if fewer[shape] >= fewer[fullest] {
				fullest = shape
			}
		}
		fewer[fullest]--
		if fewer[fullest] < 0 {
			return o, false
		}
	}
	return fewer, true
}

// leastStep is the fewest nodes that are worth a trial.
func (s *search) leastStep(o order) int {
	if s.isLarge() {
		return max(1, o.total()/20)
	}
	return 1
}

// trim takes nodes away for as long as the goal is met: from each pool, and then
// from each of its zones.
func (s *search) trim(o order) order {
	least := s.leastStep(o)
	for _, shapes := range s.pools {
		for step, rising := least, true; step >= least; {
			fewer, possible := o.without(shapes, step)
			rising = rising && possible && s.suffices(fewer)
			if rising {
				o, step = fewer, step*2
				continue
			}
			if possible && s.suffices(fewer) {
				o = fewer
			}
			step /= 2
		}
	}
	for trimmed := !s.isLarge(); trimmed; {
		trimmed = false
		for _, shapes := range s.pools {
			for _, shape := range slices.SortedStableFunc(slices.Values(shapes), func(a, b int) int { return o[b] - o[a] }) {
				if fewer, possible := o.without([]int{shape}, 1); possible && s.meets(fewer) {
					o, trimmed = fewer, true
				}
			}
		}
	}
	return o
}

// exhaust tries every mix of one node fewer, the evenest first, if the effort
// allows that. Trimming alone can miss that one large node replaces two small ones.
func (s *search) exhaust(o order) order {
	for o.total() > 0 {
		var fewer []order
		for mix := range mixes(make(order, len(o)), 0, o.total()-1) {
			fewer = append(fewer, slices.Clone(mix))
			if len(fewer) > s.affordable() || s.isLarge() {
				return o
			}
		}
		slices.SortStableFunc(fewer, func(a, b order) int { return s.unevenness(a) - s.unevenness(b) })
		i := slices.IndexFunc(fewer, s.meets)
		if i < 0 {
			break
		}
		o = s.trim(fewer[i])
	}
	return o
}

func (s *search) unevenness(o order) (sum int) {
	for _, shapes := range s.pools {
		own := o[shapes[0] : shapes[0]+len(shapes)]
		sum += max(0, slices.Max(own)-slices.Min(own)-1)
	}
	return sum
}

// mixes yields every way to share nodes among the shapes from first on.
func mixes(o order, first, nodes int) iter.Seq[order] {
	return func(yield func(order) bool) {
		if first == len(o)-1 {
			o[first] = nodes
			yield(o)
			return
		}
		for o[first] = nodes; o[first] >= 0; o[first]-- {
			for mix := range mixes(o, first+1, nodes-o[first]) {
				if !yield(mix) {
					return
				}
			}
		}
	}
}

// oneFewer says what fails without one node of the last pool that gets any.
func (s *search) oneFewer(o order) (order, string) {
	if s.leastStep(o) > 1 {
		return o, ""
	}
	for _, shapes := range slices.Backward(s.pools) {
		for fewer, possible := o.without(shapes, 1); possible; fewer, possible = o.without(shapes, 1) {
			if f := s.firstFailure(fewer); f != nil {
				return o, fmt.Sprintf(
					"%s comes up short in %s: %s",
					f.workload.Ref,
					f.event,
					s.reasons(fewer, []failure{*f})[0],
				)
			}
			o = fewer
		}
	}
	return o, ""
}
