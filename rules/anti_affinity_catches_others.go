package rules

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

var antiAffinityCatchesOthers = rule{
	id:         "anti-affinity-catches-others",
	summary:    "Required anti-affinity that keeps a workload's pods apart also matches another workload's pods.",
	severities: warningOrNote,
	explanation: `
		Anti-affinity matches labels, not owners, and it applies in both directions. If a setup Job or another
		component has the labels in the term's selector, each of its pods rules out a node for the workload, and
		cannot be scheduled where the workload runs.

		If both workloads have a term against each other, that is assumed to be intended. With an inventory, this is
		only a note as long as all the pods are scheduled.`,
	example: example{
		inventory: threeNodes,
		documents: documents{app{kind: "StatefulSet", spec: "replicas: 3", pod: onePerNode}, plain(`
apiVersion: v1
kind: Pod
metadata:
  name: web-setup
  labels: {app: web} #-
  labels: {app: web-setup} #+
spec:
  containers: [{name: main, image: "shop/setup:1.0"}]`)},
	},
	explains: explainers{analysis.AntiAffinityTooBroad: explainCatchesOthers},
	word:     wordPending,
	check:    checkCatchesOthers,
}

const narrowTermRemedy = "add a label to the term's selector that only the workload's own pods have"

func explainCatchesOthers(_ *pass, c pendingCause) draft {
	caught := []*cluster.Workload{c.Workload}
	if c.TermOwner == c.Workload {
		caught = c.Others
	}
	at, related := blockingTermOf(c)
	return draft{
		at:      at,
		related: related,
		message: catchesText(c.TermOwner, caught) + ", so they cannot share a " + domainNoun(c.Term.Key()),
		remedy:  narrowTermRemedy,
	}
}

// checkCatchesOthers reports the terms that have left no pod Pending so far.
func checkCatchesOthers(p *pass) {
	alreadyReported := map[*cluster.Workload]bool{}
	for _, f := range p.faults {
		alreadyReported[f.Cause().TermOwner] = true
	}
	for _, w := range p.Accepted() {
		term, caught := caughtByMistake(p, w)
		if len(caught) == 0 || alreadyReported[w] {
			continue
		}
		d := draft{
			at:      termSelectorOf(w, term),
			related: namesOf(caught, "its pods match too"),
			message: catchesText(w, caught) + ", and each match rules out a " + domainNoun(term.Key()),
			remedy:  narrowTermRemedy,
		}
		if p.HasInventory {
			d.severity = finding.Note
		}
		p.report(d)
	}
}

func catchesText(owner *cluster.Workload, caught []*cluster.Workload) string {
	return fmt.Sprintf("the anti-affinity that keeps the pods of %s apart also matches %s",
		owner.Ref, podsOf(caught...))
}

// caughtByMistake finds a term that is meant for a workload's own pods, and the other workloads that it matches.
// One that has a term against this workload too is taken to be matched on purpose.
func caughtByMistake(p *pass, w *cluster.Workload) (*podspec.Term, []*cluster.Workload) {
	avoidsWorkload := func(t *podspec.Term) bool { return t.Anti && p.Selects(&t.Scope, w.Pod) }
	isCaught := func(other *cluster.Workload) bool {
		runsInNamespace := other.Replicas > 0 && other.Ref.Namespace == w.Ref.Namespace
		return runsInNamespace && !slices.ContainsFunc(other.Pod.Terms, avoidsWorkload)
	}
	for _, term := range p.AvoidsItself(w, withinRevision) {
		if !usesOnlyOwnLabels(w, term.Declared.LabelSelector) {
			continue
		}
		if caught := lists.Filter(p.Matching(&term.Scope), isCaught); len(caught) > 0 {
			return term, caught
		}
	}
	return nil, nil
}

// usesOnlyOwnLabels reports whether a selector asks for exact values, and only of labels that select the workload.
func usesOnlyOwnLabels(w *cluster.Workload, selector *metav1.LabelSelector) bool {
	keys := selectors.Keys(selector)
	exact := selectors.RequiredLabels("", selectors.Compile(selector))
	return len(keys) > 0 && len(exact) >= len(keys) && lists.All(keys, ownLabels(w).Has)
}
