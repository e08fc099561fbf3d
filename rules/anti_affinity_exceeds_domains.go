package rules

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var antiAffinityExceedsDomains = rule{
	id:             "anti-affinity-exceeds-domains",
	summary:        "Required anti-affinity allows fewer pods than the workload wants.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		A required anti-affinity term against a workload's own pods allows one pod in each node or zone, so the replicas
		beyond that number stay Pending. Only the nodes that the pods select and tolerate count.

		Anti-affinity has a soft form, 'preferredDuringSchedulingIgnoredDuringExecution', and a spread constraint keeps pods
		even at any count. It is a warning when only the autoscaler's maximum is too many.`,
	example: example{
		inventory: threeNodes,
		documents: documents(app{spec: "replicas: 5 #-\nreplicas: 2 #+", pod: onePerNode}),
	},
	word: wordPending,
}

// spreadInstead replaces a term by a soft spread constraint on the same key.
func spreadInstead(w *cluster.Workload, term *cluster.Term) []finding.Proposal {
	if w.Fields.Implies(term.Item()) {
		const kind = "podAntiAffinityType"
		return propose(
			"set "+kind+": preferred",
			"two pods may share a "+domainNoun(term.Key()),
			set(w.Object, w.InPod(term.Item()...).Key(kind), "preferred"),
		)
	}
	selector := term.Declared.LabelSelector
	own := selector.MatchLabels
	if len(selector.MatchExpressions) > 0 || len(own) == 0 {
		own = ownLabels(w)
	}
	edits := []finding.Edit{remove(w.Object, w.InPod(term.Item()...))}
	if !slices.ContainsFunc(w.Pod.Spreads, func(s *cluster.Spread) bool { return s.Key() == term.Key() }) {
		edits = append(
			edits,
			appendTo(w.Object, w.InPod("topologySpreadConstraints"), spreadText(term.Key(), "ScheduleAnyway", own)),
		)
	}
	return propose(
		"replace the anti-affinity term by a spread constraint",
		"two pods may share a "+domainNoun(term.Key()),
		edits...)
}
