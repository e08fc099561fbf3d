package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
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
	example: example{documents: documents{app{name: "cache"}, app{pod: `
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchLabels: {app: redis}} #-
        labelSelector: {matchLabels: {app: cache}} #+`}}},
	explains: explainers{
		analysis.Contradiction:    explainContradiction,
		analysis.NoPartner:        explainNoPartner,
		analysis.PartnerWaits:     explainAffinityCycle,
		analysis.PartnerElsewhere: explainPartnerElsewhere,
	},
	word: wordPending,
}

func explainContradiction(_ *pass, c *analysis.Cause) draft {
	return draft{
		at:      nodeSelectionOf(c.Workload, ""),
		message: fmt.Sprintf("no value of the node label %s meets all that it demands", c.Key),
		remedy: "the nodeSelector and a term's expressions must all hold; " +
			"put alternatives in one list of values, or in separate terms",
	}
}

func explainNoPartner(_ *pass, c *analysis.Cause) draft {
	w := c.Workload
	partner := "a pod with " + selectorText(c.Term.Declared.LabelSelector)
	terms := w.Pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if len(terms) > 1 {
		partner = fmt.Sprintf("one pod that matches all its %d affinity terms", len(terms))
	}
	return draft{
		at:      affinitySelectorOf(w, c.Term),
		message: fmt.Sprintf("it must run beside %s, and there is none", partner),
		remedy: "correct the selector and its namespaces, or check it together with the partner (--together), " +
			"or make the affinity a preference",
	}
}

func explainAffinityCycle(_ *pass, c *analysis.Cause) draft {
	message := fmt.Sprintf("it must run beside %s, which in turn waits for it, so none can go first",
		workloadsText(c.Others))
	return draft{
		at:      affinitySelectorOf(c.Workload, c.Term),
		related: namesOf(c.Others, "waits in turn, and stays Pending too"),
		message: message,
		remedy:  "make the affinity of one of them a preference",
	}
}

func explainPartnerElsewhere(_ *pass, c *analysis.Cause) draft {
	partner := "a pod that matches all its affinity terms"
	if len(c.Others) > 0 {
		partner = "a pod of " + workloadsText(c.Others)
	}
	noun := domainNoun(c.Term.Key())
	at, related := blockingTermOf(c)
	return draft{
		at:      at,
		related: related,
		message: fmt.Sprintf("it must share a %s with %s, and none runs where it may", noun, partner),
		remedy:  "let the partner run on nodes that this workload may use, or make the affinity a preference",
	}
}

func affinitySelectorOf(w *cluster.Workload, term *cluster.Term) fieldRef {
	return inTerm(w, term, "labelSelector", "requires "+selectorText(term.Declared.LabelSelector))
}
