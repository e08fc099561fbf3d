package terraform

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/schedlint/schedlint/internal/disk"
)

// stateStart matches what terraform show -json prints, and a state file. Both name a version in their first keys.
var stateStart = regexp.MustCompile(`^\s*\{[^{]*"terraform_version"\s*:`)

// IsState reports whether a text is the JSON of a plan or of a state, in any order of its keys.
func IsState(text string) bool {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return false
	}
	var top struct {
		Version string `json:"terraform_version"`
	}
	mayBeSorted := strings.Contains(text, `"terraform_version"`)
	if stateStart.MatchString(text) {
		return true
	}
	return mayBeSorted && json.Unmarshal([]byte(text), &top) == nil && top.Version != ""
}

// ReadState reads a plan, as it will be once it is applied, or a state. It keeps only the resources of some types.
func ReadState(name, text string, types []string) *Configuration {
	c := newConfiguration(disk.FS{}, Options{})
	c.texts[name] = fileText{text: text, holdsValues: true}
	root, diagnostics := hcljson.ParseExpression([]byte(text), name)
	if diagnostics.HasErrors() {
		c.failToParse(name, diagnostics)
		return c
	}

	r := stateReader{Configuration: c, types: types}
	r.afterUnknown = map[string]hcl.Expression{}
	r.written = map[string]hcl.Expression{}
	r.addCode("", partOf(root, "configuration", "root_module"))
	for _, change := range itemsIn(root, "resource_changes") {
		r.afterUnknown[textIn(change, "address")] = partOf(change, "change", "after_unknown")
	}
	r.addModule(partOf(root, "planned_values", "root_module"))
	r.addModule(partOf(root, "values", "root_module"))
	for _, resource := range itemsIn(root, "resources") {
		for _, instance := range itemsIn(resource, "instances") {
			r.add(resource, partOf(instance, "attributes"), nil)
		}
	}
	return c
}

type stateReader struct {
	*Configuration
	types []string
	// afterUnknown marks, by a resource's address, the values that the plan does not know.
	afterUnknown map[string]hcl.Expression
	// written has the arguments that the code sets, by an address without indexes.
	written map[string]hcl.Expression
}

func (r stateReader) addCode(prefix string, module hcl.Expression) {
	for _, resource := range itemsIn(module, "resources") {
		r.written[prefix+textIn(resource, "address")] = partOf(resource, "expressions")
	}
	if calls := partOf(module, "module_calls"); calls != nil {
		pairs, _ := hcl.ExprMap(calls) // What is no object has none.
		for _, call := range pairs {
			r.addCode(prefix+"module."+stepOf(literalOf(call.Key))+".", partOf(call.Value, "module"))
		}
	}
}

var indexes = regexp.MustCompile(`\[[^]]*]`)

func (r stateReader) addModule(module hcl.Expression) {
	for _, resource := range itemsIn(module, "resources") {
		r.add(resource, partOf(resource, "values"), partOf(resource, "sensitive_values"))
	}
	for _, child := range itemsIn(module, "child_modules") {
		r.addModule(child)
	}
}

// add takes a sensitive value as unknown, so that it reaches no report.
func (r stateReader) add(resource, values, sensitive hcl.Expression) {
	kind := textIn(resource, "type")
	if textIn(resource, "mode") == "data" {
		kind = "data." + kind
	}
	if values == nil || !slices.Contains(r.types, kind) {
		return
	}

	name := textIn(resource, "name")
	address := cmp.Or(textIn(resource, "address"), kind+"."+name)
	unknown := literalOf(r.afterUnknown[address])
	if written := r.written[indexes.ReplaceAllString(address, "")]; written != nil {
		unknown = onlyWritten(unknown, literalOf(written))
	}
	value := withUnknown(withUnknown(literalOf(values), literalOf(sensitive)), unknown)
	r.listed = append(r.listed, &Resource{
		Value:   Value{value: value, scope: r.literalScope(), expr: values, at: values.StartRange()},
		Type:    kind,
		Name:    name,
		Address: address,
	})
}

// onlyWritten takes out of a plan's mask what the code leaves to the provider, and so has its default.
func onlyWritten(mask, written cty.Value) cty.Value {
	switch {
	case isMapping(mask) && isMapping(written) && !written.Type().HasAttribute("references"):
		kept := map[string]cty.Value{}
		for key, below := range mask.AsValueMap() {
			if part, isWritten := elementAt(written, key); isWritten {
				kept[key] = onlyWritten(below, part)
			}
		}
		return cty.ObjectVal(kept)
	case isList(mask) && isList(written) && mask.LengthInt() == 1 && written.LengthInt() == 1:
		block := onlyWritten(mask.AsValueSlice()[0], written.AsValueSlice()[0])
		return cty.TupleVal([]cty.Value{block})
	}
	return mask
}

func isList(value cty.Value) bool { return hasElements(value) && !isMapping(value) }

// withUnknown makes unknown what a mask of the same shape has as true.
func withUnknown(value, mask cty.Value) cty.Value {
	switch {
	case mask.RawEquals(cty.True):
		return cty.DynamicVal
	case isMapping(mask) && isMapping(value):
		parts := map[string]cty.Value{}
		maps.Copy(parts, value.AsValueMap())
		for key, below := range mask.AsValueMap() {
			if part, isThere := parts[key]; isThere || below.RawEquals(cty.True) {
				parts[key] = withUnknown(part, below)
			}
		}
		return cty.ObjectVal(parts)
	case isList(mask) && isList(value):
		items := value.AsValueSlice()
		for i, below := range mask.AsValueSlice()[:min(mask.LengthInt(), len(items))] {
			items[i] = withUnknown(items[i], below)
		}
		return cty.TupleVal(items)
	}
	return value
}

// partOf goes down by keys without building the values on the way, which may be large. It is nil for an absent part.
func partOf(expression hcl.Expression, keys ...string) hcl.Expression {
	if expression == nil || len(keys) == 0 {
		return expression
	}
	pairs, _ := hcl.ExprMap(expression) // What is no object has none.
	for _, pair := range pairs {
		if stepOf(literalOf(pair.Key)) == keys[0] {
			return partOf(pair.Value, keys[1:]...)
		}
	}
	return nil
}

func itemsIn(expression hcl.Expression, key string) []hcl.Expression {
	list := partOf(expression, key)
	if list == nil {
		return nil
	}
	items, _ := hcl.ExprList(list) // What is no list has none.
	return items
}

func textIn(expression hcl.Expression, key string) string {
	return stepOf(literalOf(partOf(expression, key)))
}

func literalOf(expression hcl.Expression) cty.Value {
	if expression == nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	value, _ := expression.Value(nil) // Of a key that is written twice, the first stands.
	return value
}
