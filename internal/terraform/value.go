package terraform

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/schedlint/schedlint/internal/source"
)

// Value is a value, a block or a list of blocks, which knows where it is written. A caller reads blocks of code,
// objects of a module's input and the JSON of a state in the same way. The zero value is not set.
type Value struct {
	value cty.Value
	// bodies are those of a block, and blocks the nested blocks of one type. Either takes the place of value.
	bodies []hcl.Body
	blocks []Value
	// element is set for each, and for the iterator of a dynamic block. It is their attribute value.
	element *Value

	// The value lies at path within that of expr, which is written at at.
	scope *scope
	expr  hcl.Expression
	path  []string
	at    hcl.Range
}

// linkMark starts a link. No text of a user's has it.
const linkMark = "\x00link:"

// Link stands for an ID that only an apply can know. Unlike an unknown value, it survives lists, maps and loops.
func Link(target string) cty.Value { return cty.StringVal(linkMark + target) }

// Link gives the target of a value that Link has made.
func (v Value) Link() (target string, isLink bool) {
	return strings.CutPrefix(stepOf(v.orNull()), linkMark)
}

func (v Value) orNull() cty.Value {
	if v.value == cty.NilVal {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return v.value
}

// IsSet is false for what is absent or null. An unknown value is set.
func (v Value) IsSet() bool { return len(v.bodies)+len(v.blocks) > 0 || !v.orNull().IsNull() }

// IsUnknown reports whether the value itself is unknown. One that is not may have unknown parts.
func (v Value) IsUnknown() bool {
	value := v.orNull()
	return !value.IsKnown() || value.Type() == cty.String && strings.Contains(stepOf(value), linkMark)
}

// Or is the first of the values that is set, or else v.
func (v Value) Or(others ...Value) Value {
	if i := slices.IndexFunc(others, Value.IsSet); !v.IsSet() && i >= 0 {
		return others[i]
	}
	return v
}

// AsUnknown is an unknown value in the place of v.
func (v Value) AsUnknown() Value {
	unknown := v.Absent()
	unknown.value = cty.DynamicVal
	return unknown
}

// Default gives a value that is not set a text, which may be that of a number or a switch. It keeps its place.
func (v Value) Default(text string) Value {
	if !v.IsSet() {
		v.value = cty.StringVal(text)
	}
	return v
}

// as converts a known value as a provider does, so that "3" is a number and true a text.
func (v Value) as(wanted cty.Type) (converted cty.Value, isKnown bool) {
	converted, err := convert.Convert(v.orNull(), wanted)
	return converted, err == nil && !converted.IsNull() && !v.IsUnknown()
}

// Text is not known for a value that is not set.
func (v Value) Text() (text string, isKnown bool) {
	if converted, isKnown := v.as(cty.String); isKnown {
		return converted.AsString(), true
	}
	return "", false
}

// String is Text, or empty.
func (v Value) String() string {
	text, _ := v.Text()
	return text
}

// Int is not known for a value that is not set, or is no number.
func (v Value) Int() (number int, isKnown bool) {
	converted, isKnown := v.as(cty.Number)
	if !isKnown {
		return 0, false
	}
	whole, _ := converted.AsBigFloat().Int64() // It is rounded, and kept within the type.
	return int(min(max(whole, math.MinInt32), math.MaxInt32)), true
}

// IsTrue is false for a value that is unknown or not set.
func (v Value) IsTrue() bool { return v.String() == "true" }

// IsFalse is false for a value that is unknown or not set.
func (v Value) IsFalse() bool { return v.String() == "false" }

// Get goes down by keys and indexes. A key of a list is that of its first item, as for a block that occurs once.
func (v Value) Get(steps ...string) Value {
	for _, step := range steps {
		v = v.get(step)
	}
	return v
}

func (v Value) get(step string) Value {
	value := v.orNull()
	switch {
	case len(v.bodies) > 0:
		return v.inBlock(step)
	case v.element != nil && step == "value":
		return *v.element
	case !value.IsKnown():
		return v.below(step, cty.DynamicVal)
	case isMapping(value):
		if element, found := elementAt(value, step); found {
			return v.below(step, element)
		}
	case source.IsIndex(step):
		if i, _ := strconv.Atoi(step); i < len(v.Items()) {
			return v.Items()[i]
		}
	case len(v.Items()) > 0:
		return v.Items()[0].get(step)
	}
	return v.Absent()
}

// Absent stands where a value is missing, and so has the place of what lacks it.
func (v Value) Absent() Value {
	return Value{scope: v.scope, expr: v.expr, path: v.path, at: v.at}
}

// below is a part of v. The step is empty where it cannot be followed in the text.
func (v Value) below(step string, part cty.Value) Value {
	return Value{value: part, scope: v.scope, expr: v.expr, path: append(slices.Clip(v.path), step), at: v.at}
}

// Items lists the blocks, the items of a list or a set, or the values of a map. It is empty for an unknown value.
func (v Value) Items() []Value {
	entries, _ := v.entries()
	items := slices.Clone(v.blocks)
	for _, e := range entries {
		items = append(items, e.value)
	}
	return items
}

// Pairs yields the entries of a map that are set, in the order of their keys.
func (v Value) Pairs() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		entries, _ := v.entries()
		for _, e := range entries {
			if e.value.IsSet() && !yield(stepOf(e.key), e.value) {
				return
			}
		}
	}
}

// entry is an element of a collection. In a set, its key is the element itself.
type entry struct {
	key   cty.Value
	value Value
}

func (e entry) asIterator() Value {
	both := cty.ObjectVal(map[string]cty.Value{"key": e.key, "value": e.value.orNull()})
	return Value{value: both, element: &e.value}
}

func (v Value) entries() (entries []entry, isKnown bool) {
	value := v.orNull()
	if !hasElements(value) {
		return nil, false
	}

	isSet := value.Type().IsSetType()
	for key, element := range value.Elements() {
		step := stepOf(key)
		if isSet {
			step = ""
		}
		entries = append(entries, entry{key: key, value: v.below(step, element)})
	}
	return entries, true
}

func hasElements(value cty.Value) bool {
	return value.IsKnown() && !value.IsNull() && value.CanIterateElements()
}

func isMapping(value cty.Value) bool {
	return hasElements(value) && (value.Type().IsObjectType() || value.Type().IsMapType())
}

func elementAt(mapping cty.Value, key string) (element cty.Value, found bool) {
	element, diagnostics := hcl.Index(mapping, cty.StringVal(key), nil)
	return element, !diagnostics.HasErrors()
}
