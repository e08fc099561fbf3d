// Package lists has the few operations on slices that the standard library lacks.
package lists

import "slices"

// Filter returns the items to keep in a new slice, which is nil if there are none.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Without returns a new slice that lacks every occurrence of an item.
func Without[T comparable](items []T, unwanted T) []T {
	return Filter(items, func(item T) bool { return item != unwanted })
}

// All reports whether each item passes a test. It is true of no items.
func All[T any](items []T, passes func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !passes(item) })
}

// Union returns each item once, in the order in which they first occur.
func Union[T comparable](lists ...[]T) []T {
	seen := map[T]bool{}
	return Filter(slices.Concat(lists...), func(item T) bool {
		isFirst := !seen[item]
		seen[item] = true
		return isFirst
	})
}
