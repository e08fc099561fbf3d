package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/proof"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/survey"
	"github.com/schedlint/schedlint/internal/text"
)

// commonZones is how many zones most clusters span at most.
const commonZones = 3

var rolloutDeadlock = rule{
	id:         "rollout-deadlock",
	summary:    "A rollout's new pod cannot start, and no old pod may leave.",
	severities: anySeverity,
	general:    true,
	explanation: `
		By default 'maxUnavailable' is 25% rounded down, which is 0 for up to three replicas. The rollout must then start one
		pod more before any old one goes. If anti-affinity, a host port, a GPU, a spread constraint, a quota or plain lack of
		room leaves no place for it, the rollout hangs, although the first deployment went well. A DaemonSet that surges needs
		two of its pods on one node. Budgets play no part in a rollout.

		Without an inventory, the rule says how many nodes the rollout takes, as a note, or as a warning if it takes more than
		three zones.`,
	example: example{inventory: threeNodes, documents: documents(app{pod: onePerNode, spec: `
replicas: 3
strategy: #+
  rollingUpdate: {maxSurge: 0, maxUnavailable: 1} #+`})},
	check: func(p *pass) {
		if p.survey == nil {
			for _, w := range p.Accepted() {
				if w.Simulated() && proof.MustSurge(w) && !p.claimed(w.Object, rollout) && !p.claimed(w.Object, placement) {
					p.checkSurgeAnywhere(w)
				}
			}
		}
		for _, harm := range p.harms(survey.Stalled, always) {
			if !p.claimed(harm.Run.Object, rollout) {
				p.reportStall(harm)
			}
		}
	},
}

// checkSurgeAnywhere says what can be said of a surge without knowing the nodes.
func (p *pass) checkSurgeAnywhere(w *cluster.Workload) {
	if short := p.quotas.RefusesSurge(w); short != nil && w.Controller != cluster.DaemonSet {
		p.hang(w, draft{severity: certainty(short.Certain), message: "the new pod is refused, as " + short.Reason,
			related: []spot{{short.Charge.Limit.Object, short.Charge.Limit.Field(), "no room for one pod more"}}, remedy: "raise the quota by one pod"})
		return
	}
	exclusion := proof.Excludes(p.Cluster, w, true)
	if exclusion == nil {
		return
	}
	obstacle, at := exclusionText(w, exclusion)
	_, pinned := w.Pod.Spec.NodeSelector[corev1.LabelHostname]
	if w.Controller == cluster.DaemonSet || pinned {
		p.hang(w, draft{severity: certainty(exclusion.Key() == corev1.LabelHostname), related: []spot{at},
			message: fmt.Sprintf("the new pod must start on the old one's node, but %s", obstacle)})
		return
	}
	need := text.Count(w.Replicas+1, domainNoun(exclusion.Key()))
	d := draft{severity: finding.Note, at: surgeSpot(w), related: []spot{at}, scenario: string(scenario.Rollout), proposals: withoutSurge(w),
		message: fmt.Sprintf("%s needs %s to roll out: %s, and none of its %s may leave before a new one runs", w.Ref, need, obstacle, text.Count(w.Replicas, "pod")),
		remedy:  fmt.Sprintf("make sure that %s can take it, or %s", need, noSurgeRemedy)}
	if exclusion.Key() == corev1.LabelTopologyZone && w.Replicas >= commonZones {
		d.severity = finding.Warning
	}
	p.report(d)
}

func exclusionText(w *cluster.Workload, e *proof.Exclusion) (string, spot) {
	if e.Port != nil {
		return fmt.Sprintf("only one pod on a node can hold host port %s", e.Port), inPod(w, e.Port.Field, "held by the old pod")
	}
	noun := domainNoun(e.Key())
	return "its anti-affinity allows one pod in each " + noun, keyOfTerm(w, e.Term, "counts old and new pods alike")
}

func (p *pass) reportStall(harm *survey.Harm) {
	w := harm.Run.Workload
	d := draft{severity: certainty(p.stallsForSure(harm)), message: "a pod never becomes ready", remedy: "see how it ends with `schedlint simulate --scenario rollout`"}
	switch diagnosis := harm.Diagnosis; {
	case diagnosis != nil:
		why := p.explain(diagnosis)
		d.message, d.remedy, d.scheduler = "a new pod stays Pending, as "+why.because, why.remedy, diagnosis.Message
		d.related, d.proposals = append([]spot{why.at}, why.related...), why.proposals
		if exclusion := proof.Excludes(p.Cluster, w, true); exclusion != nil && w.Controller == cluster.DaemonSet && proof.MustSurge(w) {
			// No node helps a DaemonSet whose pods exclude each other.
			d.remedy = ""
		} else if exclusion != nil && len(diagnosis.Rivals) == 0 && (diagnosis.Cause == survey.OwnAntiAffinity || diagnosis.Cause == survey.PortTaken) {
			d.remedy = "add a " + domainNoun(exclusion.Key())
		}
	case harm.Quota != nil:
		d.message, d.remedy = "the new pod is refused, as "+harm.QuotaReason, "raise the quota by one pod"
		d.related = []spot{{harm.Quota.Limit.Object, harm.Quota.Limit.Field(), "no room for one pod more"}}
	}
	p.hang(w, d)
}

func (p *pass) stallsForSure(harm *survey.Harm) bool {
	w := harm.Run.Workload
	if !proof.MustSurge(w) || len(w.Unchecked) > 0 {
		return false
	}
	if w.Controller == cluster.DaemonSet {
		exclusion := proof.Excludes(p.Cluster, w, true)
		return exclusion != nil && exclusion.Key() == corev1.LabelHostname && p.survey.Prover.Unpreemptible(w)
	}
	short := p.quotas.RefusesSurge(w)
	// A preempted old pod would leave a place that a new one may take.
	return (w.Replicas > 1 || p.survey.Prover.Unpreemptible(w)) &&
		(p.survey.Prover.Tightest(harm.Run, true).Most <= w.Replicas || harm.Quota != nil && short != nil && short.Certain)
}

const noSurgeRemedy = "set maxSurge: 0 and maxUnavailable: 1"

// hang reports a rollout that never ends. The draft's message is the clause
// with the cause, and its remedy the way to remove that cause.
func (p *pass) hang(w *cluster.Workload, d draft) {
	verb := "hangs"
	if d.severity == finding.Error {
		verb = "will hang"
	}
	d.at, d.scenario = surgeSpot(w), string(scenario.Rollout)
	d.related = slices.DeleteFunc(d.related, func(s spot) bool { return s.object == w.Object && slices.Equal(s.field, d.at.field) })
	d.message = fmt.Sprintf("a rollout of %s %s: %s", w.Ref, verb, d.message)
	if proof.MustSurge(w) {
		d.message += "; no old pod may leave first"
		d.remedy = strings.TrimSuffix(noSurgeRemedy+"; or "+d.remedy, "; or ")
		d.proposals = append(withoutSurge(w), d.proposals...)
	}
	p.report(d)
}

// surgeSpot is the strategy where it is written, and else the replica count
// from which the default is worked out.
func surgeSpot(w *cluster.Workload) spot {
	surge, unavailable := w.RollingLimits(w.Replicas)
	switch {
	case w.Controller == cluster.DaemonSet:
		return strategyOf(w, "")
	case w.Controller != cluster.Deployment || w.Strategy.Kind != cluster.Rolling:
		return replicasOf(w)
	case w.Strategy.Declared:
		return strategyOf(w, fmt.Sprintf("%d extra and %d unavailable", surge, unavailable))
	}
	at := replicasOf(w)
	at.label += fmt.Sprintf(": the default strategy allows %d extra and %d unavailable", surge, unavailable)
	return at
}

func withoutSurge(w *cluster.Workload) []finding.Proposal {
	if len(w.Fields.Rolling) == 0 {
		return nil
	}
	tradeoff := ""
	switch {
	case w.Replicas == 1 && w.Controller != cluster.DaemonSet:
		tradeoff = "the only pod is down during each rollout"
	case strings.TrimSuffix(w.Strategy.MaxUnavailable.String(), "%") == "0":
		tradeoff = "one pod is down at a time during a rollout"
	}
	return propose(noSurgeRemedy, tradeoff, set(w.Object, w.Fields.Rolling.Key("maxSurge"), "0"), set(w.Object, w.Fields.Rolling.Key("maxUnavailable"), "1"))
}
