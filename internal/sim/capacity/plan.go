package capacity

import (
	"cmp"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

func plans(c *cluster.Cluster, shrink bool) []outcome.Plan {
	var beyond []outcome.Obstacle
	possible := slices.DeleteFunc(slices.Clone(c.Workloads), func(w *cluster.Workload) bool {
		if w.MostReplicas() > kube.MostPods {
			beyond = append(
				beyond,
				outcome.Obstacle{
					Workload: w.Ref,
					Scenario: string(scenario.Applied),
					Reason:   "it wants more pods than a cluster can run",
				},
			)
		}
		return w.MostReplicas() > kube.MostPods
	})
	c = c.WithWorkloads(possible)
	last := len(goals) - 1
	whole := newSearch(c, goals[last], nil)
	none := make(order, len(whole.shapes))
	shared := sync.OnceValues(func() (order, []obstacle) { return whole.ample(none) })
	applied := sync.OnceValues(func() (order, []obstacle) { return newSearch(c, goals[0], nil).ample(none) })
	answers := make([]func() answer, len(goals))
	for i, g := range goals {
		answers[i] = sync.OnceValue(func() answer {
			// On a large cluster, one search for obstacles serves all the goals.
			find := applied
			if whole.isLarge() {
				find = shared
			}
			ample, obstacles := find()
			// Else each goal goes on from what runs everything, so that none contradicts that.
			if i > 0 && !whole.isLarge() {
				ample, obstacles = newSearch(c, g, nil).ample(ample)
			}
			s := newSearch(c, g, obstacles)
			start := make(order, len(ample))
			if i == last {
				for _, part := range answers[:last] {
					for shape, count := range part().order {
						start[shape] = max(start[shape], count)
					}
					s.tooFew = append(s.tooFew, part().tooFew...)
				}
			}
			return s.answer(g, s.grow(start, ample), obstacles, beyond)
		})
	}
	// The goals differ much in what they cost, so all run at once.
	plans := make([]outcome.Plan, len(goals))
	parallel.AtMost(len(goals), len(goals), nil, func(i int) {
		found := answers[i]()
		plans[i] = found.plan
		if shrink {
			found.shrink(&plans[i])
		}
	})
	return plans
}

// answer is where the search for one goal has ended.
type answer struct {
	*search
	order order
	plan  outcome.Plan
}

// answer trims an order that meets the goal.
func (s *search) answer(g goal, enough order, obstacles []obstacle, beyond []outcome.Obstacle) answer {
	plan := outcome.Plan{Goal: g.name, Obstacles: slices.Clone(beyond)}
	for _, o := range obstacles {
		if slices.Contains(s.kinds, o.kind) {
			plan.Obstacles = append(
				plan.Obstacles,
				outcome.Obstacle{Workload: o.workload.Ref, Scenario: o.event.String(), Reason: o.reason},
			)
		}
	}
	least, oneFewer := s.oneFewer(s.exhaust(s.trim(enough)))
	plan.Reachable, plan.Add, plan.OneFewer = len(plan.Obstacles) == 0, cluster.CountNodes(s.nodes(least)), oneFewer
	plan.AtMost = s.isLarge() && least.total() > 0
	return answer{s, least, plan}
}

// obstacle is a failure that no number of nodes mends.
type obstacle struct {
	failure
	reason string
}

// ample adds to an order twice as many nodes of every useful shape each time, until nobody
// fails, or more no longer helps. Whoever fails then is an obstacle.
func (s *search) ample(start order) (order, []obstacle) {
	best := start
	useful := make([]bool, len(s.shapes))
	first, patience := 1, 3 // A first few nodes may be taken by others.
	var failures, latest []failure
	known := !s.isLarge()
	if known {
		failures = s.allFailures(best)
		latest = failures
	} else {
		// Playing a large cluster that lacks nodes is slow, and shows no obstacle.
		first = len(s.cluster.Nodes)/len(s.shapes) + 1
		patience = 1
		for i := range useful {
			useful[i] = true
		}
	}
	for count, idle := first, 0; (len(latest) > 0 || !known) && idle < patience; count *= 2 {
		s.markUseful(useful, latest)
		o := slices.Clone(start)
		for i := range o {
			if useful[i] {
				o[i] += count
			}
		}
		if known && (o.total() == start.total() || o.total() > kube.MostNodes) {
			break
		}
		before := latest
		latest = s.allFailures(o)
		if !known || s.isBetter(latest, failures) {
			best, failures = o, latest
		}
		idle++
		if shortfall(latest, s.isLarge()) < shortfall(before, s.isLarge()) || !known {
			idle, known = 0, true
		}
	}
	var obstacles []obstacle
	unapplied := map[*cluster.Workload]bool{}
	for i, reason := range s.reasons(best, failures) {
		if f := failures[i]; !unapplied[f.workload] {
			obstacles = append(obstacles, obstacle{f, reason})
			unapplied[f.workload] = f.kind == scenario.Applied
		}
	}
	return best, obstacles
}

// isBetter compares failures. Those at apply come first, since a workload that does not run
// has nothing to lose in the other events, and so seems to fail less.
func (s *search) isBetter(these, those []failure) bool {
	atApply := func(failures []failure) (workloads []*cluster.Workload) {
		for _, f := range failures {
			if f.kind == scenario.Applied {
				workloads = append(workloads, f.workload)
			}
		}
		return workloads
	}
	own := atApply(these)
	theirs := atApply(those)
	// Which workloads can run at all is for the goal apply to say.
	if len(s.kinds) > 1 && !s.isLarge() {
		return slices.Equal(own, theirs) && len(these) < len(those)
	}
	return cmp.Or(len(own)-len(theirs), len(these)-len(those)) < 0
}

// shortfall counts the pods that are missing or, roughly, the workloads that miss
// any. It leaves out DaemonSets, which lack more pods the more nodes there are.
func shortfall(failures []failure, roughly bool) (count int) {
	for _, f := range failures {
		switch {
		case f.workload.Controller == cluster.DaemonSet:
		case roughly:
			count++
		default:
			count += f.pods
		}
	}
	return count
}

// markUseful adds the shapes that welcome a workload which fails.
func (s *search) markUseful(useful []bool, failures []failure) {
	for _, f := range failures {
		if info := s.last.StateOf(f.workload).PodInfo(); info != nil {
			for i, shape := range s.shapes {
				useful[i] = useful[i] || s.last.Scheduler.View(info).AllowsTemplate(shape)
			}
		}
	}
}
