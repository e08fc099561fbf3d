// Package selectors matches labels.
//
// selectors.go compiles label selectors, scope.go adds namespaces to them, and index.go finds those
// that match a pod. nodes.go is about the requirements of node selectors, and the well-known node labels.
package selectors

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// Compile turns a label selector into a matcher. A nil or invalid selector
// matches nothing, and an empty one everything.
func Compile(selector *metav1.LabelSelector) labels.Selector {
	if selector == nil {
		return labels.Nothing()
	}
	if len(selector.MatchExpressions) == 0 {
		// Validation has seen the labels, and checking them again is slow.
		return labels.SelectorFromValidatedSet(selector.MatchLabels)
	}
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return compiled
}

// CompileWithKeys narrows a selector by a pod's own labels, as the API server does with
// matchLabelKeys and mismatchLabelKeys.
func CompileWithKeys(selector *metav1.LabelSelector, own labels.Set, match, mismatch []string) labels.Selector {
	compiled := Compile(selector)
	if selector == nil {
		return compiled
	}
	narrow := func(keys []string, operator selection.Operator) {
		for _, key := range keys {
			value, ok := own[key]
			if !ok {
				continue
			}
			if requirement, err := labels.NewRequirement(key, operator, []string{value}); err == nil {
				compiled = compiled.Add(*requirement)
			}
		}
	}
	narrow(match, selection.In)
	narrow(mismatch, selection.NotIn)
	return compiled
}

// Keys lists the label keys that a selector looks at, sorted.
func Keys(selector *metav1.LabelSelector) []string {
	if selector == nil {
		return nil
	}
	keys := slices.Collect(maps.Keys(selector.MatchLabels))
	for _, expression := range selector.MatchExpressions {
		keys = append(keys, expression.Key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// IsEmpty reports whether a selector, which must not be nil, has no requirements.
func IsEmpty(selector *metav1.LabelSelector) bool {
	return len(selector.MatchLabels) == 0 && len(selector.MatchExpressions) == 0
}

// Label is one label in one namespace, as a key for indexes.
type Label struct{ Namespace, Key, Value string }

// RequiredLabels lists labels that every pod matching the selector must carry.
func RequiredLabels(namespace string, selector labels.Selector) []Label {
	requirements, _ := selector.Requirements()
	var required []Label
	for _, r := range requirements {
		values := r.ValuesUnsorted()
		listsValues := r.Operator() == selection.Equals || r.Operator() == selection.In
		if listsValues && len(values) == 1 {
			required = append(required, Label{Namespace: namespace, Key: r.Key(), Value: values[0]})
		}
	}
	return required
}

// WantedLabels are those of which a selector requires one value.
func WantedLabels(selector labels.Selector) labels.Set {
	wanted := labels.Set{}
	for _, label := range RequiredLabels("", selector) {
		wanted[label.Key] = label.Value
	}
	return wanted
}
