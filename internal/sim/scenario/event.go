package scenario

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Event is one scenario.
type Event struct {
	Kind Kind
	// Target may be a list, with commas.
	Target string
}

func (e Event) String() string {
	if e.Target == "" {
		return string(e.Kind)
	}
	return string(e.Kind) + "=" + e.Target
}

// Events lists the scenarios of one kind that lint plays: one for each node, zone or pool.
func (s *Simulation) Events(kind Kind) []Event {
	d := kind.Definition()
	if d.Scope == "" {
		lacksBase := kind == Change && s.Cluster.Change == nil
		// A live cluster has only pods, and no templates to roll out or scale.
		lacksTemplates := kind != Applied && s.Cluster.Live
		if lacksBase || lacksTemplates {
			return nil
		}
		return []Event{{Kind: kind}}
	}
	isPicked := func(node *scheduler.Node) bool {
		return node.Live() && (d.lintPicks == nil || d.lintPicks(node))
	}
	var events []Event
	for _, target := range s.targets(d.Scope, isPicked) {
		events = append(events, Event{Kind: kind, Target: target})
	}
	return events
}

// targets lists, sorted, the names, zones or pools of the nodes that are picked.
func (s *Simulation) targets(scope string, picks func(*scheduler.Node) bool) []string {
	var targets []string
	for _, node := range s.Scheduler.Nodes() {
		target := targetOf(scope, node.Node)
		if target != "" && picks(node) {
			targets = append(targets, target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

func targetOf(scope string, node *cluster.Node) string {
	switch scope {
	case zoneScope:
		return node.Zone()
	case poolScope:
		return node.Pool.Name
	}
	return node.Name
}

// NodesOf lists the nodes that an event affects, in the order of its targets.
func (s *Simulation) NodesOf(event Event) (nodes []*scheduler.Node) {
	d := event.Kind.Definition()
	if d.Scope == "" {
		return nil
	}
	for target := range strings.SplitSeq(event.Target, ",") {
		if d.Scope == nodeScope {
			nodes = append(nodes, s.Scheduler.Node(target))
			continue
		}
		isSpared := func(node *scheduler.Node) bool {
			return !d.canAffect(node) || targetOf(d.Scope, node.Node) != target
		}
		nodes = append(nodes, slices.DeleteFunc(slices.Clone(s.Scheduler.Nodes()), isSpared)...)
	}
	return nodes
}

// Play makes an event happen, and lets the cluster settle.
func (s *Simulation) Play(event Event) {
	d := event.Kind.Definition()
	nodes := s.NodesOf(event)
	if d.play != nil {
		d.play(s, nodes)
	}
	if d.LeavesNodes != 0 {
		if d.Scope != nodeScope {
			s.stopScaleUps(event, nodes)
		}
		s.loseNodes(nodes, d.LeavesNodes)
	}
}

// stopScaleUps keeps autoscalers from adding nodes to the zones or pools that an outage takes.
func (s *Simulation) stopScaleUps(outage Event, lost []*scheduler.Node) {
	scope := outage.Kind.Scope()
	targets := strings.Split(outage.Target, ",")
	isSpot := func(node *scheduler.Node) bool { return node.Spot }
	losesSpotNodes := scope == poolScope && slices.ContainsFunc(lost, isSpot)
	journal.Append(s.journal, &s.autoscaler.outages, func(template *cluster.Node) bool {
		fallsBackToOnDemand := losesSpotNodes && template.Pool.Karpenter != nil && !template.Spot
		return slices.Contains(targets, targetOf(scope, template)) && !fallsBackToOnDemand
	})
}

// PlayUntil is Play, but leaves an outage or the drain of one node unfinished once isOver
// says so. That is asked between pods, with those that are still on the nodes, in order.
func (s *Simulation) PlayUntil(event Event, isOver func(left []*Pod) bool) {
	s.isOver = isOver
	s.Play(event)
	s.isOver = nil
}

func (s *Simulation) endsEarly(left []*Pod) bool { return s.isOver != nil && s.isOver(left) }
