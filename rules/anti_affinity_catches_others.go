package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var antiAffinityCatchesOthers = rule{
	id:         "anti-affinity-catches-others",
	summary:    "A required term that keeps a workload's pods apart also matches another workload's.",
	severities: warningOrNote,
	explanation: `
		Anti-affinity matches labels, not owners, and it binds both sides. When a setup Job or a sibling component carries the
		labels in the term's selector, each of its pods takes a node away from the workload, and cannot go where that runs.

		Workloads that have the term against each other are taken to mean it. With an inventory, it is only a note while all
		the pods find a node.`,
	example: example{
		inventory: threeNodes,
		documents: documents(app{kind: "StatefulSet", spec: "replicas: 3", pod: onePerNode}, plain(`
apiVersion: v1
kind: Pod
metadata:
  name: web-setup
  labels: {app: web} #-
  labels: {app: web-setup} #+
spec:
  containers: [{name: main, image: "shop/setup:1.0"}]`)),
	},
	word: wordPending,
	check: func(p *pass) {
		told := map[*cluster.Workload]bool{}
		for _, f := range p.faults {
			told[f.Cause().TermOwner] = true
		}
		for _, w := range p.Accepted() {
			if term, caught := p.caughtByMistake(w); len(caught) > 0 && !told[w] {
				d := draft{
					at: inPod(
						w,
						term.Field().Key("labelSelector"),
						"selects "+selectorText(term.Declared.LabelSelector),
					),
					related: allNamed(
						caught,
						"its pods match too",
					),
					remedy: "add a label to the term's selector that only the workload's own pods have",
					message: fmt.Sprintf(
						"the anti-affinity that keeps the pods of %s apart also matches those of %s, each of which takes a %s from it",
						w.Ref,
						refs(caught),
						domainNoun(term.Key()),
					),
				}
				if p.HasInventory {
					d.severity = finding.Note
				}
				p.report(d)
			}
		}
	},
}

// caughtByMistake finds a term that asks only for labels of the workload's own
// selector, and the other workloads that it matches without their doing the same.
func (p *pass) caughtByMistake(w *cluster.Workload) (*cluster.Term, []*cluster.Workload) {
	for _, term := range p.AvoidsItself(w, false) {
		keys := cluster.SelectorKeys(term.Declared.LabelSelector)
		if len(keys) == 0 || len(cluster.Anchors("", cluster.Compile(term.Declared.LabelSelector))) < len(keys) ||
			slices.ContainsFunc(keys, func(key string) bool { return !labels.Set(ownLabels(w)).Has(key) }) {
			continue
		}
		caught := slices.DeleteFunc(p.Matching(&term.Scope), func(other *cluster.Workload) bool {
			return other.Replicas == 0 || other.Ref.Namespace != w.Ref.Namespace ||
				slices.ContainsFunc(
					other.Pod.Terms,
					func(back *cluster.Term) bool { return back.Anti && p.Selects(&back.Scope, w.Pod) },
				)
		})
		if len(caught) > 0 {
			return term, caught
		}
	}
	return nil, nil
}
