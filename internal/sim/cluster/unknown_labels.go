package cluster

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

// MayHaveKey reports whether a map of the workload has a placeholder or a fault that may stand for one key's entry.
func (w *Workload) MayHaveKey(parent source.Field, key string) bool {
	isUnknownKey := func(field source.Field) bool {
		return len(field) > len(parent) && field.Within(parent) && strings.ContainsAny(field[len(parent)], "${")
	}
	return w.Undecided(parent.Key(key)) || slices.ContainsFunc(w.Unchecked, isUnknownKey)
}

// MayMatch reports whether a workload's pods match a selector, if each label that is not known is the wanted one.
func (w *Workload) MayMatch(selector labels.Selector) bool {
	requirements, canMatch := selector.Requirements()
	return canMatch && lists.All(requirements, func(r labels.Requirement) bool {
		return r.Matches(w.Pod.Labels) || w.isLabelUnknown(r.Key())
	})
}

// MayMatchLater reports whether a selector of the workload's own, which does not match its pods as they are
// known, may do so once an operator or a placeholder has completed the selector or the labels.
func (w *Workload) MayMatchLater(selector labels.Selector) bool {
	isInDoubt := w.Partial || len(w.Unchecked) > 0
	return isInDoubt && (w.Unchecked.Has("labelSelector") || w.MayMatch(selector))
}

func (w *Workload) isLabelUnknown(key string) bool {
	if w.Set == nil {
		return w.MayHaveKey(w.Fields.PodSpec.Parent().Key("metadata", "labels"), key)
	}
	// Each operator takes its pods' labels from a field of its own.
	isLabel := func(field source.Field) bool { return strings.Contains(strings.ToLower(field.String()), "labels") }
	mayGetMore := w.Partial || len(w.Template.Labels) == 0 || slices.ContainsFunc(w.Unchecked, isLabel)
	return mayGetMore && !w.Pod.Labels.Has(key)
}
