package capacity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// goal is what a cluster should get through with every pod running.
type goal struct {
	name  string
	kinds []scenario.Kind
}

var goals = []goal{
	{"apply", nil},
	{"rollout", []scenario.Kind{scenario.Rollout}},
	{"hpa-max", []scenario.Kind{scenario.HPAMax}},
	{"node-loss", []scenario.Kind{scenario.FailNode}},
	{"zone-loss", []scenario.Kind{scenario.FailZone}},
	{"all", []scenario.Kind{scenario.Rollout, scenario.HPAMax, scenario.FailNode, scenario.FailZone}},
}

// order says how many nodes of each shape to add.
type order []int

func (o order) total() int {
	total := 0
	for _, count := range o {
		total += count
	}
	return total
}

// workloadEvent is one workload in one kind of scenario.
type workloadEvent struct {
	workload *cluster.Workload
	kind     scenario.Kind
}

// failure is the first event in which a workload comes up short.
type failure struct {
	workloadEvent
	event scenario.Event
	// pods sums the pods missing over all events of the kind.
	pods int
	// need is how many nodes of each shape the event's Pending pods would fill.
	need []float64
}

// trials simulates orders for one goal, and remembers the results.
type trials struct {
	cluster *cluster.Cluster
	shapes  []*cluster.Node
	kinds   []scenario.Kind
	// excused holds the events that no number of nodes gets a workload through.
	excused map[workloadEvent]bool
	results map[string]*failure
	// suspects are the events that have failed, the latest first.
	suspects []scenario.Event
	// last is the applied simulation of lastOrder.
	last      *scenario.Simulation
	lastOrder string
}

func newTrials(c *cluster.Cluster, g goal, obstacles []obstacle) *trials {
	t := &trials{
		cluster: c, kinds: append([]scenario.Kind{scenario.Applied}, g.kinds...),
		excused: map[workloadEvent]bool{}, results: map[string]*failure{},
	}
	for _, pool := range c.Pools {
		t.shapes = append(t.shapes, pool.TemplateNodes...)
	}
	for _, o := range obstacles {
		t.excused[o.workloadEvent] = true
	}
	return t
}

func (t *trials) nodes(o order) []*cluster.Node {
	var nodes []*cluster.Node
	for i, count := range o {
		for range count {
			nodes = append(nodes, t.shapes[i].Named(fmt.Sprintf("%s-added-%d", t.shapes[i].Pool.Name, len(nodes)+1)))
		}
	}
	return nodes
}

func (t *trials) applied(o order) *scenario.Simulation {
	if key := fmt.Sprint(o); t.last == nil || key != t.lastOrder {
		t.last = scenario.Apply(t.cluster.WithNodes(t.nodes(o)), scheduler.Options{})
		t.lastOrder = key
	}
	return t.last
}

func (t *trials) events(sim *scenario.Simulation) (events []scenario.Event) {
	for _, kind := range t.kinds {
		events = append(events, sim.Events(kind)...)
	}
	return events
}

// play gives those that come up short in an event, and are not excused.
func (t *trials) play(sim *scenario.Simulation, event scenario.Event) (failures []failure) {
	sim.WhatIf(func() {
		runs := sim.States
		if event.Kind != scenario.Applied {
			sim.Play(event)
			runs = sim.Touched()
		}
		var need []float64
		for _, run := range runs {
			key := workloadEvent{run.Workload, event.Kind}
			pods := missing(sim, run, event.Kind)
			if pods > 0 && !t.excused[key] && !t.excused[workloadEvent{run.Workload, scenario.Applied}] {
				need = t.addNeed(need, sim, run)
				failures = append(failures, failure{key, event, pods, need})
			}
		}
	})
	return failures
}

// addNeed shares a run's Pending pods among the zones of the pool that holds most of them to a node.
func (t *trials) addNeed(need []float64, sim *scenario.Simulation, run *scenario.WorkloadState) []float64 {
	if need == nil {
		need = make([]float64, len(t.shapes))
	}
	var best []int
	var most int64
	for i, shape := range t.shapes {
		if run.PodInfo() == nil || !sim.Scheduler.View(run.PodInfo()).AllowsTemplate(shape) {
			continue
		}
		if holds, _ := shape.Allocatable.Holds(&run.Pod.Requests); holds > most {
			best, most = []int{i}, holds
		} else if holds == most && most > 0 && shape.Pool == t.shapes[best[0]].Pool {
			best = append(best, i)
		}
	}
	for _, i := range best {
		need[i] += float64(max(sim.Pending(run), 1)) / float64(most) / float64(len(best))
	}
	return need
}

// allFailures gives, for each workload and kind of scenario, the first event that fails it.
func (t *trials) allFailures(o order) (failures []failure) {
	sim := t.applied(o)
	place := map[workloadEvent]int{}
	for _, event := range t.events(sim) {
		for _, f := range t.play(sim, event) {
			if i, seen := place[f.workloadEvent]; seen {
				failures[i].pods += f.pods
			} else {
				place[f.workloadEvent] = len(failures)
				failures = append(failures, f)
			}
		}
	}
	return failures
}

// firstFailure returns nil if the order meets the goal. What has failed before is played first.
func (t *trials) firstFailure(o order) *failure {
	key := fmt.Sprint(o)
	if known, tried := t.results[key]; tried {
		return known
	}
	sim := t.applied(o)
	t.results[key] = nil
	for _, event := range t.suspectsFirst(sim) {
		if failures := t.play(sim, event); len(failures) > 0 {
			t.results[key] = &failures[0]
			t.suspect(event)
			break
		}
	}
	return t.results[key]
}

// suspectsFirst lists the events: apply, those that have failed before, and the rest.
func (t *trials) suspectsFirst(sim *scenario.Simulation) []scenario.Event {
	events := t.events(sim)
	rank := func(event scenario.Event) int {
		if event.Kind == scenario.Applied {
			return -1
		}
		return cmp.Or(slices.Index(t.suspects, event)+1, len(events)+len(t.suspects))
	}
	slices.SortStableFunc(events, func(a, b scenario.Event) int { return rank(a) - rank(b) })
	return events
}

func (t *trials) suspect(event scenario.Event) {
	t.suspects = slices.Insert(
		slices.DeleteFunc(t.suspects, func(other scenario.Event) bool { return other == event }),
		0,
		event,
	)
}

// missing counts the pods that a workload lacks, or took from the inventory. In
// an outage, a pod that its controller does not replace is no matter of nodes.
func missing(sim *scenario.Simulation, run *scenario.WorkloadState, kind scenario.Kind) int {
	switch harm := sim.Harm(run); {
	case run.NotSimulated != "":
		return 0
	case kind.Outage():
		return harm.Pending
	case harm.Stalled:
		return max(sim.Desired(run)-run.Updated(), 1)
	}
	pods := 0
	if sim.LacksPods(run) || run.Refusal() != nil {
		pods = max(sim.Desired(run)-run.Running(), 0)
	}
	for _, victim := range run.Victims {
		if victim.Pod.Existing != nil {
			pods++
		}
	}
	return pods
}

// reasons says why workloads come up short with an order. It plays their
// events again, as a diagnosis is too costly to make in every trial.
func (t *trials) reasons(o order, failures []failure) []string {
	sim := t.applied(o)
	reasons := make([]string, len(failures))
	for i, first := range failures {
		if reasons[i] != "" {
			continue
		}
		sim.WhatIf(func() {
			sim.Play(first.event)
			for j, f := range failures {
				if f.event == first.event {
					reasons[j] = whyShort(sim, sim.StateOf(f.workload))
				}
			}
		})
	}
	return reasons
}

func whyShort(sim *scenario.Simulation, run *scenario.WorkloadState) string {
	if refusal := run.Refusal(); refusal != nil {
		return "its pods are refused: " + refusal.Reason
	}
	if pod := run.OldestPending(); pod != nil {
		return "a pod stays Pending, held back by " + analysis.Diagnose(sim, pod).Constraint()
	}
	if _, reason := sim.OverQuota(run); reason != "" {
		return "a pod is refused: " + reason
	}
	if len(run.Preempted) > 0 {
		return "it is preempted, and nothing replaces its pods"
	}
	return "it preempts pods of the inventory"
}
