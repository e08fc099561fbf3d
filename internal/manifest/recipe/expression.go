package recipe

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// costLimit is the API server's for one expression.
const costLimit = 1_000_000

type expression struct {
	// path is set for a name with nothing but fields after it, which is followed without CEL.
	path    source.Field
	program func() (cel.Program, error)
}

var plainPath = regexp.MustCompile(`^[a-zA-Z]\w*(\.[a-zA-Z]\w*)*$`)

func newExpression(text string, environment func() (*cel.Env, error)) *expression {
	e := &expression{}
	if plainPath.MatchString(text) {
		e.path = source.Dotted(text)
	}
	e.program = sync.OnceValues(func() (cel.Program, error) {
		env, err := environment()
		if err != nil {
			return nil, err
		}
		tree, issues := env.Compile(text)
		if issues.Err() != nil {
			return nil, errors.New(issues.Errors()[0].Message)
		}
		return env.Program(tree, cel.CostLimit(costLimit), cel.CustomDecorator(replaceNull))
	})
	return e
}

// read is a scalar or an absent value that an expression has looked at.
type read struct {
	*Value
	// as is nil if the expression only asked whether it is there.
	as ref.Val
}

func (x *expansion) evaluate(node *yaml.Node, s scope) *Value {
	e := x.expressions[node]
	if e.path != nil {
		if start := s.lookUp(e.path[0]); start != nil {
			return x.follow(start, e.path[1:])
		}
	}
	outerReads := x.reads
	x.reads = nil
	defer func() { x.reads = outerReads }()

	result, err := x.run(e, s)
	isHidden := func(r read) bool { return r.as != nil && x.isHidden(r.Value) }
	if i := slices.IndexFunc(x.reads, isHidden); i >= 0 {
		return x.reads[i].Value // What is computed from a placeholder is no better known.
	}
	if err != nil {
		problem := err.Error()
		if from := x.likelySource(source.String); from != nil && len(from.Field) > 0 && from.Field[0] == "spec" {
			problem += " (it reads " + from.Field.String() + ")"
		}
		x.fail(node, problem)
		return s.nothing()
	}
	return x.valueOf(result, s)
}

func (x *expansion) run(e *expression, s scope) (ref.Val, error) {
	program, err := e.program()
	if err != nil {
		return nil, err
	}
	result, _, err := program.Eval(activation{x, s})
	return result, err
}

// follow stops at a placeholder, which may stand for a whole mapping.
func (x *expansion) follow(value *Value, path source.Field) *Value {
	for _, step := range path {
		if x.isHidden(value) {
			break
		}
		value = value.child(step)
	}
	return value
}

// activation gives CEL the names of a scope.
type activation struct {
	*expansion
	scope
}

func (a activation) Parent() cel.Activation { return nil }

func (a activation) ResolveName(name string) (any, bool) {
	if name == clusterName {
		return operand{value: NewMapping(a.cause), in: a.expansion}, true
	}
	if value := a.lookUp(name); value != nil {
		return a.operandOf(value), true
	}
	return nil, false
}

// valueOf turns a result back into a value, and gives it the field that it most likely comes from.
func (x *expansion) valueOf(result ref.Val, s scope) *Value {
	value := convert(result, s.cause)
	if _, isOperand := result.(operand); isOperand || value.IsAbsent() {
		return value
	}
	for _, r := range slices.Backward(x.reads) {
		if r.as != nil && !r.IsImplied && r.as.Type() == result.Type() && r.as.Equal(result) == types.True {
			return r.Value
		}
	}
	if from := x.likelySource(value.Type); from != nil {
		value.Field = from.Field
		value.IsImplied = false
	}
	return value
}

// likelySource prefers the first read of the result's type, then the first field that was absent, then the first.
func (x *expansion) likelySource(of source.Type) *Value {
	var first, absent *Value
	for _, r := range x.reads {
		switch {
		case r.IsImplied:
		case r.Type == of:
			return r.Value
		case r.IsAbsent():
			if absent == nil || r.Field.Within(absent.Field) {
				absent = r.Value
			}
		case first == nil:
			first = r.Value
		}
	}
	if absent != nil {
		return absent
	}
	return first
}

func convert(result ref.Val, cause source.Field) *Value {
	switch v := result.(type) {
	case operand:
		return v.value
	case types.String:
		return NewText(cause, string(v))
	case types.Double:
		return newScalar(cause, strconv.FormatFloat(float64(v), 'f', -1, 64), 0)
	case types.Int, types.Uint, types.Bool:
		return newScalar(cause, textOf(v), 0)
	case *types.Optional:
		if v.HasValue() {
			return convert(v.GetValue(), cause)
		}
	case traits.Mapper:
		mapping := NewMapping(cause)
		keys := elementsOf(v)
		slices.SortFunc(keys, func(a, b ref.Val) int { return strings.Compare(textOf(a), textOf(b)) })
		for _, key := range keys {
			mapping.set(textOf(key), convert(v.Get(key), cause))
		}
		return mapping
	case traits.Lister:
		list := NewList(cause)
		for _, item := range elementsOf(v) {
			list.items = append(list.items, convert(item, cause))
		}
		return list
	}
	return &Value{Field: cause, IsImplied: true}
}

// elementsOf lists the items of a list or the keys of a map, and nothing for anything else.
func elementsOf(collection ref.Val) (elements []ref.Val) {
	if iterable, is := collection.(traits.Iterable); is {
		for it := iterable.Iterator(); it.HasNext() == types.True; {
			elements = append(elements, it.Next())
		}
	}
	return elements
}

// textOf is empty for anything but a scalar.
func textOf(scalar ref.Val) string {
	text, _ := scalar.ConvertToType(types.StringType).(types.String)
	return string(text)
}
