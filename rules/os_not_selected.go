package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

var osNotSelected = rule{
	id:             "os-not-selected",
	summary:        "The cluster has untainted Windows nodes, and a pod selects no operating system.",
	severities:     onlyWarning,
	needsInventory: true,
	explanation: `
		The scheduler considers neither images nor 'spec.os'. A pod that is scheduled on the wrong operating system
		never starts there, and is not rescheduled.

		This is not reported if the pod's other constraints already limit it to nodes of one operating system.`,
	example: example{
		inventory: threeNodes + `
  - {name: windows, count: 1, allocatable: {cpu: 4, memory: 16Gi}, labels: {kubernetes.io/os: windows}}`,
		documents: documents{app{pod: "nodeSelector: {kubernetes.io/os: linux} #+"}},
	},
	check: checkOSSelection,
}

func checkOSSelection(p *pass) {
	if !slices.ContainsFunc(p.nodesAndTemplates(), isOpenWindowsNode) {
		return
	}
	for _, w := range p.Accepted() {
		if w.Pod.Spec.NodeName != "" || selectsOS(w) {
			continue
		}
		nodes := p.analysis.Eligible(w)
		i := slices.IndexFunc(nodes, isOpenWindowsNode)
		if i >= 0 && !lists.All(nodes, isWindowsNode) {
			p.report(osNotSelectedDraft(w, nodes[i].Pool))
		}
	}
}

func isWindowsNode(n *cluster.Node) bool { return n.Labels[corev1.LabelOSStable] == "windows" }

// isOpenWindowsNode reports whether any pod can land on a Windows node. Karpenter launches one only for a pod that
// asks for it.
func isOpenWindowsNode(n *cluster.Node) bool {
	isSoft := func(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectPreferNoSchedule }
	return isWindowsNode(n) && lists.All(n.Spec.Taints, isSoft) && !isKarpenterTemplate(n)
}

// selectsOS also accepts the deprecated beta label.
func selectsOS(w *cluster.Workload) bool {
	requirements := slices.Concat(podspec.NodeTerms(w.Pod.Spec)...)
	return slices.ContainsFunc(requirements, func(r corev1.NodeSelectorRequirement) bool {
		return strings.HasSuffix(r.Key, corev1.LabelOSStable)
	})
}

func osNotSelectedDraft(w *cluster.Workload, windowsPool *cluster.Pool) draft {
	system := "linux"
	tradeoff := "its images are assumed to be Linux images"
	if stated := w.Pod.Spec.OS; stated != nil {
		system = string(stated.Name)
		tradeoff = ""
	}
	selector := corev1.LabelOSStable + ": " + system
	edit := set(w.Object, w.InPod("nodeSelector", corev1.LabelOSStable), yamlString(system))
	message := fmt.Sprintf("%s can be scheduled on Linux nodes or on the Windows nodes of pool %s, "+
		"but can start on only one of the two",
		podsOf(w), windowsPool.Name)
	return draft{
		at:        nodeSelectionOf(w, "selects no operating system"),
		message:   message,
		remedy:    "add the nodeSelector " + selector + ", or taint the Windows nodes",
		proposals: propose("select "+selector, tradeoff, edit),
	}
}
