package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var osNotSelected = rule{
	id:             "os-not-selected",
	summary:        "The cluster has untainted Windows nodes, and a pod selects no operating system.",
	severities:     onlyWarning,
	needsInventory: true,
	explanation: `
		The scheduler does not look at images, nor at 'spec.os'. A pod that lands on the wrong system never starts there, and
		is not moved.

		It is quiet if the pod's other selections leave it nodes of one system only.`,
	example: example{inventory: threeNodes + `
  - {name: windows, count: 1, allocatable: {cpu: 4, memory: 16Gi}, labels: {kubernetes.io/os: windows}}`,
		documents: documents(app{pod: "nodeSelector: {kubernetes.io/os: linux} #+"})},
	check: func(p *pass) {
		windows := func(n *cluster.Node) bool { return n.Labels[corev1.LabelOSStable] == "windows" }
		open := func(n *cluster.Node) bool {
			return windows(n) &&
				!slices.ContainsFunc(
					n.Spec.Taints,
					func(t corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule },
				)
		}
		// Karpenter makes a Windows node only for a pod that asks for one.
		stands := func(n *cluster.Node) bool { return open(n) && (!n.Added || !n.Pool.Elastic) }
		if !slices.ContainsFunc(slices.Concat(p.Nodes, p.TemplateNodes()), stands) {
			return
		}
		for _, w := range p.Accepted() {
			nodes := p.analysis.Eligible(w)
			i := slices.IndexFunc(nodes, stands)
			if i < 0 || w.Pod.Spec.NodeName != "" ||
				!slices.ContainsFunc(nodes, func(n *cluster.Node) bool { return !windows(n) }) ||
				slices.ContainsFunc(
					slices.Concat(cluster.NodeTerms(w.Pod.Spec)...),
					func(r corev1.NodeSelectorRequirement) bool { return strings.HasSuffix(r.Key, "kubernetes.io/os") },
				) {
				continue
			}
			system := "linux"
			tradeoff := "its images are taken to be for Linux"
			if stated := w.Pod.Spec.OS; stated != nil {
				system, tradeoff = string(stated.Name), ""
			}
			selector := corev1.LabelOSStable + ": " + system
			p.report(
				draft{
					at:     selectionOf(w, "selects no operating system"),
					remedy: "add the nodeSelector " + selector + ", or taint the Windows nodes",
					message: fmt.Sprintf(
						"the pods of %s may land on Linux nodes and on the Windows nodes of pool %s alike, and start on only one of them",
						w.Ref,
						nodes[i].Pool.Name,
					),
					proposals: propose(
						"select "+selector,
						tradeoff,
						set(w.Object, w.InPod("nodeSelector", corev1.LabelOSStable), scalar(system)),
					),
				},
			)
		}
	},
}
