package terraform

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// maxHops ends the search for an origin that goes round in a circle.
const maxHops = 100

// origin follows a value back through references and the functions that only pick a value, to where a user would edit it.
func (v Value) origin() Value {
	for range maxHops {
		next := v.previous()
		if next.expr == nil {
			break
		}
		v = next
	}
	return v
}

// previous is one hop nearer to the origin. It has no expression if there is none.
func (v Value) previous() Value {
	switch e := v.expr.(type) {
	case nil:
		return Value{}
	case countedCollection:
		return v.through(e.Expression)
	case *hclsyntax.ParenthesesExpr:
		return v.through(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return v.through(e.Wrapped)
	case *hclsyntax.ScopeTraversalExpr:
		return v.scope.definitionOf(append(stepsOf(e.Traversal), v.path...))
	case *hclsyntax.RelativeTraversalExpr:
		return v.through(e.Source, stepsOf(e.Traversal)...)
	case *hclsyntax.IndexExpr:
		return v.through(e.Collection, stepOf(v.scope.evaluate(e.Key)))
	case *hclsyntax.ConditionalExpr:
		return v.throughCondition(e)
	case *hclsyntax.ForExpr:
		return v.throughLoop(e)
	case *hclsyntax.FunctionCallExpr:
		return v.throughCall(e)
	}
	return v.intoLiteral()
}

// through moves to an expression that holds the value below some further steps.
func (v Value) through(expression hcl.Expression, steps ...string) Value {
	return Value{scope: v.scope, expr: expression, path: slices.Concat(steps, v.path), at: v.at}
}

// intoPart moves to the expression that gives what lies at the first step of the path.
func (v Value) intoPart(expression hcl.Expression, at hcl.Range) Value {
	return Value{scope: v.scope, expr: expression, path: v.path[1:], at: at}
}

func stepsOf(traversal hcl.Traversal) (steps []string) {
	for _, step := range traversal {
		name, _ := nameOf(step)
		if index, isIndex := step.(hcl.TraverseIndex); isIndex {
			name = stepOf(index.Key)
		}
		steps = append(steps, name)
	}
	return steps
}

// intoLiteral goes into an object or a list that is spelt out, in either syntax.
func (v Value) intoLiteral() Value {
	if len(v.path) == 0 {
		return Value{}
	}

	pairs, _ := hcl.ExprMap(v.expr) // What is no object has none.
	for _, pair := range slices.Backward(pairs) {
		if stepOf(v.scope.evaluate(pair.Key)) == v.path[0] {
			return v.intoPart(pair.Value, hcl.RangeBetween(pair.Key.Range(), pair.Value.Range()))
		}
	}

	items, _ := hcl.ExprList(v.expr) // What is no list has none.
	if i, err := strconv.Atoi(v.path[0]); err == nil && i >= 0 && i < len(items) {
		if items[i].Range().Start.Line == v.at.Start.Line {
			return v.intoPart(items[i], v.at)
		}
		return v.intoPart(items[i], items[i].Range())
	}
	return Value{}
}

func (v Value) throughCondition(e *hclsyntax.ConditionalExpr) Value {
	switch stepOf(v.scope.evaluate(e.Condition)) {
	case "true":
		return v.through(e.TrueResult)
	case "false":
		return v.through(e.FalseResult)
	}
	return Value{scope: v.scope, expr: e.Condition, at: v.at}
}

// throughLoop finds the round of a for expression that gives the element.
func (v Value) throughLoop(e *hclsyntax.ForExpr) Value {
	collection := Value{value: v.scope.evaluate(e.CollExpr), scope: v.scope, expr: e.CollExpr, at: v.at}
	entries, isKnown := collection.entries()
	if !isKnown {
		return collection
	}
	if len(v.path) == 0 || e.Group {
		return Value{}
	}

	index := 0
	for _, each := range entries {
		round := v
		round.scope = v.scope.with(e.ValVar, each.value).with(e.KeyVar, Value{value: each.key})
		if e.CondExpr != nil && stepOf(round.scope.evaluate(e.CondExpr)) != "true" {
			continue
		}
		key := strconv.Itoa(index)
		index++
		if e.KeyExpr != nil {
			key = stepOf(round.scope.evaluate(e.KeyExpr))
		}
		if key == v.path[0] {
			return round.intoPart(e.ValExpr, v.at)
		}
	}
	return Value{}
}

func (v Value) throughCall(e *hclsyntax.FunctionCallExpr) Value {
	if len(e.Args) == 0 || e.ExpandFinal {
		return Value{}
	}

	switch e.Name {
	case "tolist", "tomap", "toset", "tostring", "tonumber", "tobool":
		return v.through(e.Args[0])
	case "try", "coalesce":
		return v.throughFirst(e.Args, Value.IsSet)
	case "merge":
		lastFirst := slices.Clone(e.Args)
		slices.Reverse(lastFirst)
		return v.throughFirst(lastFirst, func(m Value) bool { return len(v.path) > 0 && m.Get(v.path[0]).IsSet() })
	case "lookup":
		return v.throughLookup(e.Args)
	case "concat":
		return v.throughConcat(e.Args)
	}
	return Value{}
}

func (v Value) throughFirst(arguments []hclsyntax.Expression, suits func(Value) bool) Value {
	for _, argument := range arguments {
		if value, succeeds := v.scope.try(argument); succeeds && suits(Value{value: value}) {
			return v.through(argument)
		}
	}
	return Value{}
}

func (v Value) throughLookup(arguments []hclsyntax.Expression) Value {
	if len(arguments) < 2 {
		return Value{}
	}
	key := stepOf(v.scope.evaluate(arguments[1]))
	if key == "" {
		return Value{}
	}
	if len(arguments) == 2 || (Value{value: v.scope.evaluate(arguments[0])}).Get(key).IsSet() {
		return v.through(arguments[0], key)
	}
	return v.through(arguments[2])
}

func (v Value) throughConcat(arguments []hclsyntax.Expression) Value {
	if len(v.path) == 0 {
		return Value{}
	}
	index, err := strconv.Atoi(v.path[0])
	for _, argument := range arguments {
		list := v.scope.evaluate(argument)
		if err != nil || !hasElements(list) {
			break
		}
		if index < list.LengthInt() {
			v.path = v.path[1:]
			return v.through(argument, strconv.Itoa(index))
		}
		index -= list.LengthInt()
	}
	return Value{}
}
