package manifest

import (
	"fmt"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// wrongType records that the current node cannot be decoded into the wanted type.
func (d *decoder) wrongType(node *yaml.Node, want reflect.Type) {
	// In a dump it is always a fault: one that was edited by hand must not lose a node's taints unseen.
	if !d.strict && !d.options.Live {
		d.markUnknown(d.affectsScheduling())
		return
	}
	if len(d.object.Faults) >= maxFaults {
		return
	}
	field := slices.Clone(d.path)
	got := describeWithType(node, want)
	expected, remedy := expectation(node, want)
	if node.Kind == yaml.ScalarNode && mayBeSecret(field, node) {
		got = scalarTypeNames[source.TypeOf(node)]
		if want.Kind() == reflect.String {
			remedy = "put the value in quotes"
		}
	}
	message := fmt.Sprintf("%s is %s, but must be %s", field, got, expected)
	d.addFault(FieldError{Field: field, Message: message, Remedy: remedy})
}

var scalarTypeNames = map[source.Type]string{
	source.Bool:   "a boolean",
	source.Number: "a number",
	source.String: "a string",
}

func mayBeSecret(field source.Field, value *yaml.Node) bool {
	return source.IsSecretField(field) || source.LooksSecret(value.Value)
}

// describeWithType also names a value's type where that may surprise, as with the boolean "no".
func describeWithType(node *yaml.Node, want reflect.Type) string {
	got := source.TypeOf(node)
	switch {
	case got == source.Bool:
		return "the boolean " + source.Describe(node)
	case got == source.Number && want.Kind() == reflect.String:
		return "the number " + source.Describe(node)
	}
	return source.Describe(node)
}

// expectation says what a node of the wrong type must be, and how to get there.
func expectation(node *yaml.Node, want reflect.Type) (expected, remedy string) {
	switch want {
	case quantityType:
		return "a quantity", QuantityRemedy(node.Value)
	case intOrStringType:
		return "a whole number or a string", `write a number such as 1, or a string such as "25%"`
	case timeType:
		return "a time such as 2006-01-02T15:04:05Z", "remove the field; the API server sets it"
	}
	switch want.Kind() {
	case reflect.String:
		if node.Kind == yaml.ScalarNode {
			return "a string", "put it in quotes: " + source.Quote(node.Value)
		}
		return "a string", "write a single value"
	case reflect.Bool:
		if isQuoted(node, source.Bool) {
			return "true or false", "remove the quotes"
		}
		return "true or false", "write true or false"
	case reflect.Slice:
		if node.Kind == yaml.MappingNode && len(node.Content) == 0 {
			return "a list", "write [] for an empty list"
		}
		return "a list", `start each item with "- "`
	case reflect.Map, reflect.Struct:
		return "a mapping", mappingRemedy(node, want)
	default:
		if isQuoted(node, source.Number) {
			return "a whole number", "remove the quotes"
		}
		if source.TypeOf(node) == source.Number {
			return fmt.Sprintf("a whole number that fits in %d bits", want.Bits()), "write a whole number in that range"
		}
		return "a whole number", "write a whole number"
	}
}

// isQuoted reports whether a node is a string that would have the given type without its quotes.
func isQuoted(node *yaml.Node, meant source.Type) bool {
	unquoted := &yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
	return source.TypeOf(node) == source.String && source.TypeOf(unquoted) == meant
}

func mappingRemedy(node *yaml.Node, want reflect.Type) string {
	isList := node.Kind == yaml.SequenceNode
	if isList && len(node.Content) == 0 {
		return "write {} for an empty mapping"
	}
	if want.Kind() == reflect.Struct {
		if names := fieldNames(want); len(names) == 1 {
			return "put it under the key " + names[0]
		}
	}
	if isList {
		return `write "key: value" lines without the "- "`
	}
	return `write "key: value" lines below it`
}
