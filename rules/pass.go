package rules

import (
	"cmp"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/assumption"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

// admission is the scenario of what the API server refuses.
const admission = "admission"

// pass is one rule's look at one unit. Rules share nothing that changes.
type pass struct {
	*cluster.Cluster
	// overBase is the unit applied over its base, or nil.
	overBase *cluster.Cluster
	options  Options
	analysis *analysis.Analysis
	rule     *rule
	// faults are those that are this rule's to word.
	faults []*analysis.Fault
	// reported are the findings of the rule's check.
	reported []finding.Finding
}

// newPasses returns a pass for each rule of the catalogue, and gives each fault to one of them.
func newPasses(model assumption.Model, found *analysis.Analysis, options Options) (passes []*pass) {
	faults := map[*rule][]*analysis.Fault{}
	for i := range found.Faults {
		r := speakerOf(&found.Faults[i])
		faults[r] = append(faults[r], &found.Faults[i])
	}
	for _, group := range catalogue {
		for _, r := range group.rules {
			passes = append(passes, &pass{
				Cluster:  model.Cluster,
				overBase: model.OverBase,
				options:  options,
				analysis: found,
				rule:     r,
				faults:   faults[r],
			})
		}
	}
	return passes
}

// wordFaults puts the rule's faults into words. Their severity, scenario and assumption are not the rule's to choose.
func (p *pass) wordFaults() (findings []finding.Finding) {
	if p.rule.word == nil {
		return nil
	}
	for _, fault := range p.faults {
		d := p.rule.word(p, fault)
		d.severity = fault.Severity
		d.scenario = cmp.Or(d.scenario, fault.Event.String())
		d.fault = fault
		d.scheduler = fault.Scheduler
		d.size = fault.Size
		if fault.Contradicted {
			d.message += "; the pods that run already keep their place, so this bites once they must move"
		}
		addRelief(&d, fault)
		p.addUpgrade(&d, fault)
		f := p.finish(d)
		assume(&f, fault.Assumption)
		findings = append(findings, f)
	}
	return findings
}

// checkManifests runs the rule's check, if it has one that applies.
func (p *pass) checkManifests() []finding.Finding {
	lacksInventory := p.rule.needsInventory && p.analysis.Played == 0
	if p.rule.check != nil && !p.Live && !lacksInventory {
		p.rule.check(p)
	}
	return p.reported
}

// fieldRef is a field of an object, and a few words about it.
type fieldRef struct {
	object *manifest.Object
	field  source.Field
	label  string
}

// draft is a finding as a rule states it: with fields, not lines.
type draft struct {
	// severity defaults to the rule's gravest.
	severity        finding.Severity
	at              fieldRef
	message, remedy string
	scenario        string
	fault           *analysis.Fault
	size            int
	related         []fieldRef
	scheduler       string
	proposals       []finding.Proposal
}

// report is for a rule's check.
func (p *pass) report(d draft) { p.reported = append(p.reported, p.finish(d)) }

func (p *pass) finish(d draft) finding.Finding {
	subject := d.at.object.Ref
	p.followLoans(&d)
	f := finding.Finding{
		Rule:        p.rule.id,
		Severity:    cmp.Or(d.severity, p.rule.severities[0]),
		Message:     d.message,
		Remedy:      d.remedy,
		Scenario:    d.scenario,
		Targets:     targetsOf(d.fault),
		Unit:        p.Unit,
		Object:      subject,
		Field:       d.at.field.String(),
		Location:    source.Location{Path: d.at.object.Origin.File()},
		Label:       d.at.label,
		Scheduler:   d.scheduler,
		Size:        d.size,
		Proposals:   d.proposals,
		SharedCause: p.rule.sharedCause,
		Unlocated:   &finding.FieldRefs{At: finding.FieldRef{In: d.at.object.Origin, Field: d.at.field}},
	}
	for _, other := range d.related {
		if other.object != nil {
			f.Related = append(f.Related, finding.Related{Message: other.label, Object: other.object.Ref})
			f.Unlocated.Related = append(
				f.Unlocated.Related,
				finding.FieldRef{In: other.object.Origin, Field: other.field},
			)
		}
	}
	return f
}

// targetsOf lists the nodes or zones of a fault that has several. Its scenario names a single one.
func targetsOf(fault *analysis.Fault) []string {
	switch {
	case fault == nil:
		return nil
	case len(fault.AllTargets) > 1:
		return fault.AllTargets
	case len(fault.Targets) > 1:
		return fault.Targets
	}
	return nil
}

// followLoans points a draft at the object that a borrowed template is written in.
func (p *pass) followLoans(d *draft) {
	for _, proposal := range d.proposals {
		for i := range proposal.Edits {
			if edit := &proposal.Edits[i]; edit.Object == d.at.object.Ref {
				object, field := p.WrittenIn(d.at.object, edit.Field)
				_, edit.To = p.WrittenIn(d.at.object, edit.To)
				edit.Object, edit.Field = object.Ref, field
			}
		}
	}
	d.at.object, d.at.field = p.WrittenIn(d.at.object, d.at.field)
	for i := range d.related {
		other := &d.related[i]
		other.object, other.field = p.WrittenIn(other.object, other.field)
	}
}
