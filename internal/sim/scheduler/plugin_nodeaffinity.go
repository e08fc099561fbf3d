package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

const notSelectedClause = "does not match its nodeSelector or node affinity"

var nodeAffinity = plugin{
	name: "NodeAffinity",
	reasons: []reasonInfo{
		{reason: NotNamed, clause: notSelectedClause, unresolvable: true,
			event: "node(s) didn't satisfy plugin(s) [NodeAffinity]"},
		{reason: NotEnforced, clause: notSelectedClause, unresolvable: true,
			event: "node(s) didn't match scheduler-enforced node affinity"},
		{reason: NotSelected, clause: notSelectedClause, unresolvable: true,
			event: "node(s) didn't match Pod's node affinity/selector"},
	},
	weight:    2,
	dependsOn: onNode,
	newHooks: func(*Scheduler) hooks {
		return hooks{nodeFilter: filterNodeAffinity, rejection: rejectConflictingNames, nodeScore: scoreNodeAffinity}
	},
}

func filterNodeAffinity(v *View, node *cluster.Node, _ State) (reasons Reason) {
	if v.selection.names != nil && !v.selection.names[node.Name] {
		reasons |= NotNamed
	}
	if !v.enforced.selects(node) {
		reasons |= NotEnforced
	}
	if !v.selects(node) {
		reasons |= NotSelected
	}
	return reasons
}

// selects gives a pod the benefit of a label that is not known. A node of Fargate is for its own pod alone.
func (v *View) selects(node *cluster.Node) bool {
	if node.Fargate() && !v.pod.IsOnFargate() {
		return false
	}
	if v.selection.selects(node) {
		return true
	}
	return node.HasOpenLabels() && !v.pod.Daemon && node.MatchesByOpenLabel(podspec.NodeTerms(v.pod.Spec)) != ""
}
func rejectConflictingNames(c *cycle) string {
	if names := c.view.selection.names; c.pod.PinnedNode == nil && names != nil && len(names) == 0 {
		return "pod affinity terms conflict"
	}
	return ""
}

func scoreNodeAffinity(v *View, node *cluster.Node) int32 {
	return v.selection.preference(node) + v.enforced.preference(node)
}

// nodeSelection is a node selector and node affinity. The zero value selects every node.
type nodeSelection struct {
	required  nodeaffinity.RequiredNodeAffinity
	preferred *nodeaffinity.PreferredSchedulingTerms
	// names holds the only nodes to look at. It is nil unless every term names some.
	names map[string]bool
}

func newNodeSelection(spec *corev1.PodSpec) nodeSelection {
	selection := nodeSelection{required: nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity)}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return selection
	}
	preferred := spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	if terms, err := nodeaffinity.NewPreferredSchedulingTerms(preferred); err == nil {
		selection.preferred = terms
	}
	if required := podspec.RequiredNodeAffinity(spec); required != nil && len(required.NodeSelectorTerms) > 0 {
		selection.names = namedNodes(required.NodeSelectorTerms)
	}
	return selection
}

func enforcedSelection(profile *manifest.Profile) nodeSelection {
	if profile == nil {
		return nodeSelection{}
	}
	return newNodeSelection(&corev1.PodSpec{Affinity: &corev1.Affinity{NodeAffinity: profile.AddedAffinity}})
}

// namedNodes intersects names within a term and unites them across terms. It
// returns nil if a term names no node, and so admits any.
func namedNodes(terms []corev1.NodeSelectorTerm) map[string]bool {
	named := map[string]bool{}
	for _, term := range terms {
		byName := lists.Filter(term.MatchFields, func(field corev1.NodeSelectorRequirement) bool {
			return field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn
		})
		if len(byName) == 0 {
			return nil
		}
		for _, name := range byName[0].Values {
			hasName := func(field corev1.NodeSelectorRequirement) bool { return slices.Contains(field.Values, name) }
			if lists.All(byName, hasName) {
				named[name] = true
			}
		}
	}
	return named
}

func (s *nodeSelection) selects(node *cluster.Node) bool {
	// A term that does not parse matches nothing, which is all that the error says.
	matches, _ := s.required.Match(node.Node)
	return matches
}

func (s *nodeSelection) preference(node *cluster.Node) int32 {
	if s.preferred == nil {
		return 0
	}
	return int32(s.preferred.Score(node.Node))
}
