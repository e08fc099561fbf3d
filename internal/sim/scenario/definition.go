package scenario

import (
	"strings"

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

// What a target can name.
const (
	nodeScope = "node"
	zoneScope = "zone"
	poolScope = "pool"
)

// Definition is all that is known of a kind of scenario.
type Definition struct {
	Kind Kind `json:"kind"`
	// Scope is what the target names: "node", "zone", "pool", or "" if there is none.
	Scope string `json:"scope"`
	// Summary is a sentence for the help and the placement map.
	Summary string `json:"summary"`
	// Clause says in a finding when the fault occurs. It follows the target, if there is one.
	Clause string `json:"-"`
	// ScaleUpClause says what autoscalers add nodes for, where that is worth a remark.
	ScaleUpClause string `json:"-"`
	// LeavesNodes is the state in which an outage leaves its nodes, and 0 for any other scenario.
	LeavesNodes scheduler.State `json:"-"`
	// Evicts is set if it takes pods through the eviction API, which heeds budgets.
	Evicts bool `json:"-"`

	// play is nil for Applied, and for an outage, which needs only Loses.
	play func(s *Simulation, nodes []*scheduler.Node)
	// lintPicks, if set, limits lint to the targets that have such a node.
	lintPicks func(*scheduler.Node) bool
}

// Definitions are in the order in which lint plays them.
var Definitions = []Definition{
	{
		Kind:          Applied,
		Summary:       "Everything is deployed, the lowest priority first.",
		ScaleUpClause: "to run everything",
	},
	{
		Kind:          Change,
		Summary:       "The base runs, and is updated to the manifests.",
		Clause:        "when this change is applied",
		ScaleUpClause: "for this change",
		play:          func(s *Simulation, _ []*scheduler.Node) { s.applyChange() },
	},
	{
		Kind:          Rollout,
		Summary:       "Each workload in turn gets a new revision.",
		Clause:        "during a rollout",
		ScaleUpClause: "for a rollout",
		play:          func(s *Simulation, _ []*scheduler.Node) { s.rollOutAll() },
	},
	{
		Kind:          HPAMax,
		Summary:       "Each autoscaled workload goes to its maximum.",
		Clause:        "when the autoscalers reach their maximum replicas",
		ScaleUpClause: "at the workloads' maximum replicas",
		play:          func(s *Simulation, _ []*scheduler.Node) { s.scaleToMax() },
	},
	{
		Kind:    Drain,
		Scope:   nodeScope,
		Summary: "The node's pods are evicted through their budgets.",
		Clause:  "is drained",
		Evicts:  true,
		play:    func(s *Simulation, nodes []*scheduler.Node) { s.drain(nodes) },
	},
	{
		Kind:        FailNode,
		Scope:       nodeScope,
		Summary:     "The node turns unreachable, and stays in the cluster.",
		Clause:      "fails",
		LeavesNodes: scheduler.Unreachable,
	},
	{
		Kind:        RemoveNode,
		Scope:       nodeScope,
		Summary:     "The node is deleted.",
		Clause:      "is removed",
		LeavesNodes: scheduler.Absent,
	},
	{
		Kind:          FailZone,
		Scope:         zoneScope,
		Summary:       "The zone's nodes turn unreachable, and stay.",
		Clause:        "fails",
		ScaleUpClause: "when a zone fails",
		LeavesNodes:   scheduler.Unreachable,
	},
	{
		Kind:        RemoveZone,
		Scope:       zoneScope,
		Summary:     "The zone's nodes are deleted.",
		Clause:      "is removed",
		LeavesNodes: scheduler.Absent,
	},
	{
		Kind:          RemovePool,
		Scope:         poolScope,
		Summary:       "The pool's nodes are deleted, as spot nodes are.",
		Clause:        "loses its spot nodes",
		ScaleUpClause: "when spot nodes are lost",
		LeavesNodes:   scheduler.Absent,
		lintPicks:     func(n *scheduler.Node) bool { return n.Spot },
	},
	// This comes last, since the nodes that it makes slow every later event.
	{
		Kind:      UpgradePool,
		Scope:     poolScope,
		Summary:   "Each node in turn is replaced by a new one.",
		Clause:    "is upgraded",
		Evicts:    true,
		play:      (*Simulation).upgrade,
		lintPicks: func(n *scheduler.Node) bool { return n.Pool.Named && !n.Fargate() },
	},
}

// Usage gives the scenario as it is typed: "drain=NODE".
func (d Definition) Usage() string {
	return Event{Kind: d.Kind, Target: strings.ToUpper(d.Scope)}.String()
}

// canAffect reports whether the scenario can happen to a node. One that has failed can still be deleted.
func (d Definition) canAffect(node *scheduler.Node) bool {
	canBeDeleted := d.LeavesNodes == scheduler.Absent && node.State() != scheduler.Absent
	return node.Live() || canBeDeleted
}

// Definition is the zero value for a kind that does not exist.
func (k Kind) Definition() Definition {
	for i := range Definitions {
		if Definitions[i].Kind == k {
			return Definitions[i]
		}
	}
	return Definition{}
}

// KindOf reads the kind from the name of a scenario. For a chain it is that of the first event.
func KindOf(name string) Kind {
	first, _, _ := strings.Cut(name, Then)
	kind, _, _ := strings.Cut(first, "=")
	return Kind(kind)
}

// Scope is that of the kind's definition.
func (k Kind) Scope() string { return k.Definition().Scope }

// IsStart reports whether the scenario comes before any other.
func (k Kind) IsStart() bool { return k == Applied || k == Change }

// AfterStart takes apply or change off the front of a chain.
func AfterStart(name string) string {
	if _, rest, isChain := strings.Cut(name, Then); isChain && KindOf(name).IsStart() {
		return rest
	}
	return name
}

// IsOutage reports whether the scenario loses nodes.
func (k Kind) IsOutage() bool { return k.Definition().LeavesNodes != 0 }

// Evicts reports whether the scenario drains nodes.
func (k Kind) Evicts() bool { return k.Definition().Evicts }
