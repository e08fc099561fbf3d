package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/text"
)

var noMatchingNode = rule{
	id:             "no-matching-node",
	summary:        "The node selector or required node affinity matches no node.",
	severities:     anySeverity,
	needsInventory: true,
	explanation: `
		A node must match both 'nodeSelector' and the required node affinity, and labels must match exactly. The
		finding names the requirement that no node meets, and the values that the nodes do have.

		A DaemonSet for a pool that this cluster does not have simply creates no pods, so that is a note.`,
	example: example{inventory: threeNodes, documents: documents{app{pod: `
nodeSelector: {topology.kubernetes.io/zone: zone-a} #-
nodeSelector: {topology.kubernetes.io/zone: a} #+`}}},
	explains: explainers{analysis.NoNodeMatches: explainNoMatchingNode},
	word:     wordPending,
}

func explainNoMatchingNode(p *pass, c pendingCause) draft {
	w := c.Workload
	d := draft{
		at:     nodeSelectionOf(w, "matches no node"),
		remedy: "correct the selector, or add a matching node to the inventory",
	}
	if name := w.Pod.Spec.NodeName; name != "" {
		d.message = fmt.Sprintf("its nodeName points to node %s, which does not exist or is at its pod limit", name)
		return d
	}
	nodes := p.nodesAndTemplates()
	i, requirement := unmetRequirement(w, nodes)
	if i < 0 {
		d.message = "no node matches both its nodeSelector and its required node affinity"
		if profile := w.Pod.Profile; profile != nil && profile.AddedAffinity != nil {
			d.message += ", together with the scheduler profile's addedAffinity"
		}
		return d
	}
	d.message = fmt.Sprintf("no node matches %s; %s", requirementText(requirement), labelHint(nodes, requirement.Key))

	successor := selectors.DeprecatedKeys[requirement.Key]
	var rename finding.Edit
	// The entries of the nodeSelector come first among the requirements.
	if inSelector := len(w.Pod.Spec.NodeSelector); i < inSelector {
		d.at.field = d.at.field.Key(requirement.Key)
		rename = move(w.Object, d.at.field, w.InPod("nodeSelector", successor))
	} else {
		expressions := requiredNodeAffinityField.Key("nodeSelectorTerms").Index(0).Key("matchExpressions")
		d.at = inPod(w, expressions.Index(i-inSelector), d.at.label)
		rename = set(w.Object, d.at.field.Key("key"), successor)
	}
	renamed := requirement
	renamed.Key = successor
	meetsRenamed := func(n *cluster.Node) bool {
		return selectors.Satisfies([]corev1.NodeSelectorRequirement{renamed}, n.Labels)
	}
	switch {
	case successor == "":
	case !slices.ContainsFunc(nodes, meetsRenamed):
		d.remedy = "that label is deprecated; use " + successor + ", with a value that a node has"
	default:
		d.remedy = "that label is deprecated; use " + successor
		d.proposals = propose("use "+successor, "", rename)
	}
	return d
}

// unmetRequirement finds a requirement that by itself rules out every node, and its index in the first of the pod's
// node terms. The index is -1 if there is none.
func unmetRequirement(w *cluster.Workload, nodes []*cluster.Node) (int, corev1.NodeSelectorRequirement) {
	terms := podspec.NodeTerms(w.Pod.Spec)
	for i, requirement := range terms[0] {
		// Terms are alternatives, but the nodeSelector is part of each.
		_, isInSelector := w.Template.Spec.NodeSelector[requirement.Key]
		isInEveryTerm := isInSelector || len(terms) == 1
		meets := func(n *cluster.Node) bool { return selectors.Satisfies(terms[0][i:i+1], n.Labels) }
		if isInEveryTerm && !slices.ContainsFunc(nodes, meets) {
			return i, requirement
		}
	}
	return -1, corev1.NodeSelectorRequirement{}
}

func requirementText(r corev1.NodeSelectorRequirement) string {
	if r.Operator == corev1.NodeSelectorOpIn {
		return r.Key + "=" + strings.Join(r.Values, " or ")
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Key, r.Operator, strings.Join(r.Values, ", ")))
}

// labelHint says which values of a label the nodes have, or else which similar key.
func labelHint(nodes []*cluster.Node, key string) string {
	values := map[string]bool{}
	keys := map[string]bool{}
	for _, node := range nodes {
		for other, value := range node.Labels {
			keys[other] = true
			if other == key {
				values[value] = true
			}
		}
	}
	if len(values) > 0 {
		list := text.List(slices.Sorted(maps.Keys(values)))
		return text.Plural(len(values), "the only value of that label is ", "the only values of that label are ") + list
	}
	if similar, found := text.Closest(key, slices.Sorted(maps.Keys(keys))); found {
		return "a similar label is " + similar
	}
	return "no node has that label at all"
}
