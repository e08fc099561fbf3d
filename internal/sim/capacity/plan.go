package capacity

import (
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// goal is what a cluster should get through with every pod running.
type goal struct {
	name string
	// kinds are the scenarios that it plays after applying.
	kinds []scenario.Kind
}

var (
	applyGoal = goal{name: outcome.GoalApply}
	allGoals  = goal{
		name:  outcome.GoalAll,
		kinds: []scenario.Kind{scenario.Rollout, scenario.HPAMax, scenario.FailNode, scenario.FailZone},
	}
	// goals are in the order of the report.
	goals = []goal{
		applyGoal,
		{name: outcome.GoalRollout, kinds: []scenario.Kind{scenario.Rollout}},
		{name: outcome.GoalHPAMax, kinds: []scenario.Kind{scenario.HPAMax}},
		{name: outcome.GoalNodeLoss, kinds: []scenario.Kind{scenario.FailNode}},
		{name: outcome.GoalZoneLoss, kinds: []scenario.Kind{scenario.FailZone}},
		allGoals,
	}
)

// plans gives a plan for each goal.
func plans(c *cluster.Cluster, shrink bool) []outcome.Plan {
	p := newPlanner(c)
	plans := make([]outcome.Plan, len(goals))
	// The goals differ much in what they cost, so all run at once.
	parallel.AtMost(len(goals), len(goals), nil, func(i int) {
		solved := p.solutions[i]()
		plans[i] = solved.plan
		if shrink {
			solved.search.shrink(&plans[i])
		}
	})
	return plans
}

// planner shares work among the goals. Each of its functions does its work once, for whoever asks first.
type planner struct {
	cluster *cluster.Cluster
	// oversized are the workloads that were taken out of the cluster, as none could run them.
	oversized []outcome.Obstacle
	// isLarge is that of the search for all goals together.
	isLarge bool
	// firstReach is that of all goals together on a large cluster, and else that of apply.
	firstReach func() reach
	// solutions are parallel to goals.
	solutions []func() solution
}

// solution is where the search for one goal has ended.
type solution struct {
	search *search
	added  addition
	plan   outcome.Plan
}

func newPlanner(c *cluster.Cluster) *planner {
	p := &planner{}
	possible := make([]*cluster.Workload, 0, len(c.Workloads))
	for _, w := range c.Workloads {
		if w.MostReplicas() <= kube.MostPods {
			possible = append(possible, w)
			continue
		}
		p.oversized = append(p.oversized, outcome.Obstacle{
			Workload: w.Ref,
			Scenario: string(scenario.Applied),
			Reason:   "it wants more pods than a cluster can run",
		})
	}
	p.cluster = c.WithWorkloads(possible)
	first := newSearch(p.cluster, allGoals, nil)
	p.isLarge = first.isLarge()
	if !p.isLarge {
		first = newSearch(p.cluster, applyGoal, nil)
	}
	p.firstReach = sync.OnceValue(func() reach { return first.findReach(first.noNodes()) })
	for _, g := range goals {
		p.solutions = append(p.solutions, sync.OnceValue(func() solution { return p.solve(g) }))
	}
	return p
}

// reachOf lets one search for obstacles serve all the goals on a large cluster. On any
// other, each goal goes on from the nodes that run everything, so that none contradicts apply.
func (p *planner) reachOf(g goal) reach {
	first := p.firstReach()
	if p.isLarge || g.name == outcome.GoalApply {
		return first
	}
	return newSearch(p.cluster, g, nil).findReach(first.ample)
}

func (p *planner) solve(g goal) solution {
	reach := p.reachOf(g)
	s := newSearch(p.cluster, g, reach.obstacles)
	start := s.noNodes()
	if g.name == outcome.GoalAll {
		// It needs about what the others need, and fails wherever they do.
		for _, solve := range p.solutions[:len(goals)-1] {
			part := solve()
			for template, count := range part.added {
				start[template] = max(start[template], count)
			}
			s.tooFew = append(s.tooFew, part.search.tooFew...)
		}
	}
	enough := s.grow(start, reach.ample)
	fewest, oneFewer := s.oneFewer(s.tryEveryMix(s.trim(enough)))
	obstacles := slices.Concat(p.oversized, s.describeObstacles(reach.obstacles))
	plan := outcome.Plan{
		Goal:      g.name,
		Reachable: len(obstacles) == 0,
		Add:       cluster.CountNodes(s.nodes(fewest)),
		AtMost:    s.isLarge() && fewest.total() > 0,
		OneFewer:  oneFewer,
		Obstacles: obstacles,
	}
	return solution{search: s, added: fewest, plan: plan}
}

// describeObstacles leaves out those of other goals.
func (s *search) describeObstacles(obstacles []obstacle) (described []outcome.Obstacle) {
	for _, o := range obstacles {
		if slices.Contains(s.kinds, o.kind) {
			one := outcome.Obstacle{Workload: o.workload.Ref, Scenario: o.event.String(), Reason: o.reason}
			described = append(described, one)
		}
	}
	return described
}
