package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// nodeSelection is a pod's node selector and node affinity.
type nodeSelection struct {
	required  nodeaffinity.RequiredNodeAffinity
	preferred *nodeaffinity.PreferredSchedulingTerms
	// named holds the only nodes to look at, when every term names some.
	named map[string]bool
	// byName is set if a node's name or hostname decides whether it is selected.
	byName bool
}

func newNodeSelection(spec *corev1.PodSpec) nodeSelection {
	selection := nodeSelection{required: nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity)}
	_, selection.byName = spec.NodeSelector[corev1.LabelHostname]
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return selection
	}
	if terms, err := nodeaffinity.NewPreferredSchedulingTerms(
		spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution,
	); err == nil {
		selection.preferred = terms
	}
	if required := cluster.RequiredNodeAffinity(spec); required != nil && len(required.NodeSelectorTerms) > 0 {
		selection.named, selection.byName = namedNodes(
			required.NodeSelectorTerms,
		), selection.byName ||
			goesByName(required)
	}
	return selection
}

func goesByName(selector *corev1.NodeSelector) bool {
	return selector != nil && slices.ContainsFunc(selector.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return len(term.MatchFields) > 0 ||
			slices.ContainsFunc(
				term.MatchExpressions,
				func(r corev1.NodeSelectorRequirement) bool { return r.Key == corev1.LabelHostname },
			)
	})
}

func addedSelection(profile *manifest.Profile) nodeSelection {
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
		var lists [][]string
		for _, field := range term.MatchFields {
			if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn {
				lists = append(lists, field.Values)
			}
		}
		if len(lists) == 0 {
			return nil
		}
		for _, name := range lists[0] {
			if !slices.ContainsFunc(lists, func(list []string) bool { return !slices.Contains(list, name) }) {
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

func (s *nodeSelection) names(node *cluster.Node) bool { return s.named == nil || s.named[node.Name] }

// conflicts reports whether the terms name nodes, but none that could match.
func (s *nodeSelection) conflicts() bool { return s.named != nil && len(s.named) == 0 }

func (s *nodeSelection) preference(node *cluster.Node) int32 {
	if s.preferred == nil {
		return 0
	}
	return int32(s.preferred.Score(node.Node))
}

func scoreNodeAffinity(c *cycle, feasible []candidate, plugin int) {
	scaleToHighest(feasible, plugin, c.view.preferred)
}
