package page

import (
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// Page is what the report shows.
type Page struct {
	// Verdict is the result in a few words.
	Verdict string
	// Tone is the gravest severity behind the verdict, or empty for a pass.
	Tone    finding.Severity
	Checked string
	// Scenario is the one that Verdict is about, if any.
	Scenario string
	// Change is nil without a base.
	Change  *Change
	Version string
	// Linted is set if the rules have run.
	Linted     bool
	Findings   []Finding
	Rules      []finding.Rule
	Remarks    []string
	NotChecked []string
	Clusters   []outcome.Cluster
	Words      Words
	// MapHint stands in for the map when there is no cluster, and WithoutScript where no script may run.
	MapHint, WithoutScript string
}

// Finding is a finding with its parts put into words.
type Finding struct {
	finding.Finding
	// Excerpts is the labelled source, as the text format prints it.
	Excerpts string
	Facts    []Fact
}

// Fact is a named line of a Finding.
type Fact struct{ Name, Text string }

// Change is the step from a base.
type Change struct {
	Heading string
	// Counts is "1 added, 3 restarted", for all units.
	Counts string
	// Summaries have the most important first.
	Summaries []ChangeSummary
}

// ChangeSummary is for all the units to which the change does the same, or for the pools of an inventory.
type ChangeSummary struct {
	Units     []string
	IsOfPools bool
	Counts    string
	Rows      []ChangeRow
	Notes     []string
}

// ChangeRow is what happens to one workload or pool.
type ChangeRow struct{ Kind, Name, Size string }

// Words say how workloads fare.
type Words struct {
	// Headings are those of the Notes, in order.
	Headings []Heading
	Notes    func(outcome.Workload) []Note
	Tiles    func(outcome.Totals) []Tile
	Troubles func(outcome.Totals) string
}

// Heading stands above the workloads to which the same has happened.
type Heading struct {
	Text string           `json:"text"`
	Tone finding.Severity `json:"tone"`
}

// Note is what is said of a workload under a heading.
type Note struct {
	Heading string `json:"heading"`
	What    string `json:"what"`
	Why     string `json:"why,omitempty"`
}

// Tile is one of the numbers above the map.
type Tile struct {
	Count int    `json:"count"`
	Label string `json:"label"`
	// Share says how many of those are the inventory's.
	Share string           `json:"share,omitempty"`
	Tone  finding.Severity `json:"tone,omitempty"`
}
