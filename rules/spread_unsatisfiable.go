package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

var spreadUnsatisfiable = rule{
	id:             "spread-unsatisfiable",
	summary:        "Hard spread constraints block each other, or one full domain blocks the rest.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		With 'DoNotSchedule' no domain may get more than 'maxSkew' ahead of the emptiest. If that one is full, or its nodes are
		ruled out by a second constraint, the pods stay Pending although other nodes have room.

		Hard constraints on both zones and nodes clash as soon as the zones have different numbers of nodes.`,
	example: example{
		inventory: threeNodes + "\n  - {name: small, count: 1, zones: [d], allocatable: {cpu: 1, memory: 4Gi}}",
		documents: documents(app{spec: "replicas: 9", container: "resources: {requests: {cpu: 1}}", pod: `
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule #-
    whenUnsatisfiable: ScheduleAnyway #+
    labelSelector: {matchLabels: {app: web}}`}),
	},
	word: wordPending,
}

func explainSkew(w *cluster.Workload, d *analysis.Cause) draft {
	spread := d.Spread
	noun := domainNoun(d.Spread.Key())
	emptiest := "the emptiest " + noun
	if d.Domain != "" {
		emptiest = noun + " " + d.Domain
	}
	why := draft{
		at: inSpread(
			w,
			spread,
			"whenUnsatisfiable",
			fmt.Sprintf("no %s may be more than %d ahead", noun, spread.MaxSkew()),
		),
		message: fmt.Sprintf(
			"its spread constraint lets no %s get more than %s ahead of %s, which can take no more",
			noun,
			text.Count(spread.MaxSkew(), "pod"),
			emptiest,
		),
		remedy:    "use whenUnsatisfiable: ScheduleAnyway, raise maxSkew, or add room in " + emptiest,
		proposals: soften(w, spread),
	}
	if other := d.Clashing; other != nil {
		why.message = fmt.Sprintf(
			"its constraints on %ss and on %ss block each other: each node that one allows, the other refuses",
			noun,
			domainNoun(other.Key()),
		)
		why.remedy = "make one of the two ScheduleAnyway, usually that on nodes"
		why.related = []fieldRef{inSpread(w, other, "whenUnsatisfiable", "the second hard constraint")}
		why.proposals = append(soften(w, other), why.proposals...)
	}
	return why
}
