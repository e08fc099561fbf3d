package recipe

import (
	"slices"

	"github.com/schedlint/schedlint/internal/source"
)

// mergeKeys names, for each list that a strategic merge patch merges, the key that identifies an item.
var mergeKeys = map[string]string{
	"containers":                "name",
	"initContainers":            "name",
	"volumes":                   "name",
	"ports":                     "containerPort",
	"topologySpreadConstraints": "topologyKey",
}

// Merge lays a patch over a value. Mappings are merged by key, and anything else is replaced,
// but for the lists of mergeKeys.
func Merge(base, patch *Value) *Value { return overlay(base, patch, "", false) }

// overlay is given the key that holds both values.
func overlay(base, patch *Value, key string, joinsLists bool) *Value {
	var merged *Value
	switch {
	case patch.IsAbsent() && base.IsImplied && !patch.IsImplied && base.IsAbsent():
		return patch
	case patch.IsAbsent():
		merged = base.clone()
	case base.IsAbsent() && patch.isCollection():
		merged = patch.clone()
	case base.Type == source.Mapping && patch.Type == source.Mapping:
		merged = base.clone()
		for i, item := range patch.Items() {
			step := patch.Step(i)
			merged.set(step, overlay(base.child(step), item, step, joinsLists))
		}
	case base.Type == source.String && patch.isCollection():
		return base // It is a placeholder or a mistake, which the patch must not hide.
	case base.Type != source.Sequence || patch.Type != source.Sequence:
		return patch
	case joinsLists:
		merged = NewList(nil, slices.Concat(base.Items(), patch.Items())...)
	case mergeKeys[key] != "":
		merged = NewList(nil, mergeItems(base.Items(), patch.Items(), mergeKeys[key])...)
	default:
		return patch
	}
	if merged.isCollection() {
		merged.takeField(base, patch)
	}
	return merged
}

// takeField places a collection where the user would add to it: in the patch if that is theirs, else in the base.
func (v *Value) takeField(base, patch *Value) {
	from := patch
	isOnlyInBase := patch.IsAbsent() && !base.IsImplied
	if isOnlyInBase || patch.IsImplied && (!base.IsImplied || patch.IsAbsent()) {
		from = base
	}
	v.Field = from.Field
	v.IsImplied = from.IsImplied
}

func mergeItems(base, patches []*Value, idKey string) []*Value {
	merged := slices.Clone(base)
	for _, patch := range patches {
		id := patch.child(idKey).text()
		i := slices.IndexFunc(base, func(item *Value) bool { return item.child(idKey).text() == id })
		// Two spread constraints may have one topology key.
		if isPatched := i >= 0 && merged[i] != base[i]; i < 0 || id == "" || isPatched {
			merged = append(merged, patch)
		} else {
			merged[i] = Merge(base[i], patch)
		}
	}
	return merged
}
