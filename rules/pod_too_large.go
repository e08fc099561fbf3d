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
	summary:        "A pod requests more than any node that it may use can give.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		What must fit is the effective request: containers and sidecars summed, or the largest init container if that is more,
		plus the overhead of the RuntimeClass. A limit stands in for a missing request, and so does a LimitRange's default.

		It is compared with the node's allocatable resources less its DaemonSets. Actual use plays no part. It is a warning
		when the pod would fit if a DaemonSet's pod were preempted.`,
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

func explainTooLarge(_ *pass, c *analysis.Cause) draft {
	w := c.Workload
	request := requestText(w, c.Resource)
	node := "the largest node that it may use"
	if w.Controller == cluster.DaemonSet {
		node = "node " + c.Node.Name
	}
	d := draft{
		at:     requestOf(w, c.Resource),
		remedy: fmt.Sprintf("request at most %s, or give it larger nodes", amountText(c.Resource, c.Free)),
	}
	d.message = fmt.Sprintf("each needs %s%s, and %s has %s",
		request, requestBreakdown(w, c.Resource), node, cluster.Format(c.Resource, c.Free))
	switch {
	case c.Daemons > 0:
		d.message += fmt.Sprintf(" beside the %s of its DaemonSets", cluster.Format(c.Resource, c.Daemons))
	case c.Free == 0:
		d.message = fmt.Sprintf("each needs %s, and no node that it may use has any", request)
		d.remedy = fmt.Sprintf("select and tolerate the nodes that have %s, or list it in their allocatable resources",
			c.Resource)
	}
	if isOperatorDefault(w, d.at.field) {
		d.at.label += ", by the operator's default"
	}
	cores := w.Pod.Requests.CPU / 1000
	isWholeCores := w.Pod.Requests.CPU%1000 == 0
	if c.Resource == corev1.ResourceCPU && isWholeCores && looksLikeMillicores(cores) {
		d.remedy = fmt.Sprintf("did you mean %dm? A number without m is whole cores", cores)
	}
	return d
}

// isOperatorDefault reports whether a field of a custom resource's pods is written nowhere.
func isOperatorDefault(w *cluster.Workload, field source.Field) bool {
	hasOwnTemplate := w.Set != nil && w.Set.Lender.Name == ""
	return hasOwnTemplate && source.Get(w.Node(), field...) == nil
}
