package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/text"
)

var taintNotTolerated = rule{
	id:             "taint-not-tolerated",
	summary:        "Every node that the workload selects has a taint that it does not tolerate.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		Selecting a node does not tolerate its taints. A toleration must match the taint's key, its effect if the
		toleration has one, and its value unless the operator is 'Exists'. The finding points out a toleration that
		almost matches.

		A DaemonSet with this problem creates no pods at all.`,
	example: example{inventory: withGPUNode, documents: documents{app{name: "trainer", pod: `
nodeSelector: {accelerator: t4}
tolerations:
  - {key: nvidia.com/gpu, value: "yes", effect: NoSchedule} #-
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule} #+`}}},
	explains: explainers{analysis.Tainted: explainTaint},
	word:     wordPending,
}

func explainTaint(_ *pass, c pendingCause) draft {
	w := c.Workload
	d := draft{at: nodeSelectionOf(w, "selects only tainted nodes")}
	d.message = fmt.Sprintf("every node that it selects has a taint that it does not tolerate, such as %s on %s",
		c.Taint.ToString(), c.Node.Name)
	missing := missingTolerations(w, c)
	d.remedy = fmt.Sprintf("add the %s %s, or select other nodes",
		text.Plural(len(missing), "toleration", "tolerations"), text.List(missing))
	for i, toleration := range w.Template.Spec.Tolerations {
		if field, actual, wanted := tolerationMismatch(toleration, c.Taint); field != "" {
			d.at = tolerationOf(w, i, "almost matches")
			d.at.field = d.at.field.Key(field)
			d.message += fmt.Sprintf("; its toleration has the %s %q, not %q", field, actual, wanted)
			if len(missing) == 1 && isOnlyMismatch(toleration, field, c) {
				d.remedy = fmt.Sprintf("set the toleration's %s to %q", field, wanted)
			}
			break
		}
	}
	return d
}

// missingTolerations writes one for each taint that keeps the pods off the node of the cause.
func missingTolerations(w *cluster.Workload, c pendingCause) (missing []string) {
	for _, taint := range slices.Concat([]corev1.Taint{c.Taint}, c.Node.Spec.Taints) {
		isHard := taint.Effect != corev1.TaintEffectPreferNoSchedule
		if isHard && !podspec.Tolerates(w.Pod.Spec.Tolerations, &taint) {
			missing = append(missing, fmt.Sprintf("{key: %s, operator: Exists, effect: %s}", taint.Key, taint.Effect))
		}
	}
	return lists.Union(missing)
}

// isOnlyMismatch reports whether correcting one field makes a toleration match the taint, and loses nothing.
func isOnlyMismatch(toleration corev1.Toleration, field string, c pendingCause) bool {
	if toleratedHardTaint(c.Node, toleration) != nil {
		return false // The pods need it as it is, for another taint.
	}

	switch field {
	case "key":
		toleration.Key = c.Taint.Key
	case "effect":
		toleration.Effect = c.Taint.Effect
	default:
		toleration.Value = c.Taint.Value
	}
	isValid := toleration.TolerationSeconds == nil || toleration.Effect == corev1.TaintEffectNoExecute
	return isValid && podspec.Tolerates([]corev1.Toleration{toleration}, &c.Taint)
}

// tolerationMismatch names the field in which a toleration differs from a taint that it is evidently meant for.
// The field is empty for a toleration of some other taint.
func tolerationMismatch(toleration corev1.Toleration, taint corev1.Taint) (field, actual, wanted string) {
	if toleration.Key != taint.Key {
		if _, isSimilar := text.Closest(toleration.Key, []string{taint.Key}); isSimilar {
			return "key", toleration.Key, taint.Key
		}
		return "", "", ""
	}
	if toleration.Effect != "" && toleration.Effect != taint.Effect {
		return "effect", string(toleration.Effect), string(taint.Effect)
	}
	return "value", toleration.Value, taint.Value
}
