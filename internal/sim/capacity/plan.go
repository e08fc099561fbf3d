package capacity

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// searchEffort is roughly how many pods the exhaustive search may place.
const searchEffort = 1_500_000

// search looks for the fewest nodes that meet one goal.
type search struct {
	*trials
	kinds []scenario.Kind
	// excused holds the events that no number of nodes gets a workload through.
	excused map[workloadEvent]bool
}

func plans(c *cluster.Cluster) []outcome.Plan {
	var beyond []outcome.Obstacle
	possible := slices.DeleteFunc(slices.Clone(c.Workloads), func(w *cluster.Workload) bool {
		if w.MostReplicas() > kube.MostPods {
			beyond = append(beyond, outcome.Obstacle{Workload: w.Ref, Scenario: string(scenario.Applied), Reason: "it wants more pods than a cluster can run"})
		}
		return w.MostReplicas() > kube.MostPods
	})
	t := newTrials(c.WithWorkloads(possible))
	var answers []outcome.Plan
	for _, g := range goals {
		s := search{t, append([]scenario.Kind{scenario.Applied}, g.kinds...), map[workloadEvent]bool{}}
		ample, obstacles := s.ample()
		fewest := s.exhaust(s.trim(ample))
		obstacles = slices.Concat(beyond, obstacles)
		answers = append(answers, outcome.Plan{Goal: g.name, Reachable: len(obstacles) == 0, Obstacles: obstacles,
			Add: cluster.CountNodes(s.nodes(fewest)), OneFewer: s.oneFewer(fewest)})
	}
	return answers
}

func (s *search) allFailures(o order) []failure {
	var failures []failure
	for _, kind := range s.kinds {
		failures = append(failures, s.failures(o, kind)...)
	}
	return failures
}

// firstFailure returns nil if the order meets the goal.
func (s *search) firstFailure(o order) *failure {
	for _, kind := range s.kinds {
		for _, f := range s.failures(o, kind) {
			if !s.excused[f.workloadEvent] && !s.excused[workloadEvent{f.workload, scenario.Applied}] {
				return &f
			}
		}
	}
	return nil
}

func (s *search) meets(o order) bool { return s.firstFailure(o) == nil }

// ample doubles the nodes of every useful shape until nobody fails, or more no
// longer helps. Whoever fails then is excused, and returned as an obstacle.
func (s *search) ample() (order, []outcome.Obstacle) {
	best := make(order, len(s.shapes))
	failures := s.allFailures(best)
	useful := make([]bool, len(s.shapes))
	// A first few nodes may be taken by others, so a few idle doublings are allowed.
	for count, idle, latest := 1, 0, failures; len(latest) > 0 && idle < 3; count *= 2 {
		s.markUseful(useful, latest)
		o := make(order, len(s.shapes))
		for i := range o {
			if useful[i] {
				o[i] = count
			}
		}
		if o.total() == 0 || o.total() > kube.MostNodes {
			break
		}
		before := latest
		if latest = s.allFailures(o); len(latest) < len(failures) {
			best, failures = o, latest
		}
		if idle++; shortfall(latest) < shortfall(before) {
			idle = 0
		}
	}
	var obstacles []outcome.Obstacle
	for i, reason := range s.reasons(best, failures) {
		f := failures[i]
		if !s.excused[workloadEvent{f.workload, scenario.Applied}] {
			obstacles = append(obstacles, outcome.Obstacle{Workload: f.workload.Ref, Scenario: f.event.String(), Reason: reason})
		}
		s.excused[f.workloadEvent] = true
	}
	return best, obstacles
}

// shortfall leaves out DaemonSets, which lack more pods the more nodes there are.
func shortfall(failures []failure) int {
	pods := 0
	for _, f := range failures {
		if f.workload.Controller != cluster.DaemonSet {
			pods += f.pods
		}
	}
	return pods
}

// markUseful adds the shapes that welcome a workload which fails.
func (s *search) markUseful(useful []bool, failures []failure) {
	sim := s.last
	for _, f := range failures {
		if info := sim.RunOf(f.workload).PodInfo(); info != nil {
			for i, shape := range s.shapes {
				useful[i] = useful[i] || sim.Scheduler.WelcomesShape(info, shape)
			}
		}
	}
}

// trim takes nodes away for as long as the goal is met: the smallest shapes
// first, and from all zones in turn, so that they stay even.
func (s *search) trim(o order) order {
	bySize := make([]int, len(o))
	for i := range bySize {
		bySize[i] = i
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(s.shapes[a].Allocatable.CPU, s.shapes[b].Allocatable.CPU) })
	for step := slices.Max(append(o[:len(o):len(o)], 1)); step > 0; {
		trimmed := false
		for _, shape := range bySize {
			if fewer := o.with(shape, -step); fewer[shape] >= 0 && s.meets(fewer) {
				o, trimmed = fewer, true
			}
		}
		if !trimmed {
			step /= 2
		}
	}
	return o
}

// exhaust tries every mix of one node fewer, if the effort allows that.
// Trimming alone can miss that one large node replaces two small ones.
func (s *search) exhaust(o order) order {
	pods := len(s.cluster.Nodes) + o.total()
	for _, w := range s.cluster.Workloads {
		pods += w.MostReplicas()
	}
	affordable := searchEffort / (pods*len(s.kinds) + 1)
	for o.total() > 0 {
		var fewer []order
		for mix := range mixes(make(order, len(o)), 0, o.total()-1) {
			if fewer = append(fewer, slices.Clone(mix)); len(fewer) > affordable {
				return o
			}
		}
		i := slices.IndexFunc(fewer, s.meets)
		if i < 0 {
			break
		}
		o = s.trim(fewer[i])
	}
	return o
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

// oneFewer says what fails without the last node. Trimming has shown that
// leaving out any other fails too.
func (s *search) oneFewer(o order) string {
	for shape := len(o) - 1; shape >= 0; shape-- {
		if o[shape] > 0 {
			fewer := o.with(shape, -1)
			f := s.firstFailure(fewer)
			return fmt.Sprintf("%s comes up short in %s: %s", f.workload.Ref, f.event, s.reasons(fewer, []failure{*f})[0])
		}
	}
	return ""
}
