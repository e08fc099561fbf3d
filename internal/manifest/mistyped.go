package manifest

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// maxFaults keeps one garbled object or file from flooding the report.
const maxFaults = 100

// wrongType records that the node in hand cannot be a want, and returns false.
func (d *decoder) wrongType(node *yaml.Node, want reflect.Type) bool {
	// A dump that was edited by hand must not lose a node's taints unseen.
	if !d.strict && !d.options.Live {
		d.blank(d.matters())
		return false
	}
	if len(d.object.Faults) >= maxFaults {
		return false
	}
	field := slices.Clone(d.path)
	got := source.Describe(node)
	expected, remedy := expectation(node, want)
	switch kind := source.TypeOf(node); {
	case node.Kind == yaml.ScalarNode && mayBeSecret(field, node):
		got = map[source.Type]string{source.Bool: "a boolean", source.Number: "a number", source.String: "a string"}[kind]
		if want.Kind() == reflect.String {
			remedy = "put the value in quotes"
		}
	case kind == source.Bool:
		got = "the boolean " + got
	case kind == source.Number && want.Kind() == reflect.String:
		got = "the number " + got
	}
	d.object.Faults = append(d.object.Faults, Fault{
		Field:   field,
		Message: fmt.Sprintf("%s is %s, but must be %s", field, got, expected),
		Remedy:  remedy,
	})
	return false
}

func mayBeSecret(field source.Field, value *yaml.Node) bool {
	return source.IsSecretField(field) || source.LooksSecret(value.Value)
}

func expectation(node *yaml.Node, want reflect.Type) (expected, remedy string) {
	kind := source.TypeOf(node)
	unquoted := source.TypeOf(&yaml.Node{Kind: yaml.ScalarNode, Value: node.Value})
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
		if kind == source.String && unquoted == source.Bool {
			return "true or false", "remove the quotes"
		}
		return "true or false", "write true or false"
	case reflect.Slice:
		if kind == source.Mapping && len(node.Content) == 0 {
			return "a list", "write [] for an empty list"
		}
		return "a list", `start each item with "- "`
	case reflect.Map, reflect.Struct:
		if kind == source.Sequence && len(node.Content) == 0 {
			return "a mapping", "write {} for an empty mapping"
		}
		return "a mapping", mappingRemedy(kind, want)
	default:
		if kind == source.String && unquoted == source.Number {
			return "a whole number", "remove the quotes"
		}
		if kind == source.Number {
			return fmt.Sprintf("a whole number that fits in %d bits", want.Bits()), "write a whole number in that range"
		}
		return "a whole number", "write a whole number"
	}
}

func mappingRemedy(got source.Type, want reflect.Type) string {
	if want.Kind() == reflect.Struct {
		if names := fieldNames(want); len(names) == 1 {
			return "put it under the key " + names[0]
		}
	}
	if got == source.Sequence {
		return `write "key: value" lines without the "- "`
	}
	return `write "key: value" lines below it`
}

// QuantityRemedy says how to correct text that is no quantity.
func QuantityRemedy(text string) string {
	compact := strings.ReplaceAll(text, " ", "")
	unit := strings.TrimLeft(compact, "0123456789.")
	number := compact[:len(compact)-len(unit)]
	if _, err := strconv.ParseFloat(number, 64); err == nil && unit != "" && len(compact) < 20 {
		binary := number + strings.ToUpper(unit[:1]) + "i"
		rest := strings.ToLower(unit[1:])
		if _, err := resource.ParseQuantity(
			binary,
		); err == nil && compact != number+"m" &&
			slices.Contains([]string{"", "b", "i", "ib"}, rest) {
			return "write " + binary
		}
	}
	return "write a number with an optional suffix, such as 500m, 2, 512Mi or 1G"
}
