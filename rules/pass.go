package rules

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/assumption"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// admissionScenario is the scenario of the findings about what the API server refuses.
const admissionScenario = "admission"

// pass is one run of one rule on one unit. Passes share nothing that changes.
type pass struct {
	*cluster.Cluster
	// overBase is the unit applied over its base, or nil.
	overBase *cluster.Cluster
	options  Options
	analysis *analysis.Analysis
	index    *index
	rule     *rule
	// faults are those that belong to the rule.
	faults []*analysis.Fault
	// reported are the findings of the rule's check.
	reported []finding.Finding
	// heldBack are the objects on which the check has no verdict.
	heldBack []finding.Skipped
}

// newPasses returns a pass for each rule of the catalogue, and gives each fault to one of them.
func newPasses(model assumption.Model, found *analysis.Analysis, options Options) []*pass {
	faults := map[*rule][]*analysis.Fault{}
	for i := range found.Faults {
		fault := &found.Faults[i]
		r := catalogueIndex.ruleOf(fault)
		faults[r] = append(faults[r], fault)
	}
	var passes []*pass
	for _, r := range catalogueIndex.rules {
		passes = append(passes, &pass{
			Cluster:  model.Cluster,
			overBase: model.OverBase,
			options:  options,
			analysis: found,
			index:    catalogueIndex,
			rule:     r,
			faults:   faults[r],
		})
	}
	return passes
}

// wordFaults returns a finding for each of the rule's faults.
func (p *pass) wordFaults() []finding.Finding {
	if p.rule.word == nil {
		return nil
	}
	var findings []finding.Finding
	for _, fault := range p.faults {
		findings = append(findings, p.wordFault(fault))
	}
	return findings
}

// wordFault takes the words from the rule, and the severity, size and assumption from the analysis.
func (p *pass) wordFault(fault *analysis.Fault) finding.Finding {
	d := p.rule.word(p, fault)
	d.severity = fault.Severity
	if d.scenario == "" {
		d.scenario = fault.Event.String()
	}
	if fault.OnlyOnFreshInstall {
		d.message += "; the running pods stay where they are, so this happens only once they are replaced"
	}
	addNearestMiss(&d, fault)
	useVerifiedRemedies(&d, fault)
	p.addStuckUpgrade(&d, fault)

	f := p.finish(d)
	f.Scheduler = fault.SchedulerMessage
	f.Size = fault.Size
	f.IsByChance = fault.IsByChance
	f.Targets = targetsOf(fault)
	assume(&f, fault.Assumption)
	return f
}

// targetsOf lists the nodes or zones of a fault that has several. A single one is already named in the scenario.
func targetsOf(fault *analysis.Fault) []string {
	switch {
	case len(fault.AllTargets) > 1:
		return fault.AllTargets
	case len(fault.Targets) > 1:
		return fault.Targets
	}
	return nil
}

// checkManifests runs the rule's check, if it has one that applies. A dump of a live cluster has no manifests.
func (p *pass) checkManifests() []finding.Finding {
	lacksInventory := p.rule.needsInventory && p.analysis.ScenarioCount == 0
	if p.rule.check != nil && !p.Live && !lacksInventory {
		p.rule.check(p)
	}
	return p.reported
}

// report adds a finding of the rule's check.
func (p *pass) report(d draft) { p.reported = append(p.reported, p.finish(d)) }

// hasFault reports whether one of the rule's faults is about a workload.
func (p *pass) hasFault(w *cluster.Workload) bool {
	return slices.ContainsFunc(p.faults, func(f *analysis.Fault) bool { return f.Workload == w })
}
