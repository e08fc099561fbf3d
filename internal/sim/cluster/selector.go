package cluster

import (
	"maps"
	"slices"
	"sync"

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
		// Validation has seen the labels; checking them again is slow.
		return labels.SelectorFromValidatedSet(selector.MatchLabels)
	}
	compiled, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return compiled
}

// Label is one label in one namespace, as a key for indexes.
type Label struct{ Namespace, Key, Value string }

// Anchors lists labels that every pod matching the selector must carry.
func Anchors(namespace string, selector labels.Selector) []Label {
	requirements, _ := selector.Requirements()
	var anchors []Label
	for _, r := range requirements {
		if values := r.ValuesUnsorted(); len(values) == 1 &&
			(r.Operator() == selection.Equals || r.Operator() == selection.In) {
			anchors = append(anchors, Label{namespace, r.Key(), values[0]})
		}
	}
	return anchors
}

// selectorIndex finds the selectors that match a pod without trying them all. It is by namespace.
type selectorIndex[T any] map[string]*selectors[T]

// selectors are filed when first asked for, since a unit asks for few of a dump's namespaces.
type selectors[T any] struct {
	entries []selectorEntry[T]
	filed   sync.Once
	// byLabel files each entry under one of its anchors, or under the zero Label if it has none.
	byLabel map[Label][]int
}

type selectorEntry[T any] struct {
	declared *metav1.LabelSelector
	value    T
	compiled labels.Selector
}

// add must not follow matching.
func (x *selectorIndex[T]) add(namespace string, selector *metav1.LabelSelector, value T) {
	if *x == nil {
		*x = selectorIndex[T]{}
	}
	s := (*x)[namespace]
	if s == nil {
		s = &selectors[T]{}
		(*x)[namespace] = s
	}
	s.entries = append(s.entries, selectorEntry[T]{declared: selector, value: value})
}

func (s *selectors[T]) file() {
	s.byLabel = make(map[Label][]int, len(s.entries))
	for place := range s.entries {
		entry := &s.entries[place]
		entry.compiled = Compile(entry.declared)
		var rarest Label
		for i, anchor := range Anchors("", entry.compiled) {
			if i == 0 || len(s.byLabel[anchor]) < len(s.byLabel[rarest]) {
				rarest = anchor
			}
		}
		s.byLabel[rarest] = append(s.byLabel[rarest], place)
	}
}

// matching returns the values in the order in which they were added.
func (x selectorIndex[T]) matching(namespace string, podLabels labels.Set) []T {
	s := x[namespace]
	if s == nil {
		return nil
	}
	s.filed.Do(s.file)
	candidates := slices.Clone(s.byLabel[Label{}])
	for key, value := range podLabels {
		if key != "" {
			candidates = append(candidates, s.byLabel[Label{Key: key, Value: value}]...)
		}
	}
	slices.Sort(candidates)
	var values []T
	for _, i := range candidates {
		if s.entries[i].compiled.Matches(podLabels) {
			values = append(values, s.entries[i].value)
		}
	}
	return values
}

// SelectorKeys lists the label keys that a selector looks at, sorted.
func SelectorKeys(selector *metav1.LabelSelector) []string {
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

// withOwnLabels narrows a selector as the API server does with matchLabelKeys
// and mismatchLabelKeys.
func withOwnLabels(selector *metav1.LabelSelector, own labels.Set, match, mismatch []string) labels.Selector {
	compiled := Compile(selector)
	if selector == nil {
		return compiled
	}
	narrow := func(keys []string, operator selection.Operator) {
		for _, key := range keys {
			if value, ok := own[key]; ok {
				if requirement, err := labels.NewRequirement(key, operator, []string{value}); err == nil {
					compiled = compiled.Add(*requirement)
				}
			}
		}
	}
	narrow(match, selection.In)
	narrow(mismatch, selection.NotIn)
	return compiled
}
