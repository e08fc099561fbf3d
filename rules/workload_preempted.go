package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/survey"
	"github.com/schedlint/schedlint/internal/text"
)

var workloadPreempted = rule{
	id:             "workload-preempted",
	summary:        "In the simulation, a workload of higher priority evicts another's pods.",
	severities:     warningOrNote,
	needsInventory: true,
	general:        true,
	explanation: `
		When a pod fits nowhere, the scheduler deletes pods of lower priority to make room. What decides is the requests, not
		the actual use. A controller replaces the victims, but the replacements need room too.

		Workloads arrive from the lowest priority up, because that order shows it. Preemption during a drain or an outage is
		what priorities are for, so that is a note.`,
	example: example{inventory: threeNodes, documents: documents(class("critical", "value: 100000"),
		app{name: "worker", spec: "replicas: 3", container: "resources: {requests: {cpu: 3}} #-\nresources: {requests: {cpu: 1}} #+"},
		app{pod: "priorityClassName: critical", container: "resources: {requests: {cpu: 2}}"})},
	check: func(p *pass) {
		for _, harm := range p.firstPreemptions(survey.Preempted) {
			if !slices.ContainsFunc(harm.Losses, brokeBudget) {
				p.report(p.preemptionDraft(harm))
			}
		}
		for _, harm := range p.firstPreemptions(survey.Displaces) {
			if !slices.ContainsFunc(harm.Losses, brokeBudget) && !p.claimed(harm.Run.Object, displacement) {
				p.report(p.preemptionDraft(harm))
			}
		}
	},
}

func brokeBudget(loss scenario.Loss) bool { return len(loss.Broke) > 0 }

// firstPreemptions leaves out what repeats an earlier finding: anything after
// apply, and all but one kind of outage.
func (p *pass) firstPreemptions(injury survey.Injury) []*survey.Harm {
	type story struct {
		run  *scenario.Run
		kind scenario.Kind
	}
	told := map[story]*survey.Harm{}
	var first []*survey.Harm
	for _, harm := range p.harms(injury, always) {
		kind := harm.Event.Kind
		if kind.Outage() {
			kind = scenario.FailNode
		}
		switch known := told[story{harm.Run, kind}]; {
		case told[story{harm.Run, scenario.Applied}] != nil:
		case known == nil:
			told[story{harm.Run, kind}] = new(*harm)
			first = append(first, told[story{harm.Run, kind}])
		case known.Event.Kind == harm.Event.Kind:
			known.Targets = slices.Concat(known.Targets, harm.Targets)
		}
	}
	return first
}

func losers(losses []scenario.Loss) []*cluster.Workload {
	return distinct(losses, func(loss scenario.Loss) *cluster.Workload { return loss.Pod.Run.Workload })
}

func distinct(losses []scenario.Loss, side func(scenario.Loss) *cluster.Workload) []*cluster.Workload {
	var workloads []*cluster.Workload
	for _, loss := range losses {
		if w := side(loss); !slices.Contains(workloads, w) {
			workloads = append(workloads, w)
		}
	}
	return workloads
}

func (p *pass) preemptionDraft(harm *survey.Harm) draft {
	w := harm.Run.Workload
	d := draft{at: classOf(w), scenario: harm.Event.String(), targets: harm.Targets, severity: finding.Warning,
		remedy: "add a node or lower the requests, so that both fit"}
	others := losers(harm.Losses)
	if harm.Injury == survey.Displaces {
		d.message = fmt.Sprintf("%s, with %s, preempts %s of the inventory%s: %s", w.Ref, classText(w.Pod), text.Count(len(harm.Losses), "pod"), p.when(harm), refs(others))
	} else {
		others = distinct(harm.Losses, func(loss scenario.Loss) *cluster.Workload { return loss.By.Workload })
		d.message = fmt.Sprintf("%s loses %s to preemption by %s%s; %s", w.Ref, text.Count(len(harm.Losses), "pod"), refs(others), p.when(harm), aftermath(harm))
		if harm.Diagnosis != nil {
			d.scheduler = harm.Diagnosis.Message
		}
		if !w.Pod.Preempts {
			d.message += " (preemptionPolicy: Never does not protect it)"
		}
	}
	for _, other := range others {
		d.related = append(d.related, classOf(other))
	}
	if harm.Event.Kind.Scope() != "" {
		d.severity = finding.Note
	}
	return d
}

func aftermath(harm *survey.Harm) string {
	switch {
	case harm.Pending > 0:
		return fmt.Sprintf("%s no room and %s Pending", text.Plural(harm.Pending, "1 replacement finds", fmt.Sprintf("%d replacements find", harm.Pending)),
			text.Plural(harm.Pending, "stays", "stay"))
	case harm.Running < harm.Desired && !harm.Run.Controller.Scales() && harm.Run.Controller != cluster.DaemonSet:
		return "nothing replaces " + text.Plural(len(harm.Losses), "it", "them")
	}
	return text.Plural(len(harm.Losses), "its replacement finds", "the replacements find") + " room again"
}
