package source

import (
	"iter"
	"math"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Pairs yields the keys and values of a mapping, and nothing for any other
// node or nil.
func Pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// Elements returns the items of a sequence, and nil for any other node or nil.
func Elements(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

// Get returns the value at a path below node, or nil. The node may be nil.
func Get(node *yaml.Node, steps ...string) *yaml.Node {
	for _, step := range steps {
		_, node = child(node, step)
	}
	return node
}

// GetString returns the text of the scalar at a path below node, or "".
func GetString(node *yaml.Node, steps ...string) string {
	node = Get(node, steps...)
	if TypeOf(node) == Null {
		return ""
	}
	return node.Value
}

// child takes one step. The key is nil for the item of a sequence.
func child(node *yaml.Node, step string) (key, value *yaml.Node) {
	if items := Elements(node); items != nil {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(items) {
			return nil, items[i]
		}
	}
	for key, value := range Pairs(node) {
		if key.Value == step {
			return key, value
		}
	}
	return nil, nil
}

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
	case node.Style&yaml.TaggedStyle != 0:
		if node.Tag != yaml.NodeTagInt && node.Tag != yaml.NodeTagFloat && node.Tag != yaml.NodeTagBool &&
			node.Tag != yaml.NodeTagNull {
			return String
		}
	case node.Style != 0:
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
	if _, ok := parseNumber(node.Value); ok {
		return Number
	}
	return String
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
	if value, err := strconv.ParseInt(strings.ReplaceAll(node.Value, "_", ""), 0, 64); err == nil {
		return value, true
	}
	value := Float(node)
	if value != math.Trunc(value) || math.Abs(value) >= math.MaxInt64 {
		return 0, false
	}
	return int64(value), true
}

func parseNumber(text string) (float64, bool) {
	if text == "" || strings.IndexByte("0123456789+-.", text[0]) < 0 {
		return 0, false
	}
	text = strings.ReplaceAll(text, "_", "")
	decimal := strings.Trim(text, "0123456789+-.eE") == ""
	if !decimal && !strings.HasPrefix(strings.TrimLeft(text, "+-"), "0") {
		return 0, false
	}
	if value, err := strconv.ParseInt(text, 0, 64); err == nil {
		return float64(value), true
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, decimal && err == nil
}

// Describe names a value for a message: "three" with its quotes, 3, a list.
func Describe(node *yaml.Node) string {
	switch TypeOf(node) {
	case Null:
		return "empty"
	case Mapping:
		return "a mapping"
	case Sequence:
		return "a list"
	case String:
		return Quote(node.Value)
	default:
		return Clip(node.Value)
	}
}

// Quote puts a user's text, clipped, in quotes for a message.
func Quote(text string) string { return strconv.Quote(Clip(text)) }

// Clip shortens a user's text to a length that suits a message, and redacts its addresses.
func Clip(text string) string {
	const longest = 80
	return clip(Redact(text), longest)
}

func clip(text string, characters int) string {
	for at := range text {
		characters--
		if characters < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
