package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

var antiAffinityExceedsDomains = rule{
	id:             "anti-affinity-exceeds-domains",
	summary:        "Required anti-affinity allows fewer pods than the workload has replicas.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		A required anti-affinity term against a workload's own pods allows one pod per node or zone, so any replicas
		beyond that number stay Pending. Only the nodes that the pods select and tolerate count.

		Anti-affinity has a soft form, 'preferredDuringSchedulingIgnoredDuringExecution', and a topology spread
		constraint keeps pods evenly spread at any replica count. This is a warning if the limit is exceeded only at
		the autoscaler's maximum.`,
	example: example{
		inventory: threeNodes,
		documents: documents{app{spec: "replicas: 5 #-\nreplicas: 2 #+", pod: onePerNode}},
	},
	explains: explainers{analysis.OwnAntiAffinity: explainOwnAntiAffinity},
	word:     wordPending,
}

func explainOwnAntiAffinity(_ *pass, c pendingCause) draft {
	w := c.Workload
	noun := domainNoun(c.Term.Key())
	topologyKey := inTerm(w, c.Term, "topologyKey", "at most one pod per "+noun)
	limit := "its anti-affinity allows one pod per " + noun
	if c.Bound == nil {
		_, related := blockingTermOf(c)
		return draft{
			at:      topologyKey,
			related: related,
			message: limit + ", and every eligible " + noun + " already has one",
			remedy:  fmt.Sprintf("add a %s, or %s", noun, softSpreadRemedy(w, c.Term)),
		}
	}
	d := draft{
		at:        replicasOf(w),
		related:   []fieldRef{topologyKey},
		message:   limit + ", and " + onlyCanRun(c.Bound.MaxPods, noun),
		remedy:    softSpreadRemedy(w, c.Term),
		proposals: proposeSpreadInstead(w, c.Term),
	}
	// An operator makes this term from a setting of its resource.
	if w.Fields.Implies(c.Term.Item()) {
		d.remedy = "make the anti-affinity preferred"
		d.proposals = proposePreferred(w, c.Term)
	}
	return d
}

func softSpreadRemedy(w *cluster.Workload, term *podspec.Term) string {
	if spreadsOver(w, term.Key()) {
		return "remove the term, since its spread constraint on " + term.Key() + " spreads the pods already"
	}
	return "replace the term with a topologySpreadConstraint with whenUnsatisfiable: ScheduleAnyway"
}

// proposeSpreadInstead replaces a term with a soft spread constraint on the same key.
func proposeSpreadInstead(w *cluster.Workload, term *podspec.Term) []finding.Proposal {
	selector := term.Declared.LabelSelector
	pods := selector.MatchLabels
	if len(selector.MatchExpressions) > 0 || len(pods) == 0 {
		pods = ownLabels(w)
	}
	edits := []finding.Edit{remove(w.Object, w.InPod(term.Item()...))}
	if !spreadsOver(w, term.Key()) {
		edits = append(edits, addSpread(w, term.Key(), corev1.ScheduleAnyway, pods))
	}
	return propose("replace the anti-affinity term with a spread constraint", sharingTradeoff(term), edits...)
}

func proposePreferred(w *cluster.Workload, term *podspec.Term) []finding.Proposal {
	const setting = "podAntiAffinityType"
	edit := set(w.Object, w.InPod(term.Item()...).Key(setting), "preferred")
	return propose("set "+setting+": preferred", sharingTradeoff(term), edit)
}

func sharingTradeoff(term *podspec.Term) string {
	return "two pods may share a " + domainNoun(term.Key())
}
