package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

var spreadSkewsOnRollout = rule{
	id:         "spread-skews-on-rollout",
	summary:    "A hard spread constraint counts the old pods of a rollout.",
	severities: onlyNote,
	explanation: `
		While a Deployment rolls, new pods are placed to even out old and new together. Then the old ones go, and the new ones
		can be left in fewer domains than the constraint allows. Nothing moves them afterwards.

		'matchLabelKeys: [pod-template-hash]' spreads each revision by itself.`,
	example: example{
		documents: documents(
			app{spec: "replicas: 3", pod: evenOverZones + "\n    matchLabelKeys: [pod-template-hash] #+"},
		),
	},
	check: func(p *pass) {
		for _, w := range p.Accepted() {
			if w.Controller != cluster.Deployment || w.Strategy.Kind != cluster.Rolling || w.MostReplicas() < 2 {
				continue
			}
			key := w.RevisionLabel()
			var edits []finding.Edit
			var spots []fieldRef
			for _, spread := range w.Pod.Spreads {
				if spread.Hard() && !slices.Contains(spread.Declared.MatchLabelKeys, key) &&
					p.Selects(&spread.Scope, w.Pod) {
					spots = append(spots, inSpread(w, spread, "labelSelector", "matches every revision"))
					edits = append(edits, appendTo(w.Object, w.InPod(spread.Field()...).Key("matchLabelKeys"), key))
				}
			}
			if len(spots) > 0 {
				p.report(draft{
					at:       spots[0],
					related:  spots[1:],
					scenario: string(scenario.Rollout),
					message: fmt.Sprintf(
						"the spread constraint of %s counts outgoing pods too, so a rollout can end with the new ones skewed",
						w.Ref,
					),
					remedy: fmt.Sprintf(
						"add matchLabelKeys: [%s]",
						key,
					),
					proposals: propose(fmt.Sprintf("add %s to matchLabelKeys", key), "", edits...),
				})
			}
		}
	},
}
