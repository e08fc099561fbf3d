package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/text"
)

var selectorMissesOwnPods = rule{
	id:         "selector-misses-own-pods",
	summary:    "A spread constraint or anti-affinity term selects no pod, not even the workload's own.",
	severities: onlyWarning,
	explanation: `
		The API server accepts a missing or mistaken 'labelSelector'. The constraint then counts no pods and has no
		effect, so all replicas can end up on one node. In a spread constraint, an empty selector counts no pods
		either.

		An anti-affinity term is exempt if it names other namespaces, or if another term does select the workload's
		pods, because it is then probably meant for something that is deployed elsewhere.`,
	example: example{documents: documents{app{spec: "replicas: 3", pod: `
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector: {matchLabels: {name: web}} #-
    labelSelector: {matchLabels: {app: web}} #+`}}},
	otherReasons: []analysis.Reason{analysis.SelectsNothing},
	word:         wordUselessSelector,
	check:        checkUnknownLabels,
}

func wordUselessSelector(_ *pass, f *analysis.Fault) draft {
	w := f.Workload
	c := f.Cause()
	d := draft{remedy: "give the pods a label, and select it"}
	tradeoff := ""
	if c.Spread != nil {
		d.at = inSpread(w, c.Spread, "labelSelector", "matches no pod")
		d.message = uselessSelectorText("spread constraint", w, c.Spread.Declared.LabelSelector)
	} else {
		d.at = inTerm(w, c.Term, "labelSelector", "matches no pod")
		d.message = uselessSelectorText("anti-affinity term", w, c.Term.Declared.LabelSelector)
		tradeoff = retargetTradeoff(w, c.Term.Declared.LabelSelector)
	}
	if own := ownLabels(w); len(own) > 0 {
		d.remedy = "select the workload's own pods: " + own.String()
		d.proposals = propose("select "+own.String(), tradeoff, set(w.Object, d.at.field, selectorYAML(own)))
	}
	return d
}

func uselessSelectorText(constraint string, w *cluster.Workload, selector *metav1.LabelSelector) string {
	mistake := "selects " + selectorText(selector) + ", which matches no pod"
	switch {
	case selector == nil:
		mistake = "has no labelSelector"
	case len(selectors.Keys(selector)) == 0:
		mistake = "has an empty labelSelector, which counts no pods"
	}
	return fmt.Sprintf("the %s of %s keeps no pods apart: it %s", constraint, w.Ref, mistake)
}

// retargetTradeoff is what is lost by pointing a term at the workload's own pods, since it may be meant for pods
// outside the unit. Nothing is lost if one of its values resembles the workload's name or labels.
func retargetTradeoff(w *cluster.Workload, selector *metav1.LabelSelector) string {
	if selector == nil {
		return ""
	}
	own := append(slices.Collect(maps.Values(w.Template.Labels)), w.Ref.Name)
	for _, label := range selectors.RequiredLabels("", selectors.Compile(selector)) {
		if _, isSimilar := text.Closest(label.Value, own); isSimilar {
			return ""
		}
	}
	return "the pods no longer avoid pods that match " + selectorText(selector)
}

// checkUnknownLabels names the workloads that the analysis passes over, although a selector matches no known pod.
func checkUnknownLabels(p *pass) {
	for _, w := range p.Accepted() {
		isInDoubt := func(scope *selectors.Scope) bool {
			return w.MayMatchLater(scope.Selector) && len(p.Matching(scope)) == 0
		}
		isEmptySpread := func(s *podspec.Spread) bool { return !s.OfProfile && isInDoubt(&s.Scope) }
		isEmptyTerm := func(t *podspec.Term) bool { return t.Anti && isInDoubt(&t.Scope) }
		if p.hasFault(w) {
			continue
		}
		if slices.ContainsFunc(w.Pod.Spreads, isEmptySpread) || slices.ContainsFunc(w.Pod.Terms, isEmptyTerm) {
			p.holdBack(w.Object, "a selector matches no known pod, but an operator or a placeholder may change that")
		}
	}
}
