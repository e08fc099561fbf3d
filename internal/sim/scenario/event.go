package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/text"
)

// Kind is a scenario without its target.
type Kind string

// The scenarios.
const (
	Applied    Kind = "apply"
	Change     Kind = "change"
	Rollout    Kind = "rollout"
	HPAMax     Kind = "hpa-max"
	Drain      Kind = "drain"
	FailNode   Kind = "fail-node"
	FailZone   Kind = "fail-zone"
	RemoveNode Kind = "remove-node"
	RemoveZone Kind = "remove-zone"
)

// Definition is all that is known of a kind of scenario.
type Definition struct {
	Kind Kind `json:"kind"`
	// Scope is what the target names: "node", "zone", or "" if there is none.
	Scope string `json:"scope"`
	// Summary is a sentence for the help and the placement map.
	Summary string `json:"summary"`
	// Clause says when a fault bites. It follows the target, if there is one.
	Clause string `json:"-"`
	// Growth says what autoscalers add nodes for, where that is worth a remark.
	Growth string `json:"-"`
	// Loses is the state in which an outage leaves its nodes.
	Loses scheduler.State `json:"-"`

	play func(s *Simulation, nodes []*scheduler.Node)
}

// Definitions are in the order in which lint plays them.
var Definitions = []Definition{
	{Kind: Applied, Summary: "Everything is deployed, the lowest priority first.", Growth: "to run everything"},
	{Kind: Change, Summary: "The base runs, and is updated to the manifests.", Clause: "when this change is applied", Growth: "for this change",
		play: func(s *Simulation, _ []*scheduler.Node) { s.change() }},
	{Kind: Rollout, Summary: "Each workload in turn gets a new revision.", Clause: "during a rollout", Growth: "for a rollout",
		play: func(s *Simulation, _ []*scheduler.Node) { s.rollOut() }},
	{Kind: HPAMax, Summary: "Each autoscaled workload goes to its maximum.", Clause: "when the autoscalers reach their maxima",
		Growth: "at the workloads' maximum replicas", play: func(s *Simulation, _ []*scheduler.Node) { s.scaleToMax() }},
	{Kind: Drain, Scope: "node", Summary: "The node's pods are evicted through their budgets.", Clause: "is drained",
		play: func(s *Simulation, nodes []*scheduler.Node) { s.drain(nodes[0]) }},
	{Kind: FailNode, Scope: "node", Summary: "The node turns unreachable, and stays in the cluster.", Clause: "fails", Loses: scheduler.Unreachable},
	{Kind: RemoveNode, Scope: "node", Summary: "The node is deleted.", Clause: "is removed", Loses: scheduler.Absent},
	{Kind: FailZone, Scope: "zone", Summary: "The zone's nodes turn unreachable, and stay.", Clause: "fails", Growth: "when a zone fails", Loses: scheduler.Unreachable},
	{Kind: RemoveZone, Scope: "zone", Summary: "The zone's nodes are deleted.", Clause: "is removed", Loses: scheduler.Absent},
}

// Usage gives the scenario as it is typed: "drain=NODE".
func (d Definition) Usage() string { return Event{d.Kind, strings.ToUpper(d.Scope)}.String() }

// Definition is the zero value for a kind that does not exist.
func (k Kind) Definition() Definition {
	if i := slices.IndexFunc(Definitions, func(d Definition) bool { return d.Kind == k }); i >= 0 {
		return Definitions[i]
	}
	return Definition{}
}

// Scope is that of the kind's definition.
func (k Kind) Scope() string { return k.Definition().Scope }

// Outage reports whether the scenario loses nodes.
func (k Kind) Outage() bool { return k.Definition().Loses != 0 }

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
	case event.Kind.Definition().Kind == "":
		var known []string
		for _, d := range Definitions {
			known = append(known, d.Usage())
		}
		return event, fmt.Errorf("unknown scenario %q; the scenarios are %s", kind, strings.Join(known, ", "))
	case event.Kind == Change && s.Cluster.Change == nil:
		return event, errors.New("the scenario change needs --base, and comes first")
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
	if kind == Change && s.Cluster.Change == nil {
		return nil
	}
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
	switch d := event.Kind.Definition(); {
	case d.Loses != 0:
		if d.Scope == "zone" {
			journal.Append(s.journal, &s.growth.barred, func(shape *cluster.Node) bool { return shape.Zone() == event.Target })
		}
		s.loseNodes(s.NodesOf(event), d.Loses)
	case d.play != nil:
		d.play(s, s.NodesOf(event))
	}
}

// NodesOf lists the live nodes that an event is aimed at.
func (s *Simulation) NodesOf(event Event) []*scheduler.Node {
	switch event.Kind.Scope() {
	case "node":
		return []*scheduler.Node{s.Scheduler.Node(event.Target)}
	case "zone":
		return slices.DeleteFunc(slices.Clone(s.Scheduler.Nodes()), func(node *scheduler.Node) bool { return !node.Live() || node.Zone() != event.Target })
	}
	return nil
}
