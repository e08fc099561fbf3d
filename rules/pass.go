package rules

import (
	"cmp"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

// admission is the scenario of what the API server refuses.
const admission = "admission"

// mostLocated bounds the related places whose lines are looked up.
const mostLocated = 12

// pass is one rule's look at one unit. Rules share nothing that changes.
type pass struct {
	*cluster.Cluster
	options  Options
	analysis *analysis.Analysis
	doubts   doubts
	rule     *rule
	// faults are those that the rule speaks for.
	faults   []*analysis.Fault
	findings []Finding
}

// run words the rule's faults, and then lets it give its advice. The severity
// and the scenario of a fault are not the rule's to choose.
func (p *pass) run() {
	for _, f := range p.faults {
		if p.rule.word != nil {
			d := p.rule.word(p, f)
			d.severity, d.scenario, d.fault, d.scheduler = f.Severity, cmp.Or(
				d.scenario,
				f.Event.String(),
			), f, f.Scheduler
			d.size = f.Size
			if f.Contradicted {
				d.message += "; the pods that run already keep their place, so this bites once they must move"
			}
			addRelief(&d, f)
			p.addUpgrade(&d, f)
			p.report(d)
		}
	}
	if p.rule.check != nil && !p.Live && (p.analysis.Played > 0 || !p.rule.needsInventory) {
		p.rule.check(p)
	}
}

// spot is a field of an object, and a few words about it.
type spot struct {
	object *manifest.Object
	field  source.Field
	label  string
}

// draft is a finding as a rule states it: with fields, not lines.
type draft struct {
	// severity defaults to the rule's gravest.
	severity        finding.Severity
	at              spot
	message, remedy string
	scenario        string
	fault           *analysis.Fault
	size            int
	related         []spot
	scheduler       string
	proposals       []finding.Proposal
}

func (p *pass) report(d draft) {
	about := d.at.object.Ref
	p.followLoans(&d)
	f := Finding{
		Rule: p.rule.id, Severity: d.severity, Message: d.message, Remedy: d.remedy, Scenario: d.scenario, Unit: p.Unit,
		Object: about, Field: d.at.field.String(), Location: source.Location{Path: d.at.object.Origin.File()},
		Label: d.at.label, Scheduler: d.scheduler, Size: d.size,
	}
	if f.Severity == "" {
		f.Severity = p.rule.severities[0]
	}
	if d.fault != nil && len(d.fault.Targets) > 1 {
		f.Targets = d.fault.Targets
	}
	var related []spot
	for _, other := range d.related {
		if other.object != nil {
			related = append(related, other)
			f.Related = append(f.Related, finding.Related{Message: other.label, Object: other.object.Ref})
		}
	}
	f.Proposals = d.proposals
	f.SharedCause = p.rule.sharedCause
	p.doubts.weigh(&f)
	if p.options.Keep != nil && !p.options.Keep(&f) {
		return
	}
	if d.fault != nil && len(d.fault.Targets) == 1 {
		if all := p.analysis.TargetsOf(d.fault); len(all) > 1 {
			f.Targets = all
		}
	}
	for i, other := range related[:min(len(related), mostLocated)] {
		if other.object.Origin != nil {
			f.Related[i].Location, _ = other.object.Origin.Locate(other.field)
		}
	}
	var through []finding.Related
	f.Location, through = d.at.object.Origin.Locate(d.at.field)
	f.Related = append(f.Related, through...)
	p.findings = append(p.findings, f)
}

// followLoans points a draft at the object that a borrowed template is written in.
func (p *pass) followLoans(d *draft) {
	for _, proposal := range d.proposals {
		for i := range proposal.Edits {
			if edit := &proposal.Edits[i]; edit.Object == d.at.object.Ref {
				object, field := p.Written(d.at.object, edit.Field)
				_, edit.To = p.Written(d.at.object, edit.To)
				edit.Object, edit.Field = object.Ref, field
			}
		}
	}
	d.at.object, d.at.field = p.Written(d.at.object, d.at.field)
	for i := range d.related {
		other := &d.related[i]
		other.object, other.field = p.Written(other.object, other.field)
	}
}
