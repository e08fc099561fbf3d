package rules

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
)

// Reorder makes Check use a catalogue with the rules in another order, until restore is called.
func Reorder(ids []string) (restore func()) {
	reordered := slices.Clone(catalogueIndex.rules)
	slices.SortFunc(reordered, func(a, b *rule) int { return slices.Index(ids, a.id) - slices.Index(ids, b.id) })
	return useIndex(newIndex([]group{{rules: reordered}}))
}

// TurnOff keeps one rule from running until restore is called. Its faults stay its own.
func TurnOff(id string) (restore func()) {
	without := *catalogueIndex
	without.rules = lists.Filter(without.rules, func(r *rule) bool { return r.id != id })
	return useIndex(&without)
}

func useIndex(x *index) (restore func()) {
	original := catalogueIndex
	catalogueIndex = x
	return func() { catalogueIndex = original }
}
