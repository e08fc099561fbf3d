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
	example: example{documents: documents(app{name: "cache"}, app{pod: `
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchLabels: {app: redis}} #-
        labelSelector: {matchLabels: {app: cache}} #+`})},
	word: wordPending,
}

func explainAffinity(w *cluster.Workload, d *analysis.Cause) draft {
	if d.Reason == analysis.Contradiction {
		return draft{
			at:      selectionOf(w, ""),
			message: fmt.Sprintf("no value of the node label %s meets all that it demands", d.Key),
			remedy:  "the nodeSelector and a term's expressions must all hold; put alternatives in one list of values, or in separate terms",
		}
	}
	selector := selectorText(d.Term.Declared.LabelSelector)
	at := inPod(w, d.Term.Field().Key("labelSelector"), "requires "+selector)
	if d.Reason == analysis.PartnerWaits {
		return draft{
			at:      at,
			related: allNamed(d.Others, "waits in turn, and stays Pending too"),
			remedy:  "make the affinity of one of them a preference",
			message: fmt.Sprintf(
				"it must run beside %s, which in turn waits for it, so none can go first",
				refs(d.Others),
			),
		}
	}
	wanted := "a pod with " + selector
	if terms := len(w.Pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution); terms > 1 {
		wanted = fmt.Sprintf("one pod that matches all its %d affinity terms", terms)
	}
	return draft{
		at:      at,
		message: fmt.Sprintf("it must run beside %s, and there is none", wanted),
		remedy:  "correct the selector and its namespaces, or check it together with the partner (--together), or make the affinity a preference",
	}
}
