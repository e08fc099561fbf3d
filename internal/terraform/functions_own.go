package terraform

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// ownFunctions are those that no library has as Terraform has them.
var ownFunctions = map[string]function.Function{
	"alltrue":      newFunction(1, folding(cty.True, cty.Bool, cty.Value.And)),
	"anytrue":      newFunction(1, folding(cty.False, cty.Bool, cty.Value.Or)),
	"sum":          newFunction(1, folding(cty.Zero, cty.Number, cty.Value.Add)),
	"basename":     newFunction(1, ofText(path.Base)),
	"dirname":      newFunction(1, ofText(path.Dir)),
	"endswith":     newFunction(2, ofTwoTexts(strings.HasSuffix)),
	"startswith":   newFunction(2, ofTwoTexts(strings.HasPrefix)),
	"strcontains":  newFunction(2, ofTwoTexts(strings.Contains)),
	"index":        newFunction(2, index),
	"length":       newFunction(1, length),
	"lookup":       lookup,
	"nonsensitive": newFunction(1, func(arguments []cty.Value) (cty.Value, error) { return arguments[0], nil }),
	"one":          newFunction(1, one),
	"replace":      newFunction(3, replace),
}

func folding(start cty.Value, of cty.Type, combine func(cty.Value, cty.Value) cty.Value) implementation {
	return func(arguments []cty.Value) (cty.Value, error) {
		result := start
		for _, element := range arguments[0].AsValueSlice() {
			converted, err := convert.Convert(element, of)
			if err != nil {
				return cty.NilVal, err
			}
			result = combine(result, converted)
		}
		return result, nil
	}
}

func ofText(change func(string) string) implementation {
	return func(arguments []cty.Value) (cty.Value, error) {
		return cty.StringVal(change(stepOf(arguments[0]))), nil
	}
}

func ofTwoTexts(test func(string, string) bool) implementation {
	return func(arguments []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(stepOf(arguments[0]), stepOf(arguments[1]))), nil
	}
}

func index(arguments []cty.Value) (cty.Value, error) {
	if !arguments[0].IsWhollyKnown() {
		return cty.UnknownVal(cty.Number), nil
	}
	i := slices.IndexFunc(arguments[0].AsValueSlice(), arguments[1].RawEquals)
	if i < 0 {
		return cty.NilVal, errors.New("the list has no such item")
	}
	return cty.NumberIntVal(int64(i)), nil
}

func length(arguments []cty.Value) (cty.Value, error) {
	switch value := arguments[0]; {
	case value.Type() == cty.String:
		return stdlib.Strlen(value)
	case value.Type().IsObjectType():
		return cty.NumberIntVal(int64(value.LengthInt())), nil
	default:
		return value.Length(), nil
	}
}

// lookup differs from the library's in that an unknown entry, or an unknown default, leaves the others known.
var lookup = function.New(&function.Spec{
	Params: []function.Parameter{{Type: cty.DynamicPseudoType}, {Type: cty.String}},
	VarParam: &function.Parameter{
		Type:             cty.DynamicPseudoType,
		AllowNull:        true,
		AllowUnknown:     true,
		AllowDynamicType: true,
	},
	Type: function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
		if element, found := elementAt(arguments[0], arguments[1].AsString()); found {
			return element, nil
		}
		if len(arguments) < 3 || !isMapping(arguments[0]) {
			return cty.NilVal, errors.New("the map has no such key")
		}
		return arguments[2], nil
	},
})

func one(arguments []cty.Value) (cty.Value, error) {
	items := append(arguments[0].AsValueSlice(), cty.NullVal(cty.DynamicPseudoType))
	if len(items) > 2 {
		return cty.NilVal, errors.New("the list has more than one item")
	}
	return items[0], nil
}

// replace takes what stands between slashes as a regular expression.
func replace(arguments []cty.Value) (cty.Value, error) {
	text := cty.StringVal(stepOf(arguments[0]))
	old := stepOf(arguments[1])
	replacement := cty.StringVal(stepOf(arguments[2]))
	if len(old) > 1 && strings.HasPrefix(old, "/") && strings.HasSuffix(old, "/") {
		return stdlib.RegexReplace(text, cty.StringVal(old[1:len(old)-1]), replacement)
	}
	return stdlib.Replace(text, cty.StringVal(old), replacement)
}
