package cluster

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// Scope picks pods by namespace and labels.
type Scope struct {
	Selector   labels.Selector
	Namespaces []string
	// NamespaceSelector adds to Namespaces; it may be nil.
	NamespaceSelector labels.Selector

	// These are set for a scope that many units ask about.
	identity string
	anchors  []Label
}

// Selects reports whether the scope holds the pod.
func (c *Cluster) Selects(scope *Scope, pod *Pod) bool {
	inNamespace := slices.Contains(scope.Namespaces, pod.Namespace) ||
		scope.NamespaceSelector != nil && scope.NamespaceSelector.Matches(c.namespaceLabels(pod.Namespace))
	return inNamespace && scope.Selector.Matches(pod.Labels)
}

func (s *Scope) remember() { s.identity, s.anchors = s.Identity(), s.Anchors() }

// Identity is equal for scopes that are written alike.
func (s *Scope) Identity() string {
	if s.identity != "" {
		return s.identity
	}
	identity := strings.Join(s.Namespaces, ",") + "\x00"
	for _, selector := range [...]labels.Selector{s.Selector, s.NamespaceSelector} {
		// The selectors of nothing and of everything both print as "".
		if selector != nil {
			identity += strconv.FormatBool(selector.Empty()) + selector.String()
		}
		identity += "\x00"
	}
	return identity
}

// Anchors lists labels that every pod in the scope must carry.
func (s *Scope) Anchors() []Label {
	if s.identity != "" {
		return s.anchors
	}
	return Anchors(s.OnlyNamespace(), s.Selector)
}

// OnlyNamespace is the scope's namespace if it has exactly one, else "".
func (s *Scope) OnlyNamespace() string {
	if len(s.Namespaces) == 1 && s.NamespaceSelector == nil {
		return s.Namespaces[0]
	}
	return ""
}
