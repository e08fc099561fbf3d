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
	return matchMerged(step, built, field)
}

// matchMerged follows a field through a step and the built object side by side,
// since merging reorders lists.
func matchMerged(step, built *yaml.Node, field source.Field) (source.Field, *yaml.Node) {
	var inStep source.Field
	for _, name := range field {
		_, builtChild := tree.Child(built, name)
		if built.Kind == yaml.SequenceNode {
			position, _ := strconv.Atoi(name)
			name = strconv.Itoa(findItem(source.Elements(step), builtChild, position, len(built.Content)))
		}
		_, step = tree.Child(step, name)
		if step == nil {
			return nil, nil
		}
		inStep = append(inStep, name)
		built = builtChild
	}
	return inStep, step
}

// mergeKeys are those by which a strategic merge patch tells the items of a pod's lists apart.
var mergeKeys = []string{"containerPort", "mountPath", "name", "topologyKey"}

// findItem finds a built item among a step's items, or gives -1. The
// built item is at a position in a list of the given length.
func findItem(items []*yaml.Node, built *yaml.Node, position, length int) int {
	if position < len(items) && sameValue(items[position], built) {
		return position
	}
	if i := slices.IndexFunc(items, func(item *yaml.Node) bool { return sameValue(item, built) }); i >= 0 {
		return i
	}
	for _, key := range mergeKeys {
		if wanted := source.GetString(built, key); wanted != "" {
			return slices.IndexFunc(items, func(item *yaml.Node) bool { return source.GetString(item, key) == wanted })
		}
	}
	// A list without merge keys is replaced whole, or edited in place.
	if len(items) == length {
		return position
	}
	return -1
}

// matchOperations finds the last operation of a JSON patch that writes the field or an ancestor.
func matchOperations(operations, built *yaml.Node, field source.Field) (source.Field, *yaml.Node) {
	for i, operation := range slices.Backward(source.Elements(operations)) {
		value := source.Get(operation, "value")
		pointer := tree.Pointer(source.GetString(operation, "path"))
		writes := value != nil && source.GetString(operation, "op") != "test"
		if !writes || len(pointer) > len(field) {
			continue
		}
		ancestor := field[:len(pointer)]
		target := source.Get(built, ancestor...)
		if !pointsAt(pointer, ancestor, value, target) {
			continue
		}
		if inValue, found := matchMerged(value, target, field[len(pointer):]); found != nil {
			return source.Field{}.Index(i).Key("value").Key(inValue...), found
		}
	}
	return nil, nil
}

// pointsAt reports whether an operation's path is a field. A path that ends in "-"
// appends to a list, and so is the field if the target there is the appended value.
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
	entries := source.Elements(source.Get(kustomization, "labels"))
	for i, entry := range slices.Backward(entries) {
		if value := source.Get(entry, "pairs", label); value != nil && labelsReach(entry, field) {
			return source.Field{"labels"}.Index(i).Key("pairs", label), value
		}
	}
	return nil, nil
}

// labelsReach reports whether an entry of a kustomization's labels applies to the label at field.
func labelsReach(entry *yaml.Node, field source.Field) bool {
	isOwnLabel := field[0] == "metadata"
	if isOwnLabel || source.GetString(entry, "includeSelectors") == "true" {
		return true
	}
	isTemplateLabel := field[len(field)-2] == "labels"
	return isTemplateLabel && source.GetString(entry, "includeTemplates") == "true"
}

// sameValue reports whether what was written became what was built.
func sameValue(written, built *yaml.Node) bool {
	if written == nil || built == nil {
		return false
	}
	if written.Kind != built.Kind || len(written.Content) != len(built.Content) {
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
	hasVariable := strings.Contains(written.Value, "${") // Flux may have put anything in its place.
	return written.Value == built.Value || hasVariable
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
	isName := len(field) > 0 && strings.HasSuffix(strings.ToLower(field[len(field)-1]), "name")
	return isName && written.Value != "" && strings.Contains(built.Value, written.Value)
}
