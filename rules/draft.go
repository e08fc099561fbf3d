package rules

import (
	"cmp"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

// draft is a finding as a rule states it. It names fields, and their lines are looked up later.
type draft struct {
	// severity defaults to the rule's highest.
	severity finding.Severity
	scenario string
	// subject defaults to the object of at.
	subject   *manifest.Object
	at        fieldRef
	related   []fieldRef
	message   string
	remedy    string
	proposals []finding.Proposal
}

// errorIf is the severity of something that may or may not be certain.
func errorIf(certain bool) finding.Severity {
	if certain {
		return finding.Error
	}
	return finding.Warning
}

func (p *pass) finish(d draft) finding.Finding {
	subject := cmp.Or(d.subject, d.at.object).Ref
	followTemplateRefs(&d)
	f := finding.Finding{
		Rule:        p.rule.id,
		Severity:    cmp.Or(d.severity, p.rule.severities[0]),
		Message:     d.message,
		Remedy:      d.remedy,
		Scenario:    d.scenario,
		Unit:        p.Unit,
		Object:      subject,
		Field:       d.at.field.String(),
		Location:    source.Location{Path: d.at.object.Origin.File()},
		Label:       d.at.label,
		Proposals:   d.proposals,
		SharedCause: p.rule.sharedCause,
		Unlocated:   &finding.FieldRefs{At: d.at.unlocated()},
	}
	for _, other := range d.related {
		if other.object != nil {
			f.Related = append(f.Related, finding.Related{Message: other.label, Object: other.object.Ref})
			f.Unlocated.Related = append(f.Unlocated.Related, other.unlocated())
		}
	}
	return f
}

// followTemplateRefs points a draft at the object in which each field is written. That differs from the workload when
// its pod template is another object's, as with the workloadRef of an Argo Rollout.
func followTemplateRefs(d *draft) {
	subject := d.at.object
	for _, proposal := range d.proposals {
		for i := range proposal.Edits {
			edit := &proposal.Edits[i]
			if edit.Object != subject.Ref {
				continue
			}
			object, field := cluster.WrittenIn(subject, edit.Field)
			edit.Object = object.Ref
			edit.Field = field
			_, edit.To = cluster.WrittenIn(subject, edit.To)
		}
	}
	d.at.object, d.at.field = cluster.WrittenIn(subject, d.at.field)
	for i := range d.related {
		other := &d.related[i]
		other.object, other.field = cluster.WrittenIn(other.object, other.field)
	}
}
