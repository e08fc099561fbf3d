package capacity

import (
	"slices"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// obstacle is a failure that no number of nodes mends.
type obstacle struct {
	failure
	reason string
}

// reach is how far adding nodes can get towards a goal.
type reach struct {
	// ample meets the goal but for the obstacles, with more nodes than that takes.
	ample     addition
	obstacles []obstacle
}

// findReach adds to start twice as many of every useful template node each time,
// until nobody fails or more no longer helps. Whoever fails then is an obstacle.
func (s *search) findReach(start addition) reach {
	useful := make([]bool, len(s.templates))
	best := start
	count := 1
	// patience is how many rounds may bring nothing. The first few nodes may be taken by others.
	patience := 3
	if s.isLarge() {
		// Playing a large cluster that lacks nodes is slow, and shows no obstacle. So begin by doubling it.
		useful = slices.Repeat([]bool{true}, len(s.templates))
		count = len(s.cluster.Nodes)/len(s.templates) + 1
		best = withMore(start, useful, count)
		count *= 2
		patience = 1
	}
	bestFailures := s.allFailures(best)
	latest := bestFailures
	for futile := 0; len(latest) > 0 && futile < patience; count *= 2 {
		s.markUseful(useful, latest)
		added := withMore(start, useful, count)
		if added.total() == start.total() || added.total() > kube.MostNodes {
			break
		}
		shortBefore := s.shortfall(latest)
		latest = s.allFailures(added)
		if s.isBetter(latest, bestFailures) {
			best = added
			bestFailures = latest
		}
		if s.shortfall(latest) < shortBefore {
			futile = 0
		} else {
			futile++
		}
	}
	return reach{ample: best, obstacles: s.asObstacles(best, bestFailures)}
}

// withMore adds count nodes of each useful template.
func withMore(start addition, useful []bool, count int) addition {
	added := slices.Clone(start)
	for template := range added {
		if useful[template] {
			added[template] += count
		}
	}
	return added
}

// markUseful adds the template nodes that a workload which fails could use.
func (s *search) markUseful(useful []bool, failures []failure) {
	for _, f := range failures {
		info := s.last.StateOf(f.workload).PodInfo()
		if info == nil {
			continue
		}
		for i, template := range s.templates {
			useful[i] = useful[i] || s.last.Scheduler.View(info).AllowsTemplate(template)
		}
	}
}

// asObstacles gives failures their reasons. Of a workload that fails at apply, it leaves out the others.
func (s *search) asObstacles(added addition, failures []failure) (obstacles []obstacle) {
	reasons := s.reasons(added, failures)
	failsAtApply := map[*cluster.Workload]bool{}
	for i, f := range failures {
		if !failsAtApply[f.workload] {
			obstacles = append(obstacles, obstacle{failure: f, reason: reasons[i]})
			failsAtApply[f.workload] = f.kind == scenario.Applied
		}
	}
	return obstacles
}

// isBetter compares failures. Those at apply come first, since a workload that does not run
// has nothing to lose in the other events, and so seems to fail less.
func (s *search) isBetter(these, those []failure) bool {
	theseAtApply := failingAtApply(these)
	thoseAtApply := failingAtApply(those)
	// Which workloads can run at all is for the goal apply to say.
	buildsOnApply := len(s.kinds) > 1 && !s.isLarge()
	if buildsOnApply {
		return slices.Equal(theseAtApply, thoseAtApply) && len(these) < len(those)
	}
	if len(theseAtApply) != len(thoseAtApply) {
		return len(theseAtApply) < len(thoseAtApply)
	}
	return len(these) < len(those)
}

func failingAtApply(failures []failure) (workloads []*cluster.Workload) {
	for _, f := range failures {
		if f.kind == scenario.Applied {
			workloads = append(workloads, f.workload)
		}
	}
	return workloads
}

// shortfall counts the pods that are missing, or on a large cluster only the failures.
// It leaves out DaemonSets, which lack more pods the more nodes there are.
func (s *search) shortfall(failures []failure) (count int) {
	isLarge := s.isLarge()
	for _, f := range failures {
		if f.workload.Controller == cluster.DaemonSet {
			continue
		}
		if isLarge {
			count++
		} else {
			count += f.pods
		}
	}
	return count
}
