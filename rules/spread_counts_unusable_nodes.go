package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/text"
)

var spreadCountsUnusableNodes = rule{
	id:             "spread-counts-unusable-nodes",
	summary:        "A hard spread constraint counts nodes that the pods cannot use as empty domains.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		By default a tainted or cordoned node still counts as a domain. It never gets a pod, so the global minimum
		stays 0 and every other domain is limited to 'maxSkew' pods. Control-plane and GPU nodes are the usual cause.

		'nodeTaintsPolicy: Honor' excludes such nodes. 'nodeAffinityPolicy' does the same for nodes that the pods do
		not select, and defaults to 'Honor'.`,
	example: example{
		inventory: withGPUNode,
		documents: documents{app{spec: "replicas: 5", pod: evenOverZones + "\n    nodeTaintsPolicy: Honor #+"}},
	},
	explains: explainers{analysis.UnusableDomain: explainUnusableDomain},
	word:     wordPending,
}

func explainUnusableDomain(_ *pass, c pendingCause) draft {
	w := c.Workload
	policyKey := "nodeTaintsPolicy"
	if c.DomainNotSelected {
		policyKey = "nodeAffinityPolicy"
	}
	noun := domainNoun(c.Spread.Key())
	domain := fmt.Sprintf("%s %s as empty (its node %s is %s)", noun, c.Domain, c.Node.Name, whyUnusable(c))
	if noun == "node" {
		domain = fmt.Sprintf("node %s (%s) as empty", c.Node.Name, whyUnusable(c))
	}
	message := fmt.Sprintf("its spread constraint counts %s, which limits every other %s to %s",
		domain, noun, text.Count(c.Spread.MaxSkew(), "pod"))
	fix := "set " + policyKey + ": Honor"
	return draft{
		at:        inSpread(w, c.Spread, "topologyKey", fmt.Sprintf("counts every %s, usable or not", noun)),
		message:   message,
		remedy:    fix + " on the constraint",
		proposals: propose(fix, "", set(w.Object, w.InPod(c.Spread.Field()...).Key(policyKey), "Honor")),
	}
}

// whyUnusable completes "the node is".
func whyUnusable(c pendingCause) string {
	if c.DomainNotSelected {
		return "not selected by the pods"
	}
	switch c.Taint.Key {
	case corev1.TaintNodeUnschedulable:
		return "cordoned"
	case corev1.TaintNodeUnreachable, corev1.TaintNodeNotReady:
		return "unreachable"
	}
	return "tainted with " + c.Taint.ToString()
}
