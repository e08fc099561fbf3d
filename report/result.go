package report

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/source"
)

// Lint is the result of checking units.
type Lint struct {
	// Findings are written in this order.
	Findings []Finding
	Skipped  []finding.Skipped
	// Remarks are facts that are no fault, such as stale baseline entries.
	Remarks []string
	// Rules supply the help in SARIF and HTML.
	Rules   []finding.Rule
	Summary Summary
	// Base names what the input was compared with, if anything. Changes then
	// has the units whose workloads differ.
	Base    string
	Changes []outcome.UnitChange
	// Unchanged are the findings that the base has too. Only GitLab's report lists them, since GitLab calls
	// fixed whatever the target branch's report has and this one lacks.
	Unchanged []Finding
	// Clusters, one for each unit, are drawn by HTML and ignored by the rest.
	Clusters []outcome.Cluster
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
	// Unreached counts the units that were not checked again, as the change does not reach their clusters.
	Unreached int `json:"unreached,omitempty"`
	// ReachesNothing is set if nothing was loaded, as no changed file can affect a manifest.
	ReachesNothing bool `json:"reachesNothing,omitempty"`
}

// Simulation is how one scenario ends.
type Simulation struct {
	// Scenario is a name such as "drain=n1"; empty means "apply".
	Scenario string
	// Base names what the input was compared with, if anything.
	Base string
	// Clusters has one entry for each unit.
	Clusters []outcome.Cluster
	// Problems are the findings about input that did not load.
	Problems []Finding
	Skipped  []finding.Skipped
}

// NothingFound is the reason in Skipped when the input holds no object.
const NothingFound = "no Kubernetes object was found"

// fails is true exactly when `simulate` does not exit with 0: a workload fails, or the job was not fully done.
func (s Simulation) fails() bool {
	isEmpty := slices.Contains(s.Skipped, finding.Skipped{Reason: NothingFound})
	isIncomplete := isEmpty || slices.ContainsFunc(s.Problems, isLoadError)
	return isIncomplete || slices.ContainsFunc(s.Clusters, outcome.Cluster.Fails)
}

// tone is an error exactly when the simulation fails. It is a warning if only the inventory's pods suffer.
func (s Simulation) tone() finding.Severity {
	switch {
	case s.fails():
		return Error
	case outcome.TotalsOf(s.Clusters...).Existing.Failing > 0:
		return Warning
	}
	return ""
}

func isLoadError(f Finding) bool { return f.Rule == finding.LoadError }

// Capacity is the room that units have on the inventory.
type Capacity struct {
	Units []outcome.Capacity
	// Problems are the findings about input that did not load.
	Problems []Finding
	Skipped  []finding.Skipped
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
	// Location is a place in a user's file.
	Location = source.Location
)
