package source

import (
	"math"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Type is what a value becomes in the JSON that kubectl sends.
type Type int

// The types of JSON.
const (
	Null Type = iota
	Bool
	Number
	String
	Mapping
	Sequence
)

// TypeOf reads a node by the rules of YAML 1.1, as kubectl and Helm do: yes,
// no, on and off are booleans. A nil node is Null.
func TypeOf(node *yaml.Node) Type {
	switch {
	case node == nil:
		return Null
	case node.Kind == yaml.MappingNode:
		return Mapping
	case node.Kind == yaml.SequenceNode:
		return Sequence
	case isStringByStyle(node):
		return String
	}
	switch node.Value {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return Bool
	}
	if IsTrue(node) {
		return Bool
	}
	if _, isNumber := parseNumber(node.Value); isNumber {
		return Number
	}
	return String
}

// isStringByStyle reports whether quotes, a block or a tag make a scalar a string, whatever its text.
func isStringByStyle(scalar *yaml.Node) bool {
	if scalar.Style&yaml.TaggedStyle == 0 {
		return scalar.Style != 0
	}
	switch scalar.Tag {
	case yaml.NodeTagInt, yaml.NodeTagFloat, yaml.NodeTagBool, yaml.NodeTagNull:
		return false
	}
	return true
}

// IsTrue gives the value of a Bool.
func IsTrue(node *yaml.Node) bool {
	switch node.Value {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return true
	}
	return false
}

// Float gives the value of a Number.
func Float(node *yaml.Node) float64 {
	value, _ := parseNumber(node.Value)
	return value
}

// Int gives the value of a Number that is whole, such as 5, 0644, 5.0 or 1e3.
func Int(node *yaml.Node) (int64, bool) {
	if TypeOf(node) != Number {
		return 0, false
	}
	digits := strings.ReplaceAll(node.Value, "_", "")
	if value, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return value, true
	}
	value := Float(node)
	if value != math.Trunc(value) || math.Abs(value) >= math.MaxInt64 {
		return 0, false
	}
	return int64(value), true
}

// parseNumber reads a decimal number, or a whole one with a prefix such as 0x.
func parseNumber(text string) (float64, bool) {
	// Most text is refused before strconv sees it, since each of its errors allocates.
	if text == "" || strings.IndexByte("0123456789+-.", text[0]) < 0 {
		return 0, false
	}
	text = strings.ReplaceAll(text, "_", "")
	isDecimal := strings.Trim(text, "0123456789+-.eE") == ""
	mayHavePrefix := strings.HasPrefix(strings.TrimLeft(text, "+-"), "0")
	if !isDecimal && !mayHavePrefix {
		return 0, false
	}
	if value, err := strconv.ParseInt(text, 0, 64); err == nil {
		return float64(value), true
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, isDecimal && err == nil
}
