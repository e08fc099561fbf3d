package helm

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/source"
)

// The functions here work on values as Helm decodes them: maps, lists and scalars.

func mergeMaps(into, from map[string]any) {
	for key, value := range from {
		oldMap, oldIsMap := into[key].(map[string]any)
		newMap, newIsMap := value.(map[string]any)
		if oldIsMap && newIsMap {
			mergeMaps(oldMap, newMap)
		} else {
			into[key] = value
		}
	}
}

// cloneMap makes a deep copy, which is never nil.
func cloneMap(values map[string]any) map[string]any {
	copied := make(map[string]any, len(values))
	for key, value := range values {
		copied[key] = cloneValue(value)
	}
	return copied
}

func cloneValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return cloneMap(value)
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = cloneValue(item)
		}
		return copied
	}
	return value
}

// valueAt finds the value under a path of keys and indexes.
func valueAt(value any, key source.Field) (_ any, found bool) {
	for _, step := range key {
		value, found = childValue(value, step)
		if !found {
			return nil, false
		}
	}
	return value, true
}

func childValue(parent any, step string) (any, bool) {
	switch parent := parent.(type) {
	case map[string]any:
		value, found := parent[step]
		return value, found
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(parent) {
			return parent[i], true
		}
	}
	return nil, false
}

// setValue replaces the value under a key that valueAt finds.
func setValue(values map[string]any, key source.Field, value any) {
	last := len(key) - 1
	parent, _ := valueAt(values, key[:last])
	switch parent := parent.(type) {
	case map[string]any:
		parent[key[last]] = value
	case []any:
		i, _ := strconv.Atoi(key[last])
		parent[i] = value
	}
}

// eachValue visits everything below value in a fixed order, parents first.
func eachValue(value any, key source.Field, visit func(source.Field, any)) {
	descend := func(key source.Field, child any) {
		visit(key, child)
		eachValue(child, key, visit)
	}
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			descend(key.Key(name), value[name])
		}
	case []any:
		for i, item := range value {
			descend(key.Index(i), item)
		}
	}
}

// scalarText writes a scalar as a template does, but large numbers in full.
func scalarText(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
