package selectors

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// Scope picks pods by namespace and labels.
type Scope struct {
	Selector   labels.Selector
	Namespaces []string
	// NamespaceSelector adds to Namespaces. It may be nil.
	NamespaceSelector labels.Selector

	// Precompute sets these.
	identity       string
	requiredLabels []Label
}

// Precompute stores the results of Identity and Anchors, for a scope that many units ask about.
func (s *Scope) Precompute() {
	s.requiredLabels = s.RequiredLabels()
	s.identity = s.Identity()
}

func (s *Scope) isPrecomputed() bool { return s.identity != "" }

// Identity is equal for scopes that are written alike.
func (s *Scope) Identity() string {
	if s.isPrecomputed() {
		return s.identity
	}
	const separator = "\x00"
	identity := strings.Join(s.Namespaces, ",") + separator
	for _, selector := range [...]labels.Selector{s.Selector, s.NamespaceSelector} {
		if selector != nil {
			// The selectors of nothing and of everything both print as "", and Empty tells them apart.
			identity += strconv.FormatBool(selector.Empty()) + selector.String()
		}
		identity += separator
	}
	return identity
}

// RequiredLabels lists labels that every pod in the scope must carry.
func (s *Scope) RequiredLabels() []Label {
	if s.isPrecomputed() {
		return s.requiredLabels
	}
	return RequiredLabels(s.OnlyNamespace(), s.Selector)
}

// OnlyNamespace is the scope's namespace if it has exactly one, else "".
func (s *Scope) OnlyNamespace() string {
	if len(s.Namespaces) == 1 && s.NamespaceSelector == nil {
		return s.Namespaces[0]
	}
	return ""
}
