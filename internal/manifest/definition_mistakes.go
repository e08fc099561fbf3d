package manifest

import (
	"fmt"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest/recipe"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// entry has the keys of an entry with a recipe.
type entry struct {
	Made
	Group       string            `json:"group"`
	MatchLabels map[string]string `json:"matchLabels"`
}

// notAPath matches what belongs to an expression, or leaves a step empty.
var notAPath = lazyRegexp(`[\s()*+?=]|\.\.|\.$`)

// Mistakes lists what is wrong with the entry that a mapping was read from.
func (m *WorkloadMapping) Mistakes(tree *source.Tree, node *yaml.Node) []*source.Error {
	c := shapeChecker{tree: tree}
	if m.recipe == nil {
		c.shortForm(node)
		return c.mistakes
	}
	body := *node
	body.Content = nil
	for key, value := range source.Pairs(node) {
		if key.Value != "kind" && key.Value != "consulted" {
			body.Content = append(body.Content, key, value)
		}
	}
	c.check(&body, reflect.TypeFor[entry](), "the entry")
	for _, set := range source.Elements(source.Get(node, "pods")) {
		isWhole := set.Kind == yaml.MappingNode && !hasLayers(set)
		if isWhole && !source.Has(set, "template") {
			c.fail(set, "a set of pods needs a template")
		}
	}
	return append(m.recipe.Mistakes(), c.mistakes...)
}

func hasLayers(node *yaml.Node) bool {
	return source.Has(node, recipe.ThenKey) || source.Has(node, recipe.MergeKey) || source.Has(node, recipe.AddKey)
}

// shapeChecker holds what a recipe states against the types that it is decoded into, which ignore what they lack.
type shapeChecker struct {
	tree     *source.Tree
	mistakes []*source.Error
}

func (c *shapeChecker) fail(node *yaml.Node, format string, args ...any) {
	mistake := &source.Error{Location: c.tree.At(nil, node), Message: fmt.Sprintf(format, args...)}
	c.mistakes = append(c.mistakes, mistake)
}

func (c *shapeChecker) shortForm(node *yaml.Node) {
	if !source.Has(node, "template") && !source.Has(node, "consulted") {
		c.fail(node, "the entry needs either pods or a template")
	}
	for key, value := range source.Pairs(node) {
		isPath := key.Value == "template" || key.Value == "replicas"
		switch {
		case isPath && notAPath().MatchString(value.Value):
			c.fail(value, "%s is no dotted path; an expression belongs in a set under pods", source.Quote(value.Value))
		case !isPath && !slices.Contains([]string{"group", "kind", "matchLabels", "consulted"}, key.Value):
			c.fail(key, "%s has no effect without pods", key.Value)
		}
	}
}

// check is given the key that holds the node, for its messages.
func (c *shapeChecker) check(node *yaml.Node, want reflect.Type, name string) {
	want = pointee(want)
	switch {
	case recipe.IsExpression(node) || source.TypeOf(node) == source.Null:
	case want == reflect.TypeFor[source.Field]():
		c.fail(node, "%s takes an expression, which starts with =", name)
	case node.Kind == yaml.MappingNode:
		c.checkMapping(node, want, name)
	case node.Kind == yaml.SequenceNode && want.Kind() == reflect.Slice:
		for _, item := range node.Content {
			c.check(item, want.Elem(), "an item of "+name)
		}
	case want == reflect.TypeFor[ControllerKind]() && !slices.Contains(controllerKinds, ControllerKind(node.Value)):
		c.fail(node, "%s must be one of %v", name, controllerKinds)
	case node.Kind == yaml.SequenceNode || !canDecode(node, want):
		c.wrongType(node, want, name)
	}
}

func (c *shapeChecker) wrongType(node *yaml.Node, want reflect.Type, name string) {
	expected, _ := expectation(node, want)
	c.fail(node, "%s must be %s, or an expression that starts with =", name, expected)
}

func (c *shapeChecker) checkMapping(node *yaml.Node, want reflect.Type, name string) {
	if want.Kind() == reflect.Slice && source.Has(node, "each") {
		want = want.Elem()
	}
	for key, value := range source.Pairs(node) {
		switch {
		case key.Value == recipe.ThenKey || key.Value == recipe.MergeKey || key.Value == recipe.AddKey:
			c.checkLayers(key.Value, value, want, name)
		case recipe.IsDirective(key.Value):
		case want.Kind() == reflect.Map:
			c.check(value, want.Elem(), key.Value)
		case want.Kind() != reflect.Struct || isScalarStruct(want):
			c.wrongType(node, want, name)
			return
		default:
			c.checkField(key, value, want, name)
		}
	}
}

// checkLayers allows a list in place of an item, since that stands for its own items.
func (c *shapeChecker) checkLayers(directive string, value *yaml.Node, want reflect.Type, name string) {
	if directive == recipe.ThenKey && (value.Kind != yaml.SequenceNode || want.Kind() == reflect.Slice) {
		c.check(value, want, name)
		return
	}
	for _, layer := range source.Elements(value) {
		c.check(layer, want, name)
	}
}

func (c *shapeChecker) checkField(key, value *yaml.Node, parent reflect.Type, name string) {
	if field, isKnown := fieldsOf(parent)[key.Value]; isKnown {
		c.check(value, field.Type, key.Value)
	} else if meant, isNear := text.Closest(key.Value, fieldNames(parent)); isNear {
		c.fail(key, "%s has the unknown key %s; did you mean %s?", name, source.Quote(key.Value), meant)
	} else if !recipe.IsExpression(key) {
		c.fail(key, "%s has the unknown key %s", name, source.Quote(key.Value))
	}
}
