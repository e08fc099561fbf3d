package rules

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var selectorMissesOwnPods = rule{
	id:         "selector-misses-own-pods",
	summary:    "A spread constraint or anti-affinity term selects no pod, not even the workload's own.",
	severities: onlyWarning,
	explanation: `
		The API server accepts a missing or mistaken 'labelSelector'. The constraint then counts nothing and keeps nothing
		apart, and all replicas can land on one node. In a spread constraint, an empty selector counts nothing too.

		An anti-affinity term is spared if it names other namespaces, or if another term does select the workload's pods,
		since it is then evidently aimed at something that is deployed elsewhere.`,
	example: example{documents: documents(app{spec: "replicas: 3", pod: `
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector: {matchLabels: {name: web}} #-
    labelSelector: {matchLabels: {app: web}} #+`})},
	word: func(_ *pass, f *analysis.Fault) draft {
		w, c := f.Workload, f.Cause()
		if c.Spread != nil {
			return wordMiss(w, "spread constraint", c.Spread.Field(), c.Spread.Declared.LabelSelector, "")
		}
		selector := c.Term.Declared.LabelSelector
		return wordMiss(w, "anti-affinity term", c.Term.Field(), selector, otherTarget(w, selector))
	},
}

// otherTarget is the trade-off of rewriting a term that may be aimed at pods
// outside the unit. One that has a value of the pod's own labels is not.
func otherTarget(w *cluster.Workload, selector *metav1.LabelSelector) string {
	if selector == nil {
		return ""
	}
	own := append(slices.Collect(maps.Values(w.Template.Labels)), w.Ref.Name)
	for _, anchor := range cluster.Anchors("", cluster.Compile(selector)) {
		if _, near := text.Closest(anchor.Value, own); near {
			return ""
		}
	}
	return "the pods no longer avoid any that match " + selectorText(selector)
}

func wordMiss(
	w *cluster.Workload,
	what string,
	field source.Field,
	selector *metav1.LabelSelector,
	tradeoff string,
) draft {
	own := labels.Set(ownLabels(w))
	fault := "selects " + selectorText(selector) + ", which no pod has"
	if selector == nil {
		fault = "has no labelSelector"
	} else if len(cluster.SelectorKeys(selector)) == 0 {
		fault = "has an empty labelSelector, which counts no pod"
	}
	d := draft{
		at:      inPod(w, field.Key("labelSelector"), "matches no pod"),
		remedy:  "give the pods a label, and select it",
		message: fmt.Sprintf("the %s of %s keeps nothing apart: it %s", what, w.Ref, fault),
	}
	if len(own) > 0 {
		d.remedy = "select the workload's own pods: " + own.String()
		d.proposals = propose("select "+own.String(), tradeoff, set(w.Object, d.at.field, matchLabels(own)))
	}
	return d
}
