package recipe

import (
	"errors"
	"reflect"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"github.com/schedlint/schedlint/internal/source"
)

// operand is a mapping, a sequence or an absent value as CEL sees it. Unlike CEL's own maps, it keeps its field, and
// a missing key is no error: the result is absent, equals null, is empty, and has only absent fields.
type operand struct {
	value *Value
	in    *expansion
}

var operandType = types.NewObjectType("field", traits.ContainerType, traits.IterableType, traits.SizerType)

// operandOf gives a scalar as CEL's own, so that it can be computed with.
func (x *expansion) operandOf(value *Value) ref.Val {
	var converted ref.Val = operand{value: value, in: x}
	if value.isCollection() {
		return converted
	}
	node := x.filled(value)
	switch source.TypeOf(node) {
	case source.String:
		converted = types.String(node.Value)
	case source.Bool:
		converted = types.Bool(source.IsTrue(node))
	case source.Number:
		converted = types.Double(source.Float(node))
		if whole, isWhole := source.Int(node); isWhole {
			converted = types.Int(whole)
		}
	}
	x.reads = append(x.reads, read{Value: value, as: converted})
	return converted
}

func (o operand) Type() ref.Type { return operandType }

func (o operand) Value() any { return o.value }

func (o operand) Get(step ref.Val) ref.Val { return o.in.operandOf(o.value.child(textOf(step))) }

func (o operand) IsSet(step ref.Val) ref.Val {
	child := o.value.child(textOf(step))
	o.in.reads = append(o.in.reads, read{Value: child})
	return types.Bool(!child.IsAbsent())
}

func (o operand) Size() ref.Val { return types.Int(len(o.value.Items())) }

// elements are the keys of a mapping, or the items of a sequence.
func (o operand) elements() (elements []ref.Val) {
	for i, item := range o.value.Items() {
		if o.value.Type == source.Mapping {
			elements = append(elements, types.String(o.value.Step(i)))
		} else {
			elements = append(elements, o.in.operandOf(item))
		}
	}
	return elements
}

func (o operand) Iterator() traits.Iterator {
	return types.NewRefValList(types.DefaultTypeAdapter, o.elements()).Iterator()
}

func (o operand) Contains(wanted ref.Val) ref.Val {
	isWanted := func(element ref.Val) bool { return element.Equal(wanted) == types.True }
	return types.Bool(slices.ContainsFunc(o.elements(), isWanted))
}

func (o operand) Equal(other ref.Val) ref.Val {
	if another, is := other.(operand); is && another.value == o.value {
		return types.True
	}
	return types.Bool(o.value.IsAbsent() && isAbsent(other))
}

func isAbsent(value ref.Val) bool {
	o, isOperand := value.(operand)
	return isOperand && o.value.IsAbsent()
}

// null is absent, and stands for no field.
func null() operand { return operand{value: &Value{IsImplied: true}, in: &expansion{}} }

// nullLiteral takes the place of CEL's own null, which equals nothing else and has no fields.
type nullLiteral struct{ id int64 }

func (n nullLiteral) ID() int64 { return n.id }

func (nullLiteral) Eval(cel.Activation) ref.Val { return null() }

func replaceNull(step interpreter.Interpretable) (interpreter.Interpretable, error) {
	if literal, is := step.(interpreter.InterpretableConst); is && literal.Value() == types.NullValue {
		return nullLiteral{id: step.ID()}, nil
	}
	return step, nil
}

var errNoScalar = errors.New("a field is absent, or is no single value")

func (o operand) ConvertToNative(reflect.Type) (any, error) { return nil, errNoScalar }

func (o operand) ConvertToType(wanted ref.Type) ref.Val {
	if wanted == types.TypeType {
		return operandType
	}
	return types.WrapErr(errNoScalar)
}
