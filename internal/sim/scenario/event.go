package scenario

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Kind is a scenario without its target.
type Kind string

// The scenarios.
const (
	Applied     Kind = "apply"
	Change      Kind = "change"
	Rollout     Kind = "rollout"
	HPAMax      Kind = "hpa-max"
	Drain       Kind = "drain"
	FailNode    Kind = "fail-node"
	FailZone    Kind = "fail-zone"
	RemoveNode  Kind = "remove-node"
	RemoveZone  Kind = "remove-zone"
	RemovePool  Kind = "remove-pool"
	UpgradePool Kind = "upgrade-pool"
)

// Definition is all that is known of a kind of scenario.
type Definition struct {
	Kind Kind `json:"kind"`
	// Scope is what the target names: "node", "zone", "pool", or "" if there is none.
	Scope string `json:"scope"`
	// Summary is a sentence for the help and the placement map.
	Summary string `json:"summary"`
	// Clause says when a fault bites. It follows the target, if there is one.
	Clause string `json:"-"`
	// Growth says what autoscalers add nodes for, where that is worth a remark.
	Growth string `json:"-"`
	// Loses is the state in which an outage leaves its nodes.
	Loses scheduler.State `json:"-"`

	// Evicts is set if it goes through the budgets.
	Evicts bool `json:"-"`

	play func(s *Simulation, nodes []*scheduler.Node)
	// concerns, if set, picks the nodes whose targets lint plays.
	concerns func(*scheduler.Node) bool
}

// Definitions are in the order in which lint plays them.
var Definitions = []Definition{
	{Kind: Applied, Summary: "Everything is deployed, the lowest priority first.", Growth: "to run everything"},
	{
		Kind:    Change,
		Summary: "The base runs, and is updated to the manifests.",
		Clause:  "when this change is applied",
		Growth:  "for this change",
		play:    func(s *Simulation, _ []*scheduler.Node) { s.change() },
	},
	{
		Kind:    Rollout,
		Summary: "Each workload in turn gets a new revision.",
		Clause:  "during a rollout",
		Growth:  "for a rollout",
		play:    func(s *Simulation, _ []*scheduler.Node) { s.rollOut() },
	},
	{
		Kind:    HPAMax,
		Summary: "Each autoscaled workload goes to its maximum.",
		Clause:  "when the autoscalers reach their maxima",
		Growth:  "at the workloads' maximum replicas",
		play:    func(s *Simulation, _ []*scheduler.Node) { s.scaleToMax() },
	},
	{
		Kind:    Drain,
		Scope:   "node",
		Summary: "The node's pods are evicted through their budgets.",
		Clause:  "is drained",
		Evicts:  true,
		play:    func(s *Simulation, nodes []*scheduler.Node) { s.drain(nodes) },
	},
	{
		Kind:    FailNode,
		Scope:   "node",
		Summary: "The node turns unreachable, and stays in the cluster.",
		Clause:  "fails",
		Loses:   scheduler.Unreachable,
	},
	{Kind: RemoveNode, Scope: "node", Summary: "The node is deleted.", Clause: "is removed", Loses: scheduler.Absent},
	{
		Kind:    FailZone,
		Scope:   "zone",
		Summary: "The zone's nodes turn unreachable, and stay.",
		Clause:  "fails",
		Growth:  "when a zone fails",
		Loses:   scheduler.Unreachable,
	},
	{
		Kind:    RemoveZone,
		Scope:   "zone",
		Summary: "The zone's nodes are deleted.",
		Clause:  "is removed",
		Loses:   scheduler.Absent,
	},
	{
		Kind:     RemovePool,
		Scope:    "pool",
		Summary:  "The pool's nodes are deleted, as spot nodes are.",
		Clause:   "loses its spot nodes",
		Growth:   "when spot nodes are lost",
		Loses:    scheduler.Absent,
		concerns: func(n *scheduler.Node) bool { return n.Spot },
	},
	// This comes last, since the nodes that it makes slow every later event.
	{
		Kind:     UpgradePool,
		Scope:    "pool",
		Summary:  "Each node in turn is replaced by a new one.",
		Clause:   "is upgraded",
		Evicts:   true,
		play:     (*Simulation).upgrade,
		concerns: func(n *scheduler.Node) bool { return n.Pool.Named && !n.Fargate() },
	},
}

// Usage gives the scenario as it is typed: "drain=NODE".
func (d Definition) Usage() string { return Event{d.Kind, strings.ToUpper(d.Scope)}.String() }

// Definition is the zero value for a kind that does not exist.
func (k Kind) Definition() Definition {
	for i := range Definitions {
		if Definitions[i].Kind == k {
			return Definitions[i]
		}
	}
	return Definition{}
}

// KindOf reads the kind from the name of a scenario; of a chain, the first.
func KindOf(name string) Kind {
	first, _, _ := strings.Cut(name, Then)
	kind, _, _ := strings.Cut(first, "=")
	return Kind(kind)
}

// Scope is that of the kind's definition.
func (k Kind) Scope() string { return k.Definition().Scope }

// Outage reports whether the scenario loses nodes.
func (k Kind) Outage() bool { return k.Definition().Loses != 0 }

// Evicts reports whether the scenario drains nodes.
func (k Kind) Evicts() bool { return k.Definition().Evicts }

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
	switch {
	case kind == Change && s.Cluster.Change == nil, d.Scope == "" && kind != Applied && s.Cluster.Live:
		return nil
	case d.Scope == "":
		return []Event{{Kind: kind}}
	}
	var events []Event
	for _, target := range s.targets(d.Scope, func(n *scheduler.Node) bool { return n.Live() && (d.concerns == nil || d.concerns(n)) }) {
		events = append(events, Event{kind, target})
	}
	return events
}

func (s *Simulation) targets(scope string, counts func(*scheduler.Node) bool) []string {
	var targets []string
	for _, node := range s.Scheduler.Nodes() {
		if target := targetOf(scope, node.Node); counts(node) && target != "" {
			targets = append(targets, target)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

func targetOf(scope string, node *cluster.Node) string {
	switch scope {
	case "zone":
		return node.Zone()
	case "pool":
		return node.Pool.Name
	}
	return node.Name
}

// Play makes an event happen, and lets the cluster settle.
func (s *Simulation) Play(event Event) {
	d := event.Kind.Definition()
	nodes := s.NodesOf(event)
	if d.Loses != 0 {
		if d.Scope != "node" {
			targets := strings.Split(event.Target, ",")
			journal.Append(s.journal, &s.growth.barred, func(shape *cluster.Node) bool {
				fallback := d.Scope == "pool" && shape.Pool.Karpenter != nil && !shape.Spot &&
					slices.ContainsFunc(nodes, d.concerns)
				return slices.Contains(targets, targetOf(d.Scope, shape)) && !fallback
			})
		}
		s.loseNodes(nodes, d.Loses)
	} else if d.play != nil {
		d.play(s, nodes)
	}
}

// PlayUntil is Play, but leaves an outage or the drain of one node unfinished once enough
// says so. That is asked between pods, with those that are still on the nodes, in order.
func (s *Simulation) PlayUntil(event Event, enough func(left []*Pod) bool) {
	s.enough = enough
	s.Play(event)
	s.enough = nil
}

// reaches reports whether the event can befall a node. One that has failed can still be deleted.
func (d Definition) reaches(node *scheduler.Node) bool {
	return node.Live() || d.Loses == scheduler.Absent && node.State() != scheduler.Absent
}

// NodesOf lists the nodes that an event befalls, in the order of its targets.
func (s *Simulation) NodesOf(event Event) (nodes []*scheduler.Node) {
	d := event.Kind.Definition()
	for target := range strings.SplitSeq(event.Target, ",") {
		switch d.Scope {
		case "":
		case "node":
			nodes = append(nodes, s.Scheduler.Node(target))
		default:
			nodes = append(
				nodes,
				slices.DeleteFunc(
					slices.Clone(s.Scheduler.Nodes()),
					func(n *scheduler.Node) bool { return !d.reaches(n) || targetOf(d.Scope, n.Node) != target },
				)...)
		}
	}
	return nodes
}
