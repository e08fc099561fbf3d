package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// This file writes YAML values on one line, in flow style.

// flowMapping collects the "key: value" entries of a mapping.
type flowMapping []string

// add leaves out an empty value.
func (f *flowMapping) add(key, value string) {
	if value != "" {
		*f = append(*f, key+": "+value)
	}
}

// addFlag leaves out a flag that is not set.
func (f *flowMapping) addFlag(key string, isSet bool) {
	if isSet {
		f.add(key, "true")
	}
}

func (f flowMapping) String() string { return "{" + strings.Join(f, ", ") + "}" }

func flowSequence(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

// inlineMap writes a map in the order of its keys, or gives "" for an empty one.
func inlineMap(entries map[string]string, writeValue func(string) string) string {
	if len(entries) == 0 {
		return ""
	}
	var all flowMapping
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		all.add(scalar(key), writeValue(entries[key]))
	}
	return all.String()
}

func inlineStrings(entries map[string]string) string { return inlineMap(entries, scalar) }

// inlineQuantities needs no quotes, since a quantity may be a number as well as a string.
func inlineQuantities(entries map[string]string) string {
	return inlineMap(entries, func(amount string) string { return amount })
}

// inline writes any node without comments and anchors, so that a dump gives
// the same bytes as YAML and as JSON. It gives "" for null.
func inline(node *yaml.Node) string {
	switch source.TypeOf(node) {
	case source.Null:
		return ""
	case source.String:
		return scalar(node.Value)
	case source.Mapping:
		var entries flowMapping
		for key, value := range source.Pairs(node) {
			entries.add(scalar(key.Value), inline(value))
		}
		slices.SortFunc(entries, namesFirst)
		return entries.String()
	case source.Sequence:
		var items []string
		for _, item := range node.Content {
			items = append(items, cmp.Or(inline(item), "null"))
		}
		return flowSequence(items)
	}
	return node.Value
}

// namesFirst orders the entries of a mapping so that a line starts with what it is about.
func namesFirst(a, b string) int {
	leading := []string{"metadata: ", "name: ", "namespace: "}
	rank := func(entry string) int {
		for i, key := range leading {
			if strings.HasPrefix(entry, key) {
				return i
			}
		}
		return len(leading)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b))
}

// scalar writes a string, in quotes unless YAML reads it as that string in any context.
func scalar(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./"
	hasSafeCharacters := strings.Trim(text, safe) == "" && text != "-"
	if hasSafeCharacters && source.TypeOf(&yaml.Node{Kind: yaml.ScalarNode, Value: text}) == source.String {
		return text
	}
	return strconv.Quote(text)
}
