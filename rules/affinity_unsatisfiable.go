package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

var affinityUnsatisfiable = rule{
	id:         "affinity-unsatisfiable",
	summary:    "Required pod affinity matches no pod or forms a cycle, or node requirements contradict each other.",
	severities: errorOrWarning,
	explanation: `
		A pod with required affinity stays Pending until a pod is running that matches all of its terms. Only a pod
		that matches its own terms can be scheduled first, so workloads that require each other never start.

		A node must match 'nodeSelector' and all expressions of one node affinity term; alternatives go in separate
		terms.

		The required pod may be deployed some other way, so its absence is a warning unless the inventory lists the
		cluster's pods.`,
	example: example{documents: documents{app{name: "cache"}, app{pod: `
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchLabels: {app: redis}} #-
        labelSelector: {matchLabels: {app: cache}} #+`}}},
	explains: explainers{
		analysis.ContradictorySelection: explainContradiction,
		analysis.NoPartner:              explainNoPartner,
		analysis.PartnerWaits:           explainAffinityCycle,
		analysis.PartnerElsewhere:       explainPartnerElsewhere,
	},
	word:  wordPending,
	check: checkUnseenPartners,
}

func explainContradiction(_ *pass, c pendingCause) draft {
	return draft{
		at:      nodeSelectionOf(c.Workload, ""),
		message: fmt.Sprintf("its requirements on the node label %s contradict each other", c.Key),
		remedy: "a node must match the nodeSelector and all expressions of a term; " +
			"put alternatives in one list of values, or in separate terms",
	}
}

func explainNoPartner(_ *pass, c pendingCause) draft {
	w := c.Workload
	partner := "a pod with " + selectorText(c.Term.Declared.LabelSelector)
	terms := w.Pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if len(terms) > 1 {
		partner = fmt.Sprintf("a pod that matches all %d of its affinity terms", len(terms))
	}
	return draft{
		at:      affinitySelectorOf(w, c.Term),
		message: fmt.Sprintf("its affinity requires %s, and there is none", partner),
		remedy: "correct the selector and its namespaces, check both workloads at once with --together, " +
			"or make the affinity preferred",
	}
}

func explainAffinityCycle(_ *pass, c pendingCause) draft {
	message := fmt.Sprintf("its affinity requires %s, which in turn waits for it, so neither can be scheduled first",
		anyPodOf(c.Others...))
	return draft{
		at:      affinitySelectorOf(c.Workload, c.Term),
		related: namesOf(c.Others, "waits for it, and stays Pending too"),
		message: message,
		remedy:  "make one of the affinities preferred",
	}
}

func explainPartnerElsewhere(_ *pass, c pendingCause) draft {
	partner := "a pod that matches all its affinity terms"
	if len(c.Others) > 0 {
		partner = anyPodOf(c.Others...)
	}
	noun := domainNoun(c.Term.Key())
	at, related := blockingTermOf(c)
	return draft{
		at:      at,
		related: related,
		message: fmt.Sprintf("its affinity requires a %s that runs %s, and no eligible %[1]s does", noun, partner),
		remedy:  "let both workloads use the same nodes, or make the affinity preferred",
	}
}

func affinitySelectorOf(w *cluster.Workload, term *podspec.Term) fieldRef {
	return inTerm(w, term, "labelSelector", "requires "+selectorText(term.Declared.LabelSelector))
}

// checkUnseenPartners names the workloads that the analysis passes over, since their partner may be an unknown pod.
func checkUnseenPartners(p *pass) {
	if p.HasInventory {
		return
	}

	lacksPartner := func(t *podspec.Term) bool { return t.Required && !t.Anti && len(p.Matching(&t.Scope)) == 0 }
	for _, w := range p.Accepted() {
		if slices.ContainsFunc(w.Pod.Terms, lacksPartner) && w.Simulated() && !p.hasFault(w) {
			p.holdBack(w.Object, "its affinity matches no known pod, but not all pods of its namespace are known")
		}
	}
}
