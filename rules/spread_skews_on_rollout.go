package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

var spreadSkewsOnRollout = rule{
	id:         "spread-skews-on-rollout",
	summary:    "A hard spread constraint counts the old pods of a rollout.",
	severities: onlyNote,
	explanation: `
		During a Deployment's rollout, new pods are placed so that old and new pods together are evenly spread. Once
		the old ones are removed, the new ones can be more skewed than the constraint allows. Nothing rebalances them
		afterwards.

		'matchLabelKeys: [pod-template-hash]' spreads each revision separately.`,
	example: example{
		documents: documents{
			app{spec: "replicas: 3", pod: evenOverZones + "\n    matchLabelKeys: [pod-template-hash] #+"},
		},
	},
	check: checkSpreadRevisions,
}

func checkSpreadRevisions(p *pass) {
	for _, w := range p.Accepted() {
		rolls := w.Controller == cluster.Deployment && w.Strategy.Kind == cluster.Rolling
		if !rolls || w.MostReplicas() < 2 {
			continue
		}
		countsOldPods := func(s *podspec.Spread) bool {
			isPerRevision := slices.Contains(s.Declared.MatchLabelKeys, w.RevisionLabel())
			return s.Hard() && !isPerRevision && p.Selects(&s.Scope, w.Pod)
		}
		if spreads := lists.Filter(w.Pod.Spreads, countsOldPods); len(spreads) > 0 {
			p.report(skewedRolloutDraft(w, spreads))
		}
	}
}

func skewedRolloutDraft(w *cluster.Workload, spreads []*podspec.Spread) draft {
	key := w.RevisionLabel()
	var selectors []fieldRef
	var edits []finding.Edit
	for _, spread := range spreads {
		selectors = append(selectors, inSpread(w, spread, "labelSelector", "matches every revision"))
		edits = append(edits, appendTo(w.Object, w.InPod(spread.Field()...).Key("matchLabelKeys"), key))
	}
	message := fmt.Sprintf("the spread constraint of %s also counts old pods, "+
		"so a rollout can end with the new pods unevenly spread",
		w.Ref)
	return draft{
		scenario:  string(scenario.Rollout),
		at:        selectors[0],
		related:   selectors[1:],
		message:   message,
		remedy:    "add matchLabelKeys: [" + key + "]",
		proposals: propose("add "+key+" to matchLabelKeys", "", edits...),
	}
}
