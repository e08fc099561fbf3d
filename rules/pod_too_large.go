package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/cluster"
	"github.com/schedlint/schedlint/internal/survey"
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
	example: example{inventory: threeNodes, documents: documents(app{container: "resources: {requests: {cpu: 500m}}", pod: `
initContainers:
  - name: migrate
    image: shop/migrate:1.0
    resources: {requests: {cpu: 6}} #-
    resources: {requests: {cpu: 2}} #+`})},
	check: func(p *pass) {
		for _, s := range p.stranded(survey.TooLarge) {
			p.claim(s.w.Object, size)
			p.strandAsDiagnosed(s)
		}
	},
}

func explainSize(w *cluster.Workload, d *survey.Diagnosis) cause {
	need := w.Pod.Requests.Get(d.Resource)
	node := "the largest node that it may use"
	if w.Controller == cluster.DaemonSet {
		node = "node " + d.Node.Name
	}
	why := cause{at: requestOf(w, d.Resource), remedy: fmt.Sprintf("request at most %s, or give it larger nodes", amountOf(d.Resource, d.Free)),
		because: fmt.Sprintf("each needs %s%s, and %s has %s", amountOf(d.Resource, need), breakdown(w, d.Resource), node, cluster.Format(d.Resource, d.Free))}
	switch {
	case d.Daemons > 0:
		why.because += fmt.Sprintf(" beside the %s of its DaemonSets", cluster.Format(d.Resource, d.Daemons))
	case d.Free == 0:
		why.because = fmt.Sprintf("each needs %s, and no node that it may use has any", amountOf(d.Resource, need))
		why.remedy = fmt.Sprintf("select and tolerate the nodes that have %s, or list it in their allocatable resources", d.Resource)
	}
	if d.Resource == corev1.ResourceCPU && need%1000 == 0 && suspiciousCores(need/1000) {
		why.remedy = fmt.Sprintf("did you mean %dm? A number without m is whole cores", need/1000)
	}
	return why
}

// breakdown shows how a request comes about, unless one container states it.
func breakdown(w *cluster.Workload, name corev1.ResourceName) string {
	spec := w.Pod.Spec
	var running, before []string
	var sum, sidecars, peak int64
	var init []string
	part := func(container cluster.Container, amount int64) string {
		declared := w.Template.Spec.Containers
		if container.Init {
			declared = w.Template.Spec.InitContainers
		}
		text := cluster.Format(name, amount) + " for " + container.Title()
		if _, stated := declared[container.Index].Resources.Requests[name]; !stated {
			if _, limited := declared[container.Index].Resources.Limits[name]; limited {
				return text + " from its limit"
			}
			return text + " from a LimitRange"
		}
		return text
	}
	for container := range cluster.Containers(spec) {
		switch amount := cluster.ValueOf(name, container.Resources.Requests[name]); {
		case amount == 0:
		case !container.Init || container.Sidecar():
			sum, running = sum+amount, append(running, part(container, amount))
			if container.Init {
				sidecars, before = sidecars+amount, append(before, part(container, amount))
			}
		case amount+sidecars > peak:
			peak, init = amount+sidecars, append(slices.Clone(before), part(container, amount))
		}
	}
	if peak > sum {
		running = init
	}
	if spec.Resources != nil && !spec.Resources.Requests.Name(name, resource.DecimalSI).IsZero() {
		running = []string{cluster.Format(name, cluster.ValueOf(name, spec.Resources.Requests[name])) + " for the pod"}
	}
	if overhead := cluster.ValueOf(name, spec.Overhead[name]); overhead > 0 {
		running = append(running, cluster.Format(name, overhead)+" RuntimeClass overhead")
	}
	if len(running) == 0 || len(running) == 1 && peak <= sum && !strings.Contains(running[0], " from ") {
		return ""
	}
	return " (" + strings.Join(running, " + ") + ")"
}
