package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/text"
)

var spreadUnsatisfiable = rule{
	id:             "spread-unsatisfiable",
	summary:        "Hard spread constraints conflict, or one full domain blocks the rest.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		With 'DoNotSchedule', no domain may have more than 'maxSkew' pods above the emptiest one. If that domain is
		full, or a second constraint rules out its nodes, the pods stay Pending although other nodes have room.

		Hard constraints on both zones and nodes conflict as soon as the zones have different numbers of nodes.`,
	example: example{
		inventory: threeNodes + "\n  - {name: small, count: 1, zones: [d], allocatable: {cpu: 1, memory: 4Gi}}",
		documents: documents{app{spec: "replicas: 9", container: "resources: {requests: {cpu: 1}}", pod: `
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule #-
    whenUnsatisfiable: ScheduleAnyway #+
    labelSelector: {matchLabels: {app: web}}`}},
	},
	explains: explainers{analysis.Skewed: explainSkew},
	word:     wordPending,
}

func explainSkew(_ *pass, c pendingCause) draft {
	w := c.Workload
	noun := domainNoun(c.Spread.Key())
	label := fmt.Sprintf("enforces maxSkew: %d across %ss", c.Spread.MaxSkew(), noun)
	d := draft{
		at:        inSpread(w, c.Spread, "whenUnsatisfiable", label),
		proposals: proposeScheduleAnyway(w, c.Spread),
	}
	if other := c.Clashing; other != nil {
		d.related = []fieldRef{inSpread(w, other, "whenUnsatisfiable", "the second hard constraint")}
		d.message = fmt.Sprintf("its spread constraints on %ss and on %ss conflict: "+
			"every node that one allows, the other rules out",
			noun, domainNoun(other.Key()))
		d.remedy = "set one of the two to ScheduleAnyway, usually the one on nodes" + withoutMinDomains(c.Spread, other)
		d.proposals = append(proposeScheduleAnyway(w, other), d.proposals...)
		return d
	}
	emptiest := "the emptiest " + noun
	if c.Domain != "" {
		emptiest = noun + " " + c.Domain
	}
	d.message = fmt.Sprintf("its spread constraint allows each %s at most %s more than %s, where no more can run",
		noun, text.Count(c.Spread.MaxSkew(), "pod"), emptiest)
	d.remedy = "use whenUnsatisfiable: ScheduleAnyway" + withoutMinDomains(c.Spread) +
		", raise maxSkew, or add capacity to " + emptiest
	return d
}

// proposeScheduleAnyway turns a hard constraint into a preference, if the manifest itself has that constraint.
func proposeScheduleAnyway(w *cluster.Workload, spread *podspec.Spread) []finding.Proposal {
	if spread.OfProfile || w.Fields.Implies(spread.Field()) {
		return nil
	}
	constraint := w.InPod(spread.Field()...)
	edits := []finding.Edit{set(w.Object, constraint.Key("whenUnsatisfiable"), "ScheduleAnyway")}
	// The API server allows minDomains only with DoNotSchedule.
	if spread.Declared.MinDomains != nil {
		edits = append(edits, remove(w.Object, constraint.Key("minDomains")))
	}
	tradeoff := fmt.Sprintf("the pods may end up unevenly spread across %ss", domainNoun(spread.Key()))
	return propose("set whenUnsatisfiable: ScheduleAnyway", tradeoff, edits...)
}

// withoutMinDomains completes the advice to soften a constraint, since only a hard one may have minDomains.
func withoutMinDomains(spreads ...*podspec.Spread) string {
	if slices.ContainsFunc(spreads, func(s *podspec.Spread) bool { return s.Declared.MinDomains != nil }) {
		return " (without minDomains)"
	}
	return ""
}
