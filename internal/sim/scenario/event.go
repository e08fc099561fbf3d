package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/text"
)

// Kind is a scenario without its target.
type Kind string

// The scenarios.
const (
	Applied    Kind = "apply"
	Rollout    Kind = "rollout"
	HPAMax     Kind = "hpa-max"
	Drain      Kind = "drain"
	FailNode   Kind = "fail-node"
	FailZone   Kind = "fail-zone"
	RemoveNode Kind = "remove-node"
	RemoveZone Kind = "remove-zone"
)

// Kinds lists the scenarios in the order in which lint plays them.
var Kinds = []Kind{Applied, Rollout, HPAMax, Drain, FailNode, RemoveNode, FailZone, RemoveZone}

// Scope is what the kind's target names: "node", "zone", or "" if it has none.
func (k Kind) Scope() string {
	switch k {
	case Drain, FailNode, RemoveNode:
		return "node"
	case FailZone, RemoveZone:
		return "zone"
	}
	return ""
}

// Outage reports whether the scenario loses nodes.
func (k Kind) Outage() bool { return k.Scope() != "" && k != Drain }

// Event is one scenario.
type Event struct {
	Kind   Kind
	Target string
}

func (e Event) String() string {
	if e.Target == "" {
		return string(e.Kind)
	}
	return string(e.Kind) + "=" + e.Target
}

// Parse reads a scenario's name, and checks that its target exists.
func (s *Simulation) Parse(name string) (Event, error) {
	kind, target, hasTarget := strings.Cut(name, "=")
	event := Event{Kind(kind), target}
	scope := event.Kind.Scope()
	switch {
	case name == "":
		return Event{Kind: Applied}, nil
	case !slices.Contains(Kinds, event.Kind):
		return event, fmt.Errorf("unknown scenario %q; the scenarios are apply, rollout, hpa-max, drain=NODE, "+
			"fail-node=NODE, fail-zone=ZONE, remove-node=NODE and remove-zone=ZONE", kind)
	case scope == "" && hasTarget:
		return event, fmt.Errorf("the scenario %s takes no target", kind)
	case scope == "":
		return event, nil
	}
	switch known := s.targets(scope); {
	case slices.Contains(known, target):
		return event, nil
	case len(known) == 0:
		return event, fmt.Errorf("the scenario %s needs a %s, and the inventory has none", kind, scope)
	case target == "":
		return event, fmt.Errorf("the scenario %s needs a %s, as in %s=%s", kind, scope, kind, known[0])
	default:
		return event, fmt.Errorf("unknown %s %q; the %ss are %s", scope, target, scope, text.Some(known, 30))
	}
}

func (s *Simulation) targets(scope string) []string {
	var targets []string
	for _, node := range s.Scheduler.Nodes() {
		target := node.Name
		if scope == "zone" {
			target = node.Zone()
		}
		if node.Live() && target != "" {
			targets = append(targets, target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// Events lists the scenarios of one kind: one for each node or zone.
func (s *Simulation) Events(kind Kind) []Event {
	if kind.Scope() == "" {
		return []Event{{Kind: kind}}
	}
	var events []Event
	for _, target := range s.targets(kind.Scope()) {
		events = append(events, Event{kind, target})
	}
	return events
}

// Play makes an event happen, and lets the cluster settle.
func (s *Simulation) Play(event Event) {
	switch event.Kind {
	case Applied:
	case Rollout:
		s.rollOut()
	case HPAMax:
		s.scaleToMax()
	case Drain:
		s.drain(s.Scheduler.Node(event.Target))
	case FailNode:
		s.loseNodes(s.NodesOf(event), scheduler.Unreachable, "")
	case RemoveNode:
		s.loseNodes(s.NodesOf(event), scheduler.Absent, "")
	case FailZone:
		s.loseNodes(s.NodesOf(event), scheduler.Unreachable, event.Target)
	case RemoveZone:
		s.loseNodes(s.NodesOf(event), scheduler.Absent, event.Target)
	}
}

// NodesOf lists the live nodes that an event is aimed at.
func (s *Simulation) NodesOf(event Event) []*scheduler.Node {
	if event.Kind.Scope() == "node" {
		return []*scheduler.Node{s.Scheduler.Node(event.Target)}
	}
	return slices.DeleteFunc(slices.Clone(s.Scheduler.Nodes()), func(node *scheduler.Node) bool { return !node.Live() || node.Zone() != event.Target })
}
