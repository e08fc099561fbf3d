package rules

import (
	"fmt"
	"slices"
	"strings"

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
		documents: documents(app{container: "resources: {requests: {cpu: 500m}}", pod: `
initContainers:
  - name: migrate
    image: shop/migrate:1.0
    resources: {requests: {cpu: 6}} #-
    resources: {requests: {cpu: 2}} #+`}),
	},
	word: wordPending,
}

func explainSize(w *cluster.Workload, d *analysis.Cause) draft {
	need := w.Pod.Requests.Get(d.Resource)
	node := "the largest node that it may use"
	if w.Controller == cluster.DaemonSet {
		node = "node " + d.Node.Name
	}
	why := draft{
		at:     requestOf(w, d.Resource),
		remedy: fmt.Sprintf("request at most %s, or give it larger nodes", amountOf(d.Resource, d.Free)),
		message: fmt.Sprintf(
			"each needs %s%s, and %s has %s",
			amountOf(d.Resource, need),
			breakdown(w, d.Resource),
			node,
			cluster.Format(d.Resource, d.Free),
		),
	}
	switch {
	case d.Daemons > 0:
		why.message += fmt.Sprintf(" beside the %s of its DaemonSets", cluster.Format(d.Resource, d.Daemons))
	case d.Free == 0:
		why.message = fmt.Sprintf("each needs %s, and no node that it may use has any", amountOf(d.Resource, need))
		why.remedy = fmt.Sprintf(
			"select and tolerate the nodes that have %s, or list it in their allocatable resources",
			d.Resource,
		)
	}
	if w.Set != nil && source.Get(w.Node(), why.at.field...) == nil && w.Set.Lender.Name == "" {
		why.at.label += ", by the operator's default"
	}
	if d.Resource == corev1.ResourceCPU && need%1000 == 0 && suspiciousCores(need/1000) {
		why.remedy = fmt.Sprintf("did you mean %dm? A number without m is whole cores", need/1000)
	}
	return why
}

// part is one term of a pod's effective request.
type part struct {
	amount int64
	source string
	// plain is set for an app container that states its request.
	plain bool
}

func total(parts []part) (sum int64) {
	for _, p := range parts {
		sum += p.amount
	}
	return sum
}

// breakdown shows how a request comes about, unless one container states it.
func breakdown(w *cluster.Workload, name corev1.ResourceName) string {
	spec := w.Pod.Spec
	parts := containerParts(w, name)
	if spec.Resources != nil {
		if amount := cluster.ValueOf(name, spec.Resources.Requests[name]); amount > 0 {
			parts = []part{{amount, "for the pod", true}}
		}
	}
	if overhead := cluster.ValueOf(name, spec.Overhead[name]); overhead > 0 {
		parts = append(parts, part{amount: overhead, source: "RuntimeClass overhead"})
	}
	if len(parts) == 0 || len(parts) == 1 && parts[0].plain {
		return ""
	}
	var texts []string
	for _, p := range parts {
		texts = append(texts, cluster.Format(name, p.amount)+" "+p.source)
	}
	return " (" + strings.Join(texts, " + ") + ")"
}

// containerParts lists the containers that run when the pod needs most: all
// that keep running, or one init container and the sidecars before it.
func containerParts(w *cluster.Workload, name corev1.ResourceName) []part {
	var running, sidecars, starting []part
	for container := range cluster.Containers(w.Pod.Spec) {
		switch p := partOf(w, container, name); {
		case p.amount == 0:
		case container.Sidecar():
			running = append(running, p)
			sidecars = append(sidecars, p)
		case !container.Init:
			running = append(running, p)
		case p.amount+total(sidecars) > total(starting):
			starting = append(slices.Clone(sidecars), p)
		}
	}
	if total(starting) > total(running) {
		return starting
	}
	return running
}

func partOf(w *cluster.Workload, container cluster.Container, name corev1.ResourceName) part {
	spec := &w.Template.Spec
	if w.KnownByPods() {
		// Its pods were admitted long ago, and need not all be alike.
		spec = w.Pod.Spec
	}
	declared := spec.Containers
	if container.Init {
		declared = spec.InitContainers
	}
	if container.Injected() {
		return part{
			amount: cluster.ValueOf(name, container.Resources.Requests[name]),
			source: "for " + container.Title(),
		}
	}
	_, stated := declared[container.Index].Resources.Requests[name]
	_, limited := declared[container.Index].Resources.Limits[name]
	p := part{
		cluster.ValueOf(name, container.Resources.Requests[name]),
		"for " + container.Title(),
		stated && !container.Init,
	}
	if !stated && limited {
		p.source += " from its limit"
	} else if !stated {
		p.source += " from a LimitRange"
	}
	return p
}
