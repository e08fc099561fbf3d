package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var taintNotTolerated = rule{
	id:             "taint-not-tolerated",
	summary:        "Every node that the workload selects has a taint that it does not tolerate.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		Selecting a node does not lift its taint. A toleration must match the taint's key, its effect if it names one, and its
		value unless the operator is 'Exists'; the finding points out one that nearly does.

		A DaemonSet in this position gets no pods at all.`,
	example: example{inventory: withGPUNode, documents: documents(app{name: "trainer", pod: `
nodeSelector: {accelerator: t4}
tolerations:
  - {key: nvidia.com/gpu, value: "yes", effect: NoSchedule} #-
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule} #+`})},
	word: wordPending,
}

func explainTaint(w *cluster.Workload, taint corev1.Taint, node string) draft {
	why := draft{
		at: selectionOf(w, "selects only tainted nodes"),
		message: fmt.Sprintf(
			"every node that can take it has a taint that it does not tolerate, such as %s on %s",
			taint.ToString(),
			node,
		),
		remedy: fmt.Sprintf(
			"add the toleration {key: %s, operator: Exists, effect: %s}, or select other nodes",
			taint.Key,
			taint.Effect,
		),
	}
	for i, toleration := range w.Template.Spec.Tolerations {
		if field, has, wants := nearMiss(toleration, taint); field != "" {
			why.at = inPod(w, source.Field{"tolerations"}.Index(i).Key(field), "nearly matches")
			why.message += fmt.Sprintf("; its toleration has the %s %q, not %q", field, has, wants)
			why.remedy = fmt.Sprintf("set the toleration's %s to %q", field, wants)
			break
		}
	}
	return why
}

// nearMiss names the field in which a toleration fails a taint that it is
// evidently meant for.
func nearMiss(toleration corev1.Toleration, taint corev1.Taint) (field, has, wants string) {
	_, similar := text.Closest(toleration.Key, []string{taint.Key})
	switch {
	case toleration.Key != taint.Key && similar:
		return "key", toleration.Key, taint.Key
	case toleration.Key != taint.Key:
		return "", "", ""
	case toleration.Effect != "" && toleration.Effect != taint.Effect:
		return "effect", string(toleration.Effect), string(taint.Effect)
	}
	return "value", toleration.Value, taint.Value
}
