package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/proof"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/survey"
	"github.com/schedlint/schedlint/internal/text"
)

var affinityUnsatisfiable = rule{
	id:         "affinity-unsatisfiable",
	summary:    "Required pod affinity has no partner or forms a cycle, or node terms contradict each other.",
	severities: errorOrWarning,
	explanation: `
		A pod with required affinity waits until a partner runs, and one partner must match all of its terms. Only a pod that
		matches its own terms may go first, so workloads that require each other never start.

		'nodeSelector' and the expressions of one node affinity term must all hold at once; alternatives go in separate terms.

		A missing partner may be deployed by other means, so it is a warning unless the inventory lists the cluster's pods.`,
	example: example{documents: documents(app{name: "cache"}, app{pod: `
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchLabels: {app: redis}} #-
        labelSelector: {matchLabels: {app: cache}} #+`})},
	check: func(p *pass) {
		for _, w := range p.Accepted() {
			if d, found := p.neverSatisfied(w); found && w.Simulated() && w.Replicas > 0 {
				p.claim(w.Object, placement)
				verb := "will stay"
				if d.severity != finding.Error {
					verb = text.Plural(w.Replicas, "stays", "stay")
				}
				d.message = fmt.Sprintf("%s %s Pending: %s", share(w.Replicas, w.Replicas, w), verb, d.message)
				d.scenario, d.scheduler = string(scenario.Applied), p.schedulerSays(w)
				p.report(d)
			}
		}
		for _, s := range p.stranded(survey.NoPartner) {
			p.strandAsDiagnosed(s)
		}
	},
}

func (p *pass) neverSatisfied(w *cluster.Workload) (draft, bool) {
	if w.Pod.Spec.NodeName != "" {
		return draft{}, false
	}
	if key := proof.ContradictoryKey(w.Pod.Spec); key != "" {
		return draft{severity: finding.Error, at: selectionOf(w, ""), message: fmt.Sprintf("no value of the node label %s meets all that it demands", key),
			remedy: "the nodeSelector and a term's expressions must all hold; put alternatives in one list of values, or in separate terms"}, true
	}
	partners, terms := proof.Partners(p.Cluster, w)
	if len(terms) == 0 {
		return draft{}, false
	}
	at := inPod(w, terms[0].Field().Key("labelSelector"), "requires "+selectorText(terms[0].Declared.LabelSelector))
	switch {
	case len(partners) == 0 && (p.survey != nil || !p.PodsMayAppear(w.Ref.Namespace)):
		wanted := "a pod with " + selectorText(terms[0].Declared.LabelSelector)
		if len(terms) > 1 {
			wanted = fmt.Sprintf("one pod that matches all its %d affinity terms", len(terms))
		}
		return draft{severity: certainty(p.knowsAllPods(w, terms)), at: at, message: fmt.Sprintf("it must run beside %s, and there is none", wanted),
			remedy: "correct the selector and its namespaces, or check it together with the partner (--together), or make the affinity a preference"}, true
	case proof.WaitsForever(p.Cluster, w):
		// The first of a cycle speaks for the rest.
		if p.claimed(w.Object, placement) {
			return draft{}, false
		}
		for _, partner := range partners {
			if proof.WaitsForever(p.Cluster, partner) {
				p.claim(partner.Object, placement)
			}
		}
		return draft{severity: certainty(!p.Incomplete), at: at, related: allNamed(partners, "waits in turn, and stays Pending too"),
			message: fmt.Sprintf("it must run beside %s, which in turn waits for it, so none can go first", refs(partners)),
			remedy:  "make the affinity of one of them a preference"}, true
	}
	return draft{}, false
}

// knowsAllPods reports whether no partner can come from outside the unit and
// the inventory.
func (p *pass) knowsAllPods(w *cluster.Workload, terms []*cluster.Term) bool {
	return slices.ContainsFunc(p.Residents, func(r *cluster.Workload) bool { return r.Controller != cluster.DaemonSet }) &&
		!p.PodsMayAppear(w.Ref.Namespace) &&
		!slices.ContainsFunc(terms, func(t *cluster.Term) bool { return t.OnlyNamespace() != w.Ref.Namespace })
}
