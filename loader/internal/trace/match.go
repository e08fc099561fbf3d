package trace

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// match finds what a step says of a field that the built object has. It gives
// the path within the step and the value there, which is nil if it says nothing.
func match(kind kustomize.StepKind, step, built *yaml.Node, field source.Field) (source.Field, *yaml.Node) {
	switch kind {
	case kustomize.JSONPatch:
		return matchOperations(step, built, field)
	case kustomize.Replicas:
		if slices.Equal(field, source.Field{"spec", "replicas"}) {
			return source.Field{"count"}, source.Get(step, "count")
		}
		return nil, nil
	case kustomize.Settings:
		return matchSettings(step, field)
	}
	return descend(step, built, field)
}

// descend follows a field through a step and the built object side by side,
// since merging reorders lists.
func descend(step, built *yaml.Node, field source.Field) (source.Field, *yaml.Node) {
	var own source.Field
	for _, name := range field {
		_, next := tree.Child(built, name)
		if built.Kind == yaml.SequenceNode {
			name = strconv.Itoa(sameItem(source.Elements(step), next, name, len(built.Content)))
		}
		_, step = tree.Child(step, name)
		if step == nil {
			return nil, nil
		}
		own, built = append(own, name), next
	}
	return own, step
}

// sameItem finds a built list's item among a step's items, or gives -1.
func sameItem(items []*yaml.Node, built *yaml.Node, position string, length int) int {
	if i, _ := strconv.Atoi(position); i < len(items) && sameValue(items[i], built) {
		return i
	}
	if i := slices.IndexFunc(items, func(item *yaml.Node) bool { return sameValue(item, built) }); i >= 0 {
		return i
	}
	for _, key := range []string{"containerPort", "mountPath", "name", "topologyKey"} {
		if wanted := source.GetString(built, key); wanted != "" {
			return slices.IndexFunc(items, func(item *yaml.Node) bool { return source.GetString(item, key) == wanted })
		}
	}
	// A list without merge keys is replaced whole, or edited in place.
	if i, _ := strconv.Atoi(position); len(items) == length {
		return i
	}
	return -1
}

// matchOperations finds the last operation that writes the field or above it.
func matchOperations(operations, built *yaml.Node, field source.Field) (source.Field, *yaml.Node) {
	for i, operation := range slices.Backward(source.Elements(operations)) {
		value := source.Get(operation, "value")
		pointer := tree.Pointer(source.GetString(operation, "path"))
		if value == nil || source.GetString(operation, "op") == "test" || len(pointer) > len(field) {
			continue
		}
		target := source.Get(built, field[:len(pointer)]...)
		if !pointsAt(pointer, field[:len(pointer)], value, target) {
			continue
		}
		if own, found := descend(value, target, field[len(pointer):]); found != nil {
			return source.Field{}.Index(i).Key("value").Key(own...), found
		}
	}
	return nil, nil
}

// pointsAt lets "-" stand for the index at which the appended value is found.
func pointsAt(pointer, field source.Field, value, target *yaml.Node) bool {
	if last := len(pointer) - 1; last >= 0 && pointer[last] == "-" {
		return slices.Equal(pointer[:last], field[:last]) && sameValue(value, target)
	}
	return slices.Equal(pointer, field)
}

// matchSettings finds the namespace or label of a kustomization behind a field.
func matchSettings(kustomization *yaml.Node, field source.Field) (source.Field, *yaml.Node) {
	if slices.Equal(field, source.Field{"metadata", "namespace"}) {
		return source.Field{"namespace"}, source.Get(kustomization, "namespace")
	}
	if len(field) < 2 || !slices.Contains([]string{"labels", "matchLabels", "selector"}, field[len(field)-2]) {
		return nil, nil
	}
	label := field[len(field)-1]
	if value := source.Get(kustomization, "commonLabels", label); value != nil {
		return source.Field{"commonLabels", label}, value
	}
	for i, entry := range slices.Backward(source.Elements(source.Get(kustomization, "labels"))) {
		reaches := field[0] == "metadata" || source.GetString(entry, "includeSelectors") == "true" ||
			field[len(field)-2] == "labels" && source.GetString(entry, "includeTemplates") == "true"
		if value := source.Get(entry, "pairs", label); value != nil && reaches {
			return source.Field{"labels"}.Index(i).Key("pairs", label), value
		}
	}
	return nil, nil
}

// sameValue reports whether what was written became what was built.
func sameValue(written, built *yaml.Node) bool {
	if written == nil || built == nil || written.Kind != built.Kind || len(written.Content) != len(built.Content) {
		return false
	}
	switch {
	case written.Kind == yaml.SequenceNode:
		return slices.EqualFunc(written.Content, built.Content, sameValue)
	case written.Kind == yaml.MappingNode:
		for key, value := range source.Pairs(written) {
			if !sameValue(value, source.Get(built, key.Value)) {
				return false
			}
		}
		return true
	case source.TypeOf(written) == source.Number && source.TypeOf(built) == source.Number:
		return source.Float(written) == source.Float(built)
	case source.TypeOf(written) == source.Null:
		return source.TypeOf(built) == source.Null
	}
	return written.Value == built.Value || strings.Contains(written.Value, "${")
}

// survives reports whether any of what was written is still in what was built.
func survives(written, built *yaml.Node) bool {
	for key, value := range source.Pairs(written) {
		if survives(value, source.Get(built, key.Value)) {
			return true
		}
	}
	for _, item := range source.Elements(written) {
		if slices.ContainsFunc(source.Elements(built), func(other *yaml.Node) bool { return survives(item, other) }) {
			return true
		}
	}
	return sameValue(written, built)
}

// isRenamed reports whether a name, or a reference to one, only gained a prefix or suffix.
func isRenamed(field source.Field, written, built *yaml.Node) bool {
	return len(field) > 0 && strings.HasSuffix(strings.ToLower(field[len(field)-1]), "name") &&
		written.Value != "" && strings.Contains(built.Value, written.Value)
}
