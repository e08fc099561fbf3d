package cluster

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
		if values := r.ValuesUnsorted(); len(values) == 1 && (r.Operator() == selection.Equals || r.Operator() == selection.In) {
			anchors = append(anchors, Label{namespace, r.Key(), values[0]})
		}
	}
	return anchors
}

// selectorIndex finds the selectors that match a pod without trying them all.
type selectorIndex[T any] struct {
	entries []selectorEntry[T]
	// byLabel files each entry under one of its anchors, or under its
	// namespace alone if it has none.
	byLabel map[Label][]int
}

type selectorEntry[T any] struct {
	selector labels.Selector
	value    T
}

func (x *selectorIndex[T]) add(namespace string, selector *metav1.LabelSelector, value T) {
	if x.byLabel == nil {
		x.byLabel = map[Label][]int{}
	}
	compiled := Compile(selector)
	rarest := Label{Namespace: namespace}
	for i, anchor := range Anchors(namespace, compiled) {
		if i == 0 || len(x.byLabel[anchor]) < len(x.byLabel[rarest]) {
			rarest = anchor
		}
	}
	x.byLabel[rarest] = append(x.byLabel[rarest], len(x.entries))
	x.entries = append(x.entries, selectorEntry[T]{compiled, value})
}

// matching returns the values in the order in which they were added.
func (x *selectorIndex[T]) matching(namespace string, podLabels labels.Set) []T {
	candidates := slices.Clone(x.byLabel[Label{Namespace: namespace}])
	for key, value := range podLabels {
		if key != "" {
			candidates = append(candidates, x.byLabel[Label{namespace, key, value}]...)
		}
	}
	slices.Sort(candidates)
	var values []T
	for _, i := range candidates {
		if x.entries[i].selector.Matches(podLabels) {
			values = append(values, x.entries[i].value)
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
