package helmfile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/loader/internal/plan"
)

// hclValue is an attribute of a block of values, or of a file's own locals.
type hclValue struct {
	*hclsyntax.Attribute
	isLocal bool
}

// readHCL evaluates files of state values together, since each can refer to the others' values as hv.NAME.
func (e *evaluation) readHCL(paths []string) (merged *yaml.Node, err error) {
	var waiting []hclValue
	for _, path := range paths {
		values, err := e.parseHCL(path)
		if err != nil {
			return nil, err
		}
		waiting = append(waiting, values...)
	}
	known := map[string]cty.Value{}
	localsOf := map[string]map[string]cty.Value{}
	for _, path := range paths {
		localsOf[path] = map[string]cty.Value{}
	}
	// Each round settles the values whose references the rounds before have settled.
	for len(waiting) > 0 {
		var failed []hclValue
		for _, v := range waiting {
			locals := localsOf[v.SrcRange.Filename]
			variables := map[string]cty.Value{"hv": cty.ObjectVal(known), "local": cty.ObjectVal(locals)}
			value, diagnostics := v.Expr.Value(&hcl.EvalContext{Variables: variables, Functions: terraform.Functions()})
			switch {
			case diagnostics.HasErrors():
				failed = append(failed, v)
			case v.isLocal:
				locals[v.Name] = value
			default:
				known[v.Name] = value
				merged = mergeValues(merged, e.nodeOfHCL(v, value))
			}
		}
		if len(failed) == len(waiting) {
			// It may call one of helmfile's own functions.
			const what = "a value in HCL that schedlint cannot evaluate"
			return nil, lacking(what, placeOf(failed[0].SrcRange).Problem("%s is not known", failed[0].Name))
		}
		waiting = failed
	}
	return merged, nil
}

func (e *evaluation) parseHCL(path string) (values []hclValue, err error) {
	text, err := e.readText(path, plan.Place{Path: path})
	if err != nil {
		return nil, err
	}
	file, diagnostics := hclsyntax.ParseConfig([]byte(text), path, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, placeOf(*diagnostics[0].Subject).Problem("this is not valid HCL: %s", diagnostics[0].Summary)
	}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
			values = append(values, hclValue{Attribute: block.Body.Attributes[name], isLocal: block.Type == "locals"})
		}
	}
	return values, nil
}

func (e *evaluation) nodeOfHCL(v hclValue, value cty.Value) *yaml.Node {
	text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if err != nil {
		text = []byte(`"` + e.unknowns.Mark("the value %s in HCL", v.Name) + `"`)
	}
	documents, err := e.Parse(plan.AsWritten(fmt.Sprintf("{%q: %s}", v.Name, text), placeOf(v.SrcRange)))
	if err != nil {
		return nil
	}
	return documents[0].Root
}

func placeOf(span hcl.Range) plan.Place {
	return plan.Place{Path: span.Filename, Line: span.Start.Line}
}
