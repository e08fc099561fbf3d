package capacity

import (
	"cmp"
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// searchEffort is roughly how many pods may be placed to try every mix of nodes.
const searchEffort = 1_500_000

// search looks for the fewest nodes that meet one goal.
type search struct {
	*trials
	// pools holds the indexes of each pool's template nodes, the pool of the smallest nodes first.
	pools [][]int
	// tooFew are additions that have failed this goal, or a part of it.
	tooFew []addition
}

func newSearch(c *cluster.Cluster, g goal, obstacles []obstacle) *search {
	s := &search{trials: newTrials(c, g, obstacles)}
	for i, template := range s.templates {
		if i == 0 || template.Pool != s.templates[i-1].Pool {
			s.pools = append(s.pools, nil)
		}
		last := len(s.pools) - 1
		s.pools[last] = append(s.pools[last], i)
	}
	cpuOf := func(pool []int) int64 { return s.templates[pool[0]].Allocatable.CPU }
	slices.SortStableFunc(s.pools, func(a, b []int) int { return cmp.Compare(cpuOf(a), cpuOf(b)) })
	return s
}

// affordableTrials is how many trials the effort allows.
func (s *search) affordableTrials() int {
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
	const (
		minNodes          = 50
		trialsPerTemplate = 8
	)
	return len(s.cluster.Nodes) >= minNodes && s.affordableTrials() < trialsPerTemplate*len(s.templates)
}

// suffices is meets, but on a large cluster it does not try less than what has failed.
func (s *search) suffices(added addition) bool {
	if s.isLarge() && slices.ContainsFunc(s.tooFew, added.isWithin) {
		return false
	}
	met := s.meets(added)
	if !met {
		s.tooFew = append(s.tooFew, added)
	}
	return met
}

// grow adds what the Pending pods ask for until the goal is met, as an autoscaler
// would. That ends near the answer, which saves most of the trimming. If it does
// not get there, it returns ample.
func (s *search) grow(added, ample addition) addition {
	// A pod may need more than its share of a node, so from the third attempt on the steps double.
	factor := 1.0
	for attempt := 1; !s.meets(added); attempt++ {
		if attempt >= 3 {
			factor *= 2
		}
		more := slices.Clone(added)
		for template, nodes := range s.firstFailure(added).nodesNeeded {
			more[template] += int(math.Ceil(nodes * factor))
		}
		if more.total() == added.total() || more.total() >= ample.total() {
			return ample
		}
		added = more
	}
	return added
}

// smallestStep is the fewest nodes that are worth a trial: on a large cluster, 5% of those added.
func (s *search) smallestStep(added addition) int {
	if s.isLarge() {
		return max(1, added.total()/20)
	}
	return 1
}

// trim takes nodes away for as long as the goal is met: from each pool, and then
// from each of its zones.
func (s *search) trim(added addition) addition {
	smallestStep := s.smallestStep(added)
	for _, pool := range s.pools {
		added = s.trimPool(added, pool, smallestStep)
	}
	if s.isLarge() {
		return added
	}
	for {
		fewer := s.trimZones(added)
		if fewer.total() == added.total() {
			return added
		}
		added = fewer
	}
}

// trimPool doubles its steps until one fails, and then halves them.
func (s *search) trimPool(added addition, pool []int, smallestStep int) addition {
	take := func(nodes int) bool {
		fewer, possible := added.without(pool, nodes)
		if !possible || !s.suffices(fewer) {
			return false
		}
		added = fewer
		return true
	}
	step := smallestStep
	for take(step) {
		step *= 2
	}
	for step /= 2; step >= smallestStep; step /= 2 {
		take(step)
	}
	return added
}

// trimZones tries to take one node from each zone of each pool, the fullest first.
func (s *search) trimZones(added addition) addition {
	fullestFirst := func(a, b int) int { return added[b] - added[a] }
	for _, pool := range s.pools {
		for _, template := range slices.SortedStableFunc(slices.Values(pool), fullestFirst) {
			fewer, possible := added.without([]int{template}, 1)
			if possible && s.meets(fewer) {
				added = fewer
			}
		}
	}
	return added
}

// tryEveryMix tries each mix of one node fewer, the evenest first, if the effort
// allows that. Trimming alone can miss that one large node replaces two small ones.
func (s *search) tryEveryMix(added addition) addition {
	if s.isLarge() {
		return added
	}
	for added.total() > 0 {
		var candidates []addition
		for mix := range mixes(s.noNodes(), 0, added.total()-1) {
			candidates = append(candidates, slices.Clone(mix))
			if len(candidates) > s.affordableTrials() {
				return added
			}
		}
		slices.SortStableFunc(candidates, func(a, b addition) int { return s.unevenness(a) - s.unevenness(b) })
		i := slices.IndexFunc(candidates, s.meets)
		if i < 0 {
			break
		}
		added = s.trim(candidates[i])
	}
	return added
}

// unevenness is 0 if the zones of each pool differ by at most one node.
func (s *search) unevenness(added addition) (sum int) {
	for _, pool := range s.pools {
		byZone := added[pool[0] : pool[0]+len(pool)]
		sum += max(0, slices.Max(byZone)-slices.Min(byZone)-1)
	}
	return sum
}

// oneFewer says what fails without one node of the last pool that gets any. If
// nothing does, it takes that node away too, so it also returns the addition.
func (s *search) oneFewer(added addition) (addition, string) {
	if s.smallestStep(added) > 1 {
		return added, ""
	}
	for _, pool := range slices.Backward(s.pools) {
		for {
			fewer, possible := added.without(pool, 1)
			if !possible {
				break
			}
			if f := s.firstFailure(fewer); f != nil {
				reason := s.reasons(fewer, []failure{*f})[0]
				return added, comesUpShort(f.workload, f.event, reason)
			}
			added = fewer
		}
	}
	return added, ""
}
