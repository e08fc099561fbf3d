package terraform

import (
	"maps"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty-funcs/crypto"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/collection"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// libraryFunctions are those of Terraform that a library has. Any function that is in no table gives an unknown value.
var libraryFunctions = map[string]function.Function{
	"abs":          stdlib.AbsoluteFunc,
	"base64decode": encoding.Base64DecodeFunc,
	"base64encode": encoding.Base64EncodeFunc,
	"can":          tryfunc.CanFunc,
	"ceil":         stdlib.CeilFunc,
	"chomp":        stdlib.ChompFunc,
	"chunklist":    stdlib.ChunklistFunc,
	"cidrhost":     cidr.HostFunc,
	"cidrnetmask":  cidr.NetmaskFunc,
	"cidrsubnet":   cidr.SubnetFunc,
	"cidrsubnets":  cidr.SubnetsFunc,
	"coalesce":     collection.CoalesceFunc,
	"coalescelist": stdlib.CoalesceListFunc,
	"compact":      stdlib.CompactFunc,
	"concat":       stdlib.ConcatFunc,
	"contains":     stdlib.ContainsFunc,
	"csvdecode":    stdlib.CSVDecodeFunc,
	"distinct":     stdlib.DistinctFunc,
	"element":      stdlib.ElementFunc,
	"flatten":      stdlib.FlattenFunc,
	"floor":        stdlib.FloorFunc,
	"format":       stdlib.FormatFunc,
	"formatdate":   stdlib.FormatDateFunc,
	"formatlist":   stdlib.FormatListFunc,
	"indent":       stdlib.IndentFunc,
	"join":         stdlib.JoinFunc,
	"jsondecode":   stdlib.JSONDecodeFunc,
	"jsonencode":   stdlib.JSONEncodeFunc,
	"keys":         stdlib.KeysFunc,
	"log":          stdlib.LogFunc,
	"lower":        stdlib.LowerFunc,
	"max":          stdlib.MaxFunc,
	"merge":        stdlib.MergeFunc,
	"min":          stdlib.MinFunc,
	"parseint":     stdlib.ParseIntFunc,
	"pow":          stdlib.PowFunc,
	"regex":        stdlib.RegexFunc,
	"regexall":     stdlib.RegexAllFunc,
	"reverse":      stdlib.ReverseListFunc,
	"signum":       stdlib.SignumFunc,
	"slice":        stdlib.SliceFunc,
	"sort":         stdlib.SortFunc,
	"split":        stdlib.SplitFunc,
	"strrev":       stdlib.ReverseFunc,
	"substr":       stdlib.SubstrFunc,
	"timeadd":      stdlib.TimeAddFunc,
	"title":        stdlib.TitleFunc,
	"trim":         stdlib.TrimFunc,
	"trimprefix":   stdlib.TrimPrefixFunc,
	"trimspace":    stdlib.TrimSpaceFunc,
	"trimsuffix":   stdlib.TrimSuffixFunc,
	"try":          tryfunc.TryFunc,
	"upper":        stdlib.UpperFunc,
	"urlencode":    encoding.URLEncodeFunc,
	"values":       stdlib.ValuesFunc,
	"yamldecode":   ctyyaml.YAMLDecodeFunc,
	"yamlencode":   ctyyaml.YAMLEncodeFunc,
	"zipmap":       stdlib.ZipmapFunc,

	"md5":    crypto.Md5Func,
	"sha1":   crypto.Sha1Func,
	"sha256": crypto.Sha256Func,

	"setintersection": stdlib.SetIntersectionFunc,
	"setsubtract":     stdlib.SetSubtractFunc,
	"setunion":        stdlib.SetUnionFunc,

	"tobool":   stdlib.MakeToFunc(cty.Bool),
	"tolist":   stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tomap":    stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"tonumber": stdlib.MakeToFunc(cty.Number),
	"toset":    stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tostring": stdlib.MakeToFunc(cty.String),
}

// implementation is a function whose arguments are known, though they may have unknown parts.
type implementation func(arguments []cty.Value) (cty.Value, error)

// newFunction takes at least so many arguments, of any type. The library turns a panic into an error.
func newFunction(arguments int, run implementation) function.Function {
	anything := function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true}
	spec := &function.Spec{
		VarParam: &anything,
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(given []cty.Value, _ cty.Type) (cty.Value, error) { return run(given) },
	}
	for range arguments {
		spec.Params = append(spec.Params, anything)
	}
	return function.New(spec)
}

// unknowable does not fail, so that try does not take its fallback for the answer.
var unknowable = newFunction(0, func([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil })

// Functions are those of Terraform that read no file.
func Functions() map[string]function.Function {
	all := maps.Clone(libraryFunctions)
	maps.Copy(all, ownFunctions)
	return all
}

func (c *Configuration) newFunctions() map[string]function.Function {
	all := Functions()
	all["range"] = newFunction(1, c.limitedRange)
	all["setproduct"] = newFunction(2, c.limitedProduct)
	all["file"] = newFunction(1, c.file)
	all["fileexists"] = newFunction(1, c.fileExists)
	all["fileset"] = newFunction(2, c.fileSet)
	all["templatefile"] = newFunction(2, c.templateFile)
	return all
}

func (c *Configuration) limitedRange(arguments []cty.Value) (cty.Value, error) {
	for i, argument := range arguments {
		arguments[i], _ = Value{value: argument}.as(cty.Number) // The library refuses what is no number.
	}
	numbers, err := stdlib.RangeFunc.Call(arguments)
	if err != nil && strings.Contains(err.Error(), strconv.Itoa(maxRange)) {
		return cty.NilVal, c.exceed("range gives more numbers than Terraform's limit of %d", maxRange)
	}
	return numbers, err
}

func (c *Configuration) limitedProduct(arguments []cty.Value) (cty.Value, error) {
	size := 1
	for _, argument := range arguments {
		size = min(size*argument.LengthInt(), maxIterations+1)
	}
	if size > maxIterations {
		return cty.NilVal, c.exceed("setproduct gives more items than the limit of %d", maxIterations)
	}
	return stdlib.SetProductFunc.Call(arguments)
}
