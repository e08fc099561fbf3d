package triage

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Comparison holds the findings of the base, so that only what is new or worse is shown.
type Comparison struct {
	// Predecessors says, by a unit's name, what it was in the base.
	Predecessors map[string]Predecessor

	// files is the disk as the base has it, and filter has the base's own config.
	files  disk.FS
	filter *Filter
	// byUnit has, under nil, the findings that come from no check of a unit.
	byUnit map[*manifest.Unit]map[finding.Identity][]*baseFinding
}

// Predecessor is what a unit was in the base.
type Predecessor struct {
	// Units are those of the base that its objects come from.
	Units []*manifest.Unit
	// IsSame is set if nothing that it is checked with has changed. The base was then not checked.
	IsSame bool
}

type baseFinding struct {
	finding.Finding
	// countsIfFixed is set if it was shown, and isStillThere once the change is seen to have it too.
	countsIfFixed, isStillThere bool
}

// NewComparison starts with no findings.
func NewComparison(files disk.FS, filter *Filter) *Comparison {
	return &Comparison{
		Predecessors: map[string]Predecessor{},
		files:        files,
		filter:       filter,
		byUnit:       map[*manifest.Unit]map[finding.Identity][]*baseFinding{},
	}
}

// Add takes the findings of one of the base's units, or with nil those of none. The
// findings of a joined unit do not count as fixed, as most of them are its members' too.
func (c *Comparison) Add(unit *manifest.Unit, findings []finding.Finding, ignores *Ignores, isJoined bool) {
	byIdentity := map[finding.Identity][]*baseFinding{}
	for _, f := range findings {
		if disposition := c.filter.Decide(&f, ignores); disposition == Shown || disposition == Hidden {
			id := f.Identity().InAnyRevision()
			old := &baseFinding{Finding: f, countsIfFixed: disposition == Shown && !isJoined}
			byIdentity[id] = append(byIdentity[id], old)
		}
	}
	c.byUnit[unit] = byIdentity
}

// counterparts lists the findings of the base that are the same as one of the change.
func (c *Comparison) counterparts(f *finding.Finding) []*baseFinding {
	id := f.Identity().InAnyRevision()
	found := slices.Clone(c.byUnit[nil][id])
	for _, unit := range c.Predecessors[f.Unit].Units {
		found = append(found, c.byUnit[unit][id]...)
	}
	return lists.Filter(found, func(old *baseFinding) bool {
		// A harm to pods may get another cause, and an item that is put in a list moves the fields of those after it.
		harmsPods := f.Size > 0
		return harmsPods || old.Field == f.Field || withoutField(old.Finding) == withoutField(*f)
	})
}

func withoutField(f finding.Finding) string { return strings.ReplaceAll(f.Message, f.Field, "") }

// changeOf returns finding.New or finding.Worse, or "" if the base has the finding and as bad.
func (c *Comparison) changeOf(f *finding.Finding) string {
	counterparts := c.counterparts(f)
	wasAsBad := slices.ContainsFunc(counterparts, func(old *baseFinding) bool {
		return old.Severity.AtLeast(f.Severity) && f.Size <= old.Size
	})
	if f.Rule == finding.LoadError {
		wasAsBad = wasAsBad && !c.mayHideTheChange(f)
	} else if c.isUntouched(f) {
		return ""
	}
	switch {
	case wasAsBad, f.IsByChance != nil && f.IsByChance():
		return ""
	case len(counterparts) > 0:
		return finding.Worse
	}
	return finding.New
}

// isUntouched reports whether the change cannot have brought a finding, although the base was not checked for it.
func (c *Comparison) isUntouched(f *finding.Finding) bool {
	if f.Rule == finding.UnusedIgnore && !c.files.Touch(c.files.Abs(f.Location.Path), false) {
		return true
	}
	return c.Predecessors[f.Unit].IsSame && f.Object != (finding.Object{})
}

// mayHideTheChange reports whether an old failure to load keeps the change from being checked.
func (c *Comparison) mayHideTheChange(f *finding.Finding) bool {
	isTouched := func(folder string) bool { return c.files.Touch(c.files.Abs(folder), true) }
	unitFolder, _, _ := strings.Cut(f.Unit, "[")
	return isTouched(filepath.Dir(f.Location.Path)) || unitFolder != "" && isTouched(unitFolder)
}

func (c *Comparison) noteStillThere(f *finding.Finding) {
	for _, old := range c.counterparts(f) {
		old.isStillThere = true
	}
}

// Fixed counts the base's findings that were shown, and that the filter has not met again.
func (c *Comparison) Fixed() int {
	gone := map[finding.Statement]bool{}
	for _, byIdentity := range c.byUnit {
		for _, findings := range byIdentity {
			for _, old := range findings {
				if old.countsIfFixed && !old.isStillThere {
					gone[old.Statement().InAnyUnit()] = true
				}
			}
		}
	}
	return len(gone)
}

// OnePerFault is for the findings of one unit. The change may meet the very fault that
// applying or a rollout has. The graver of the two findings stays, or else that of the change.
func OnePerFault(findings []finding.Finding) []finding.Finding {
	return lists.Filter(findings, func(f finding.Finding) bool {
		return !slices.ContainsFunc(findings, func(other finding.Finding) bool {
			yieldsAsChange := repeats(f, other) && !f.Severity.AtLeast(other.Severity)
			yieldsToChange := repeats(other, f) && other.Severity.AtLeast(f.Severity)
			return yieldsAsChange || yieldsToChange
		})
	})
}

// repeats reports whether a finding of the change is about the same fault as one of deploying afresh.
func repeats(ofChange, other finding.Finding) bool {
	if ofChange.Scenario != string(scenario.Change) || ofChange.Object != other.Object {
		return false
	}
	isOfDeploying := finding.IsDeployScenario(other.Scenario)
	bothHarmPods := ofChange.Size > 0 && other.Size > 0
	bothOrNeitherPending := (ofChange.Scheduler == "") == (other.Scheduler == "")
	return isOfDeploying && (ofChange.Rule == other.Rule || bothHarmPods && bothOrNeitherPending)
}
