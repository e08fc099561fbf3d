package helmfile

import (
	"reflect"
	"strings"
	"text/template"

	"github.com/schedlint/schedlint/loader/internal/plan"
)

// mindingUnknowns wraps a function, so that nothing that it makes of a mark passes for known. A text stays a mark,
// a yes or no is noted as a guess, and a number cannot be had.
func (e *evaluation) mindingUnknowns(function any) any {
	wrapped := reflect.ValueOf(function)
	call := wrapped.Call
	if wrapped.Type().IsVariadic() {
		call = wrapped.CallSlice
	}
	return reflect.MakeFunc(wrapped.Type(), func(arguments []reflect.Value) []reflect.Value {
		results := call(arguments)
		mark := markAmong(arguments)
		if mark == "" {
			return results
		}
		e.running.met = e.unknowns[mark]
		hasFailed := len(results) == 2 && !results[1].IsNil()
		switch result := results[0]; {
		case hasFailed || result.CanInt() || result.CanFloat():
			panic(errUnknown(mark)) // The template turns this into its error.
		case result.Kind() == reflect.Bool:
			e.running.branchedOn = e.unknowns[mark]
		case result.Kind() == reflect.String && plan.FirstMark(result.String()) == "":
			results[0] = reflect.ValueOf(mark)
		}
		return results
	}).Interface()
}

// markAmong looks at texts, and at those among variadic arguments. What lies deeper is passed on as it is.
func markAmong(arguments []reflect.Value) string {
	for _, argument := range arguments {
		values := []any{argument.Interface()}
		if variadic, isList := values[0].([]any); isList {
			values = variadic
		}
		if mark := firstMark(values); mark != "" {
			return mark
		}
	}
	return ""
}

func firstMark(values []any) string {
	for _, value := range values {
		if text, isText := value.(string); isText && plan.FirstMark(text) != "" {
			return plan.FirstMark(text)
		}
	}
	return ""
}

// builtInEquals reaches Go's own eq, which cannot be called in any other way.
var builtInEquals = template.Must(template.New("").Parse(`{{eq (index . 0) (index . 1)}}`))

// equals is eq, and notes a comparison with a mark as a guess.
func (e *evaluation) equals(first any, others ...any) (bool, error) {
	for _, other := range others {
		pair := []any{first, other}
		if mark := firstMark(pair); mark != "" {
			e.running.branchedOn = e.unknowns[mark]
			continue
		}
		var answer strings.Builder
		if err := builtInEquals.Execute(&answer, pair); err != nil || answer.String() == "true" {
			return err == nil, err
		}
	}
	return false, nil
}

func (e *evaluation) differs(first, other any) (bool, error) {
	isEqual, err := e.equals(first, other)
	return !isEqual, err
}
