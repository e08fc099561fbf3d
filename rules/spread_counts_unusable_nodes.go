package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

var spreadCountsUnusableNodes = rule{
	id:             "spread-counts-unusable-nodes",
	summary:        "A hard spread constraint counts nodes that the pods cannot use as empty domains.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		By default a tainted or cordoned node is still a domain. It holds no pod and never will, so the minimum stays 0 and
		every other domain is capped at 'maxSkew'. Control-plane and GPU nodes are the usual cause.

		'nodeTaintsPolicy: Honor' leaves such nodes out. 'nodeAffinityPolicy' does the same for nodes that the pods do not
		select, and is 'Honor' unless it is set otherwise.`,
	example: example{
		inventory: withGPUNode,
		documents: documents(app{spec: "replicas: 5", pod: evenOverZones + "\n    nodeTaintsPolicy: Honor #+"}),
	},
	word: wordPending,
}

func explainUnusable(w *cluster.Workload, d *analysis.Cause) draft {
	policy := "nodeTaintsPolicy"
	state := stateOf(d.Taint)
	if d.Unselected {
		policy = "nodeAffinityPolicy"
		state = "not among those it selects"
	}
	noun := domainNoun(d.Spread.Key())
	domain := fmt.Sprintf("%s %s, whose node %s is %s,", noun, d.Domain, d.Node.Name, state)
	if noun == "node" {
		domain = fmt.Sprintf("node %s, which is %s,", d.Node.Name, state)
	}
	return draft{
		at: inSpread(w, d.Spread, "topologyKey", fmt.Sprintf("counts every %s, usable or not", noun)),
		message: fmt.Sprintf(
			"its spread constraint counts %s as empty, which caps every other %s at %s",
			domain,
			noun,
			text.Count(d.Spread.MaxSkew(), "pod"),
		),
		remedy: fmt.Sprintf("set %s: Honor on the constraint", policy),
		proposals: propose(
			fmt.Sprintf("set %s: Honor", policy),
			"",
			set(w.Object, w.InPod(d.Spread.Field()...).Key(policy), "Honor"),
		),
	}
}

// stateOf says in a word or two why a node takes no pod.
func stateOf(taint corev1.Taint) string {
	switch taint.Key {
	case corev1.TaintNodeUnschedulable:
		return "cordoned"
	case corev1.TaintNodeUnreachable, corev1.TaintNodeNotReady:
		return "unreachable"
	}
	return "tainted with " + taint.ToString()
}
