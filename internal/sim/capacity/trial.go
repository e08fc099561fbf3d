package capacity

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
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

func (o order) with(shape, delta int) order {
	changed := slices.Clone(o)
	changed[shape] += delta
	return changed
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
}

// trials simulates orders, and remembers the results.
type trials struct {
	cluster *cluster.Cluster
	shapes  []*cluster.Node
	results map[trialKey][]failure
	// last is the applied simulation of lastOrder, which the kinds share.
	last      *scenario.Simulation
	lastOrder string
}

type trialKey struct {
	order string
	kind  scenario.Kind
}

func newTrials(c *cluster.Cluster) *trials {
	t := &trials{cluster: c, results: map[trialKey][]failure{}}
	for _, pool := range c.Pools {
		t.shapes = append(t.shapes, pool.Shapes...)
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
		t.last, t.lastOrder = scenario.Apply(t.cluster.WithNodes(t.nodes(o)), scenario.Options{}), key
	}
	return t.last
}

// failures lists who comes up short in one kind of scenario with an order.
func (t *trials) failures(o order, kind scenario.Kind) []failure {
	key := trialKey{fmt.Sprint(o), kind}
	failures, known := t.results[key]
	if known {
		return failures
	}
	sim := t.applied(o)
	place := map[*scenario.Run]int{}
	note := func(event scenario.Event, runs []*scenario.Run) {
		for _, run := range runs {
			if pods := missing(sim, run, event.Kind); pods > 0 {
				if _, seen := place[run]; !seen {
					place[run], failures = len(failures), append(failures, failure{workloadEvent: workloadEvent{run.Workload, kind}, event: event})
				}
				failures[place[run]].pods += pods
			}
		}
	}
	for _, event := range sim.Events(kind) {
		if kind == scenario.Applied {
			note(event, sim.Runs)
			continue
		}
		sim.WhatIf(func() {
			sim.Play(event)
			note(event, sim.Touched())
		})
	}
	t.results[key] = failures
	return failures
}

// missing counts the pods that a workload lacks, or took from the inventory. In
// an outage, a pod that its controller does not replace is no matter of nodes.
func missing(sim *scenario.Simulation, run *scenario.Run, kind scenario.Kind) int {
	switch harm := sim.Harm(run); {
	case run.NotSimulated != "":
		return 0
	case kind.Outage():
		return harm.Pending
	case harm.Stalled:
		return max(sim.Desired(run)-run.Updated(), 1)
	}
	pods := max(sim.Desired(run)-run.Running(), 0)
	for _, victim := range run.Victims {
		if victim.Pod.Resident != nil {
			pods++
		}
	}
	return pods
}

// reasons says why workloads come up short with an order. It plays their
// events again, as a diagnosis is too costly to make in every trial.
func (t *trials) reasons(o order, failures []failure) []string {
	sim, reasons := t.applied(o), make([]string, len(failures))
	for i, first := range failures {
		if reasons[i] != "" {
			continue
		}
		sim.WhatIf(func() {
			sim.Play(first.event)
			for j, f := range failures {
				if f.event == first.event {
					reasons[j] = whyShort(sim, sim.RunOf(f.workload))
				}
			}
		})
	}
	return reasons
}

func whyShort(sim *scenario.Simulation, run *scenario.Run) string {
	if refusal := run.Refusal(); refusal != nil {
		return "its pods are refused: " + refusal.Reason
	}
	if pod := run.OldestPending(); pod != nil {
		return "a pod stays Pending, held back by " + analysis.Diagnose(sim, pod).Constraint()
	}
	if _, reason := sim.OverQuota(run); reason != "" {
		return "a pod is refused: " + reason
	}
	if len(run.Losses) > 0 {
		return "it is preempted, and nothing replaces its pods"
	}
	return "it preempts pods of the inventory"
}
