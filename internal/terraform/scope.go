package terraform

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/schedlint/schedlint/internal/disk"
)

// scope is what an expression can refer to.
type scope struct {
	*module
	// bound holds each, count, and the variables of loops and dynamic blocks.
	bound map[string]Value
	// isLiteral is set where nothing can be referred to, as in a var file or a state.
	isLiteral bool
}

func (c *Configuration) literalScope() *scope {
	return &scope{module: &module{Configuration: c}, isLiteral: true}
}

// literal reads an argument that takes no references.
func (c *Configuration) literal(bodies []hcl.Body, name string) Value {
	return Value{bodies: bodies, scope: c.literalScope()}.Get(name)
}

func (s *scope) with(name string, value Value) *scope {
	inner := &scope{module: s.module, bound: map[string]Value{}}
	maps.Copy(inner.bound, s.bound)
	inner.bound[name] = value
	return inner
}

func (s *scope) valueOf(attribute *hcl.Attribute) Value {
	return Value{value: s.evaluate(attribute.Expr), scope: s, expr: attribute.Expr, at: attribute.Range}
}

// evaluate leaves unknown the parts of an expression that fail. Terraform may know what makes them work.
func (s *scope) evaluate(expression hcl.Expression) cty.Value {
	value, _ := s.try(expression)
	return value
}

func (s *scope) try(expression hcl.Expression) (value cty.Value, succeeds bool) {
	var context *hcl.EvalContext
	if !s.isLiteral {
		context = &hcl.EvalContext{Variables: s.variablesFor(expression), Functions: s.functions}
	}
	if s.err != nil {
		return cty.DynamicVal, false
	}

	value, diagnostics := expression.Value(context)
	if s.usage.excess != "" {
		s.fail(s.locationOf(expression.Range()), s.usage.excess, runawayRemedy)
	}
	return value, !diagnostics.HasErrors()
}

// wanted is a tree of the names that an expression refers to.
type wanted struct {
	below map[string]*wanted
	// isWhole is set if some reference ends here, or goes on with an index.
	isWhole bool
}

func (w *wanted) add(reference hcl.Traversal) {
	for _, step := range reference {
		name, isName := nameOf(step)
		if !isName {
			break
		}
		if w.below == nil {
			w.below = map[string]*wanted{}
		}
		if w.below[name] == nil {
			w.below[name] = &wanted{}
		}
		w = w.below[name]
	}
	w.isWhole = true
}

func nameOf(step hcl.Traverser) (name string, isName bool) {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name, true
	case hcl.TraverseAttr:
		return step.Name, true
	}
	return "", false
}

// object has an attribute for each name below.
func (w *wanted) object(valueOf func(name string, below *wanted) cty.Value) map[string]cty.Value {
	attributes := make(map[string]cty.Value, len(w.below))
	for _, name := range slices.Sorted(maps.Keys(w.below)) {
		attributes[name] = valueOf(name, w.below[name])
	}
	return attributes
}

// variablesFor evaluates just what an expression refers to.
func (s *scope) variablesFor(expression hcl.Expression) map[string]cty.Value {
	var all wanted
	for _, reference := range expression.Variables() {
		all.add(reference)
	}
	return all.object(func(root string, below *wanted) cty.Value {
		if bound, isBound := s.bound[root]; isBound {
			return bound.value
		}
		return s.valueAt(root, below)
	})
}

// valueAt gives all that is wanted below a prefix such as var, aws_subnet or data.aws_subnet.
func (s *scope) valueAt(prefix string, w *wanted) cty.Value {
	return cty.ObjectVal(w.object(func(name string, below *wanted) cty.Value {
		switch prefix {
		case "var":
			return s.variable(name).value
		case "local":
			return s.local(name).value
		case "data":
			return s.valueAt("data."+name, below)
		case "path", "terraform", "tofu":
			return s.builtIn(name)
		}
		return s.blockValue(s.blocks[prefix+"."+name], below)
	}))
}

func (s *scope) builtIn(name string) cty.Value {
	switch name {
	case "workspace":
		return cty.StringVal(s.options.Workspace)
	case "module":
		return cty.StringVal(disk.Relative(s.root.dir, s.dir))
	case "root", "cwd":
		return cty.StringVal(".")
	}
	return cty.DynamicVal
}

func (s *scope) blockValue(b *block, w *wanted) cty.Value {
	if b == nil {
		return cty.DynamicVal
	}
	r := s.repeat(b)
	switch {
	case r.isUnknown:
		return cty.DynamicVal
	case r.by != "" || w.isWhole || len(r.instances) == 0:
		return s.wholeValue(r)
	}
	return s.objectOf(r.instances[0], slices.Sorted(maps.Keys(w.below)))
}

// definitionOf gives what a reference leads to, as it is written there. It is not set if that is nowhere.
func (s *scope) definitionOf(steps []string) Value {
	if bound, isBound := s.bound[steps[0]]; isBound {
		return bound.Get(steps[1:]...)
	}

	length := 2
	if steps[0] == "data" {
		length = 3
	}
	if len(steps) < length {
		return Value{}
	}
	rest := steps[length:]
	switch b := s.blocks[strings.Join(steps[:length], ".")]; {
	case steps[0] == "var":
		return s.variable(steps[1]).Get(rest...)
	case steps[0] == "local":
		return s.local(steps[1]).Get(rest...)
	case b != nil:
		return s.definitionIn(s.repeat(b), rest)
	}
	return Value{}
}

func (s *scope) definitionIn(r *repeated, steps []string) Value {
	key := ""
	if r.by != "" && len(steps) > 0 {
		key = steps[0]
		steps = steps[1:]
	}
	for _, each := range r.instances {
		if each.key == key && len(steps) > 0 {
			return s.attribute(each, steps[0]).Get(steps[1:]...)
		}
	}
	return Value{}
}

// stepOf writes a key or an index as a step of a path. It is empty for one that is not known.
func stepOf(key cty.Value) string {
	text, err := convert.Convert(key, cty.String)
	if err != nil || !text.IsKnown() || text.IsNull() {
		return ""
	}
	return text.AsString()
}
