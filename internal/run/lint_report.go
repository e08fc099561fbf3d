package run

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/internal/triage"
	"github.com/schedlint/schedlint/rules"
)

// writeReport joins what the units have given with the findings about the input itself.
func (l *linter) writeReport(checked []*checkedUnit, pools poolReport) {
	out := &l.result.Report
	out.Rules = rules.All()
	out.Remarks = slices.Concat(l.remarks, l.hintAtCode(), l.unitRemarks(checked))
	l.failed = map[*manifest.Unit]bool{}
	ignores := triage.NewIgnores(l.Config, l.units()...)
	out.Findings = append(l.filter.Apply(l.problems(), ignores), pools.findings...)
	out.Changes = pools.summaries
	notChecked := slices.Clone(l.loaded.Unchecked)
	for _, c := range checked {
		l.reportUnit(c)
		notChecked = append(notChecked, c.notChecked()...)
	}
	out.Findings = append(out.Findings, l.filter.Apply(notChecked, ignores)...)
	// This comes last, once every ignore has had its chance.
	out.Findings = append(out.Findings, l.filter.Apply(l.filter.UnusedIgnores(l.coverage()), ignores)...)
	out.Findings = triage.Fold(out.Findings)
	if out.Summary.Workloads == 0 {
		out.Findings = notCheckedFirst(out.Findings)
	}

	l.finishBaseline()
	if l.options.Placements {
		l.addPlacements()
	}
	if l.base != nil {
		l.reportBase()
	}
	out.Skipped = l.skipped(out.Skipped)
	if l.base != nil {
		l.markSkippedInBase(out.Skipped)
	}
	out.Summary.Unreached = len(l.loaded.Units) - len(l.reached(l.loaded.Units))
	out.Summary.Units = len(l.loaded.Units)
	out.Summary.Objects = l.loaded.Objects
	out.Summary.Unchecked = len(triage.FoldUnits(notChecked))
	out.Summary.Hidden = l.filter.Count(triage.Hidden)
	out.Summary.Ignored = l.filter.Count(triage.Ignored)
	out.Summary.Baselined = l.filter.Count(triage.Baselined)
	l.result.Verdict = l.verdict(out.Findings, l.filter.Failing())
}

func (l *linter) reportUnit(c *checkedUnit) {
	out := &l.result.Report
	if c.err != nil {
		l.failed[c.unit] = true
		out.Findings = append(out.Findings, failureFinding(c.unit, c.err))
	}
	out.Findings = append(out.Findings, c.Findings...)
	isWanted := func(s finding.Skipped) bool { return s.Rule == "" || !l.filter.IsOff(s.Rule) }
	out.Skipped = append(out.Skipped, lists.Filter(c.Skipped, isWanted)...)
	if l.base != nil && l.before(c.unit) == nil {
		l.skippedInBase = append(l.skippedInBase, c.Skipped...)
	}
	out.Summary.Workloads += c.Workloads
	out.Summary.Scenarios += c.Scenarios
	if len(c.Change.Workloads) > 0 {
		out.Changes = append(out.Changes, c.Change)
	}
}

// unitRemarks tells each remark once, after the units that have it.
func (l *linter) unitRemarks(checked []*checkedUnit) (remarks []string) {
	unitsOf := map[string][]string{}
	for _, c := range checked {
		if l.base != nil && len(c.Change.Workloads) == 0 {
			continue // The remarks on a unit that has not changed are no news.
		}
		for _, remark := range c.Remarks {
			if unitsOf[remark] == nil {
				remarks = append(remarks, remark)
			}
			unitsOf[remark] = append(unitsOf[remark], c.unit.Name())
		}
	}
	if len(l.loaded.Units) > 1 {
		for i, remark := range remarks {
			remarks[i] = text.List(unitsOf[remark]) + ": " + remark
		}
	}
	return remarks
}

// notCheckedFirst is for a run that checked no workload, where the reasons for that matter most.
func notCheckedFirst(findings []finding.Finding) []finding.Finding {
	return slices.Concat(
		lists.Filter(findings, func(f finding.Finding) bool { return f.Rule == finding.NotChecked }),
		lists.Filter(findings, func(f finding.Finding) bool { return f.Rule != finding.NotChecked }),
	)
}

func (l *linter) coverage() triage.Coverage {
	return triage.Coverage{
		Units:           l.loaded.Units,
		RuleIDs:         RuleIDs(),
		Ran:             l.ran,
		AllEnvironments: len(l.Environments) == 0,
		WholeProject:    l.coversTheProject() && !slices.ContainsFunc(l.problems(), isLoadError),
	}
}

// ran reports whether a rule's silence about a unit means that all is well.
func (l *linter) ran(unit *manifest.Unit, id string) bool {
	lacksObjects := unit.Incomplete && id != finding.NotChecked
	if l.filter.IsOff(id) || l.failed[unit] || l.unreached[unit] || lacksObjects {
		return false
	}
	needsInventory := func(rule finding.Rule) bool { return rule.ID == id && rule.NeedsInventory }
	return l.clusterOf(unit).inventory != nil || !slices.ContainsFunc(l.result.Report.Rules, needsInventory)
}
