package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/survey"
	"github.com/schedlint/schedlint/internal/text"
)

var outageLeavesPending = rule{
	id:             "outage-leaves-pending",
	summary:        "After a node or zone is lost, pods stay Pending.",
	severities:     warningOrNote,
	needsInventory: true,
	general:        true,
	explanation: `
		A failed zone does not stop counting. Its nodes stay in the cluster, unreachable, until their Node objects are deleted,
		and a hard spread constraint sees an empty domain there. The replacements then wait, although the healthy zones have
		room, unless the constraint has 'nodeTaintsPolicy: Honor'.

		That is a warning, and so is ending below a PodDisruptionBudget, which cannot hold back a failure. Running short for
		lack of nodes is to be expected and is a note, as is the waiting that 'minDomains' asks for.`,
	example: example{inventory: threeNodes, documents: documents(app{spec: "replicas: 3", pod: evenOverZones + "\n    nodeTaintsPolicy: Honor #+"})},
	check: func(p *pass) {
		for _, o := range p.outages() {
			if o.Diagnosis.Cause != survey.VolumeElsewhere {
				p.report(o.draft)
			}
		}
	},
}

type outage struct {
	*survey.Harm
	draft draft
}

// wordOutages words the pods that lost nodes leave Pending. Removing a node mostly
// repeats its failure, and so does losing a zone of one node: those are left out.
func (p *pass) wordOutages() []outage {
	type story struct {
		run            *scenario.Run
		cause          survey.Cause
		pending        int
		grave, oneNode bool
	}
	told := map[story]scenario.Kind{}
	var outages []outage
	harms := p.harms(survey.Pending, scenario.Kind.Outage)
	// The loss of a zone tells a fault of a zone constraint best.
	slices.SortStableFunc(harms, func(a, b *survey.Harm) int { return cmp.Compare(zoneFault(b), zoneFault(a)) })
	for _, harm := range harms {
		if len(harm.Losses) > 0 {
			continue
		}
		d := p.pendingDraft(harm)
		p.weighOutage(harm, &d)
		oneNode := !slices.ContainsFunc(harm.Targets, func(target string) bool {
			return len(p.survey.Sim.NodesOf(scenario.Event{Kind: harm.Event.Kind, Target: target})) > 1
		})
		key := story{harm.Run, harm.Diagnosis.Cause, harm.Pending, d.severity == finding.Warning, oneNode}
		if harm.Diagnosis.Cause == survey.UnusableDomain {
			// One edit mends these, whatever was lost and however many pods wait.
			key.pending, key.oneNode = 0, false
		}
		if kind, known := told[key]; !known || kind == harm.Event.Kind {
			told[key] = harm.Event.Kind
			outages = append(outages, outage{harm, d})
		}
	}
	return outages
}

func zoneFault(harm *survey.Harm) int {
	if spread := harm.Diagnosis.Spread; spread != nil && domainNoun(spread.Key()) == "zone" && harm.Event.Kind.Scope() == "zone" {
		return 1
	}
	return 0
}

func (p *pass) weighOutage(harm *survey.Harm, d *draft) {
	d.severity = finding.Note
	switch cause := harm.Diagnosis.Cause; {
	case harm.Total || cause == survey.TooFewDomains:
	case harm.Below != nil && !p.claimed(harm.Below.Object, eviction):
		_, bound := harm.Below.Bound()
		d.severity, d.related = finding.Warning, append(d.related, boundOf(harm.Below, "cannot hold back a failure"))
		d.message += fmt.Sprintf("; the %d left %s below %s (%s)", harm.Running, text.Plural(harm.Running, "is", "are"), harm.Below.Ref, bound)
	case cause == survey.UnusableDomain && harm.HasRoom:
		d.severity = finding.Warning
		d.message += ", although there is room"
	case cause == survey.VolumeElsewhere && harm.Running == 0:
		d.severity = finding.Warning
	}
}
