package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var podTooLarge = rule{
	id:             "pod-too-large",
	summary:        "A pod requests more than any eligible node has.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		A pod's effective request is the sum of its containers and sidecars, or its largest init container if that is
		more, plus the RuntimeClass overhead. A missing request defaults to the limit, or to a LimitRange's default.

		This is compared with the node's allocatable resources minus its DaemonSet pods. Actual usage does not matter.
		It is a warning if the pod would fit after preempting a DaemonSet's pod.`,
	example: example{
		inventory: threeNodes,
		documents: documents{app{container: "resources: {requests: {cpu: 500m}}", pod: `
initContainers:
  - name: migrate
    image: shop/migrate:1.0
    resources: {requests: {cpu: 6}} #-
    resources: {requests: {cpu: 2}} #+`}},
	},
	explains: explainers{analysis.TooLarge: explainTooLarge},
	word:     wordPending,
}

func explainTooLarge(_ *pass, c pendingCause) draft {
	w := c.Workload
	request := c.requestClause()
	node := "the largest eligible node"
	if w.Controller == cluster.DaemonSet {
		node = "node " + c.Node.Name
	}
	d := draft{
		at:     requestOf(w, c.Resource),
		remedy: fmt.Sprintf("request at most %s, or use larger nodes", amountText(c.Resource, c.Free)),
	}
	d.message = fmt.Sprintf("%s%s, and %s has only %s",
		request, requestBreakdown(w, c.Resource), node, quantityText(c.Resource, c.Free))
	switch {
	case c.DaemonSetRequests > 0:
		d.message += fmt.Sprintf(" left after %s for DaemonSets", quantityText(c.Resource, c.DaemonSetRequests))
		if c.Free == 0 {
			d.remedy = "lower the DaemonSets' requests, or use larger nodes"
		}
	case c.Free == 0:
		d.message = fmt.Sprintf("%s, and no eligible node has any", request)
		d.remedy = fmt.Sprintf("select and tolerate nodes that have %s, or add it to the nodes' allocatable",
			c.Resource)
	}
	if isOperatorDefault(w, d.at.field) {
		d.at.label += ", which is the operator's default"
	}
	cores := w.Pod.Requests.CPU / 1000
	isWholeCores := w.Pod.Requests.CPU%1000 == 0
	if c.Resource == corev1.ResourceCPU && isWholeCores && looksLikeMillicores(cores) {
		d.remedy = fmt.Sprintf("did you mean %dm? A number without m means whole cores", cores)
	}
	return d
}

// isOperatorDefault reports whether a field of a custom resource's pods is written nowhere.
func isOperatorDefault(w *cluster.Workload, field source.Field) bool {
	object, field := cluster.WrittenIn(w.Object, field)
	return w.Set != nil && object.Ref.Kind != "Secret" && source.Get(object.Node(), field...) == nil
}
