package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var noMatchingNode = rule{
	id:             "no-matching-node",
	summary:        "The node selector or required node affinity matches no node.",
	severities:     anySeverity,
	needsInventory: true,
	explanation: `
		'nodeSelector' and required node affinity must both hold, and labels match letter for letter. The finding names the
		demand that no node meets, and the values that the nodes do have.

		A DaemonSet for a pool that this cluster lacks simply has no pods, so that is a note.`,
	example: example{inventory: threeNodes, documents: documents(app{pod: `
nodeSelector: {topology.kubernetes.io/zone: zone-a} #-
nodeSelector: {topology.kubernetes.io/zone: a} #+`})},
	word: wordPending,
}

func (p *pass) explainSelection(w *cluster.Workload) draft {
	why := draft{
		at:      selectionOf(w, "matches no node"),
		message: "no node meets all of its node selector and required node affinity",
		remedy:  "correct the selection, or add such a node to the inventory",
	}
	if name := w.Pod.Spec.NodeName; name != "" {
		why.message = fmt.Sprintf("it names node %s, which is not there or has no pod slot left", name)
		return why
	}
	if profile := w.Pod.Profile; profile != nil && profile.AddedAffinity != nil {
		why.message += ", and the affinity that the scheduler's profile adds"
	}
	terms := cluster.NodeTerms(w.Pod.Spec)
	nodes := slices.Concat(p.Nodes, p.TemplateNodes())
	for i, demand := range terms[0] {
		if _, bySelector := w.Template.Spec.NodeSelector[demand.Key]; len(terms) > 1 && !bySelector ||
			slices.ContainsFunc(
				nodes,
				func(n *cluster.Node) bool { return cluster.Satisfies(terms[0][i:i+1], n.Labels) },
			) {
			continue
		}
		current := cluster.DeprecatedKeys[demand.Key]
		var rename finding.Edit
		if i < len(w.Pod.Spec.NodeSelector) {
			why.at.field = why.at.field.Key(demand.Key)
			rename = finding.Edit{
				Object:    w.Ref,
				Operation: finding.Move,
				Field:     why.at.field,
				To:        w.InPod("nodeSelector", current),
			}
		} else {
			why.at = inPod(
				w,
				source.Field{
					"affinity",
					"nodeAffinity",
					cluster.RequiredKey,
					"nodeSelectorTerms",
					"0",
					"matchExpressions",
				}.Index(
					i-len(w.Pod.Spec.NodeSelector),
				),
				why.at.label,
			)
			rename = set(w.Object, why.at.field.Key("key"), current)
		}
		if current != "" {
			why.remedy, why.proposals = "that label is deprecated; use "+current, propose("use "+current, "", rename)
		}
		why.message = fmt.Sprintf("no node has %s; %s", demandText(demand), labelHint(nodes, demand.Key))
		break
	}
	return why
}

func demandText(demand corev1.NodeSelectorRequirement) string {
	if demand.Operator == corev1.NodeSelectorOpIn {
		return demand.Key + "=" + strings.Join(demand.Values, " or ")
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", demand.Key, demand.Operator, strings.Join(demand.Values, ", ")))
}

// labelHint says which values of a label the nodes have, or which like key.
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
		return "the label has only the " + text.Plural(
			len(values),
			"value ",
			"values ",
		) + text.List(
			slices.Sorted(maps.Keys(values)),
		)
	}
	if meant, near := text.Closest(key, slices.Sorted(maps.Keys(keys))); near {
		return "they have the label " + meant
	}
	return "none has that label at all"
}
