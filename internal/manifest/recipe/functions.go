package recipe

import (
	"encoding/base64"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

// clusterName is the variable whose methods look beyond the resource.
const clusterName = "cluster"

var givenNames = []string{"self", "spec", "metadata", "name", "item", "key", clusterName}

// function is one that a recipe has beside CEL's own. docs/workloads.md describes each.
type function struct {
	name string
	// The arguments of a method include its receiver, which is an operand.
	isMethod             bool
	fewestArgs, mostArgs int
	call                 func(args ...ref.Val) ref.Val
}

var functions = []function{
	{name: "first", fewestArgs: 1, mostArgs: 6, call: first},
	{name: "sum", fewestArgs: 1, mostArgs: 1, call: sum},
	{name: "quantity", fewestArgs: 1, mostArgs: 1, call: quantity},
	{name: "binarySize", fewestArgs: 2, mostArgs: 2, call: binarySize},
	{name: "without", isMethod: true, fewestArgs: 2, mostArgs: 2, call: without},
	{name: "yaml", isMethod: true, fewestArgs: 2, mostArgs: 2, call: parseEntry},
	{name: "base64Yaml", isMethod: true, fewestArgs: 2, mostArgs: 2, call: parseEncodedEntry},
	{name: "find", isMethod: true, fewestArgs: 3, mostArgs: 3, call: find},
	{name: "neighbours", isMethod: true, fewestArgs: 2, mostArgs: 2, call: lister(false)},
	{name: "everywhere", isMethod: true, fewestArgs: 2, mostArgs: 2, call: lister(true)},
	{name: "nodesHave", isMethod: true, fewestArgs: 2, mostArgs: 2, call: nodesHave},
}

func (f function) declaration() cel.EnvOption {
	overload := cel.Overload
	if f.isMethod {
		overload = cel.MemberOverload
	}
	binding := cel.FunctionBinding(func(args ...ref.Val) ref.Val {
		if _, isOperand := args[0].(operand); f.isMethod && !isOperand {
			return types.NewErr("%s needs a mapping of the resource", f.name)
		}
		return f.call(args...)
	})
	var overloads []cel.FunctionOpt
	for count := f.fewestArgs; count <= f.mostArgs; count++ {
		args := slices.Repeat([]*cel.Type{cel.DynType}, count)
		overloads = append(overloads, overload(f.name+strconv.Itoa(count), args, cel.DynType, binding))
	}
	return cel.Function(f.name, overloads...)
}

var commonEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Math(), ext.Strings()}
	for _, f := range functions {
		options = append(options, f.declaration())
	}
	return cel.NewEnv(options...)
})

func environmentWith(names []string) (*cel.Env, error) {
	common, err := commonEnvironment()
	if err != nil {
		return nil, err
	}
	var variables []cel.EnvOption
	for _, name := range lists.Union(givenNames, names) {
		variables = append(variables, cel.Variable(name, cel.DynType))
	}
	return common.Extend(variables...)
}

// first gives the first argument that is neither absent nor an empty text, or the first item of its only argument.
func first(args ...ref.Val) ref.Val {
	if len(args) == 1 {
		args = append(elementsOf(args[0]), null())
	}
	isGiven := func(arg ref.Val) bool { return !isAbsent(arg) && arg != types.String("") }
	if i := slices.IndexFunc(args, isGiven); i >= 0 {
		return args[i]
	}
	if last := args[len(args)-1]; !isAbsent(last) {
		return last
	}
	return args[0]
}

func sum(args ...ref.Val) ref.Val {
	var total ref.Val = types.IntZero
	for _, item := range elementsOf(args[0]) {
		partial, isInt := total.(types.Int)
		if !isInt {
			break
		}
		total = partial.Add(item)
	}
	return total
}

func quantity(args ...ref.Val) ref.Val {
	amount, err := resource.ParseQuantity(textOf(args[0]))
	if err != nil {
		return types.NewErr("a value is no quantity")
	}
	return types.Double(amount.AsApproximateFloat64())
}

var sizeWithUnit = regexp.MustCompile(`^([\d.]+)([kmgtp]?)i?(b?)$`)

// binarySize reads a size in which 1g is 1024m, as Java and Python programs write it, and gives bytes.
// The second argument is the unit of a bare number.
func binarySize(args ...ref.Val) ref.Val {
	text := textOf(args[0])
	if number, isDouble := args[0].(types.Double); isDouble {
		text = strconv.FormatFloat(float64(number), 'f', -1, 64)
	}
	if strings.Trim(text, "0123456789.") == "" {
		text += textOf(args[1])
	}
	match := sizeWithUnit.FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return types.NewErr("a value is no size such as 512m or 2g")
	}
	number, _ := strconv.ParseFloat(match[1], 64)
	power := slices.Index([]string{"", "k", "m", "g", "t", "p"}, match[2])
	return types.Double(number * math.Pow(1024, float64(power))).ConvertToType(types.IntType)
}

func without(args ...ref.Val) ref.Val {
	o := args[0].(operand)
	for _, key := range elementsOf(args[1]) {
		o.value = o.value.Without(textOf(key))
	}
	return o
}

func parseEntry(args ...ref.Val) ref.Val {
	return parse(args[0].(operand), args[1], func(text string) ([]byte, error) { return []byte(text), nil })
}

func parseEncodedEntry(args ...ref.Val) ref.Val {
	return parse(args[0].(operand), args[1], base64.StdEncoding.DecodeString)
}

// parse reads the YAML in an entry of a mapping. Its error quotes nothing, since the text may be a Secret's.
func parse(o operand, key ref.Val, decode func(string) ([]byte, error)) ref.Val {
	entry := o.value.child(textOf(key))
	if entry.Type != source.String {
		return o.in.operandOf(entry)
	}
	if data, err := decode(entry.text()); err == nil {
		if tree, syntaxErr := source.ParseOne("", data); syntaxErr == nil {
			return o.in.operandOf(Written(tree.Root, entry.Field))
		}
	}
	o.Get(key) // A placeholder may be the reason.
	return types.NewErr("%s holds no valid YAML", entry.Field)
}

func find(args ...ref.Val) ref.Val {
	o := args[0].(operand)
	o.value = &Value{Field: o.value.Field, IsImplied: true}
	if name := textOf(args[2]); name != "" {
		if found := o.in.Cluster.Find(textOf(args[1]), name, false); len(found) > 0 {
			o.value = found[0]
		}
	}
	return o
}

func lister(inAnyNamespace bool) func(args ...ref.Val) ref.Val {
	return func(args ...ref.Val) ref.Val {
		o := args[0].(operand)
		o.value = NewList(o.value.Field, o.in.Cluster.Find(textOf(args[1]), "", inAnyNamespace)...)
		return o
	}
}

func nodesHave(args ...ref.Val) ref.Val {
	return types.Bool(args[0].(operand).in.Cluster.NodesHave(textOf(args[1])))
}
