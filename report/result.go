package report

import (
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/source"
)

// Lint is the result of checking units.
type Lint struct {
	// Findings are written in this order.
	Findings []Finding
	Skipped  []Skipped
	// Remarks are facts that are no fault, such as stale baseline entries.
	Remarks []string
	// Rules supply the help in SARIF and HTML.
	Rules   []Rule
	Summary Summary
	// Base names what the input was compared with, if anything. Changes then
	// has the units whose workloads differ.
	Base    string
	Changes []UnitChange
	// Clusters, one for each unit, are drawn by HTML and ignored by the rest.
	Clusters []Cluster
}

// Summary counts what was checked, and the findings that were left out.
// Reports add the number of findings of each severity.
type Summary struct {
	Units     int `json:"units"`
	Objects   int `json:"objects"`
	Workloads int `json:"workloads"`
	// Scenarios counts the simulations that were played.
	Scenarios int `json:"scenarios"`
	// Hidden counts the findings below the minimum severity.
	Hidden int `json:"hidden"`
	// Ignored counts those that the config, a comment or an annotation ignores.
	Ignored int `json:"ignored"`
	// Baselined counts those that are in the baseline.
	Baselined int `json:"baselined"`
	// Unchecked counts the sources and objects that make pods, and were not checked.
	Unchecked int `json:"unchecked"`
	// Unchanged counts the findings that the base has too, and Fixed those that only it has.
	Unchanged int `json:"unchanged"`
	Fixed     int `json:"fixed"`
}

// Simulation is how one scenario ends.
type Simulation struct {
	// Scenario is a name such as "drain=n1"; empty means "apply".
	Scenario string
	// Clusters has one entry for each unit.
	Clusters []Cluster
	// Problems are the findings about input that did not load.
	Problems []Finding
	Skipped  []Skipped
}

// Capacity is the room that units have on the inventory.
type Capacity struct {
	Units []UnitCapacity
	// Problems are the findings about input that did not load.
	Problems []Finding
	Skipped  []Skipped
}

// The severities, from certain to advisory.
const (
	Error   = finding.Error
	Warning = finding.Warning
	Note    = finding.Note
)

type (
	// Finding is one fault, with its cause, its consequence and its remedy.
	Finding = finding.Finding
	// Severity says how certain a finding is.
	Severity = finding.Severity
	// Related is another side of a finding.
	Related = finding.Related
	// Object identifies a Kubernetes object.
	Object = finding.Object
	// Location is a place in a user's file.
	Location = source.Location
	// Fix is a change that was tried and made its finding go away.
	Fix = finding.Fix
	// Replacement is the lines that a Fix changes in one place.
	Replacement = finding.Replacement
	// Skipped is something that was not checked, and why.
	Skipped = finding.Skipped
	// Rule describes a check.
	Rule = finding.Rule
	// Cluster is one unit on the inventory at the end of one scenario.
	Cluster = outcome.Cluster
	// Node is one node of a Cluster, and its load.
	Node = outcome.Node
	// Usage is how much of a resource the pods on a Node request.
	Usage = outcome.Usage
	// Workload is how one workload of a Cluster ends.
	Workload = outcome.Workload
	// UnitChange is what a change does to the workloads of one unit.
	UnitChange = outcome.UnitChange
	// UnitCapacity is the headroom of one unit, and the nodes that it lacks.
	UnitCapacity = outcome.Capacity
)
